"""The options that say how to read a user's table, which every command that takes one shares."""

from .. import datasets  # its names load on first use, and so not for `--help`
from ..domain import Json, TraitscopeError
from . import options as o

GROUP = "If a file is misread"
_ABOUT = {
    "decimal": "point or comma.",
    "separator": "One character, tab or space.",
    "encoding": "For example cp1252 or shift_jis.",
    "sheet": "Read only this sheet of a workbook.",
}


def reading_options(roles: str = "user, for a --cohort file") -> o.Options:
    """Make the options, for tables that have these roles."""
    about = f"ROLE=COLUMN,… or ROLE=none. Roles: {roles}."
    options = {"columns": o.option(list[str] | None, None, GROUP, about, show_default=False)}
    for name, words in _ABOUT.items():
        options[name] = o.option(str, "", GROUP, words, show_default=False)
    return options


def reading_values(given: Json) -> Json:
    """Collect the values of those options, as the fields of `ReadOptions`."""
    return {name: given[name] for name in _ABOUT} | {"columns": _columns(given["columns"])}


def reading_from(given: Json) -> "datasets.ReadOptions":
    """Make the `ReadOptions` that a command was given."""
    return datasets.ReadOptions(**reading_values(given))


def _columns(options: list[str] | None) -> dict[str, str]:
    """Parse `--columns` values, such as `user=id,item=title`, into columns by role."""
    roles: dict[str, str] = {}
    for option in options or ():
        role = ""
        for part in option.split(","):
            if "=" in part:
                role, _, column = (text.strip() for text in part.partition("="))
                roles[role] = column
            elif role:  # a comma inside a column's name
                roles[role] += f",{part}"
            else:
                raise TraitscopeError(f"Write --columns as ROLE=COLUMN, not '{option}'.")
    return roles
