"""Which column plays which role, going by its name and by its values."""

from collections.abc import Mapping

from ....domain import CONTENT_FIELDS, TraitscopeError
from ...formats.table import Table, key
from ..values.numbers import are_verdicts
from ..values.times import CLOCK
from . import sample
from .columns import EVENT_ROLES, NOUNS, USUAL, Columns, is_demographic


def guess_events(table: Table, told: Mapping[str, str]) -> Columns:
    """The columns of a table of events, and of any item fields that it carries along."""
    columns = _guess(table, (*EVENT_ROLES, *CONTENT_FIELDS), told)
    if not table.headed and not {"user", "item"} & set(told):
        columns = _by_position(table) | columns
    if "user" not in columns and "rating" in columns and "item" in columns and "user" not in told:
        # In a sheet of `Name, Movie, Rating`, the name is the rater's.
        name, item = table.column("name"), key(columns["item"][0])
        if name and item in NOUNS and columns.get("title") == (name,):
            columns["user"] = columns.pop("title")
    untitled = "item" in columns and "title" not in columns and "title" not in told
    if untitled and sample.is_wordy(table, columns["item"][0]):
        columns["title"] = columns["item"]
    if "item" not in columns and "title" in columns and "item" not in told:
        columns["item"] = columns["title"]
    if "review" in columns and not ({"rating", "review"} & set(told) or "rating" in columns):
        texts = table.head(columns["review"])[columns["review"][0]].unique().to_pylist()
        if are_verdicts(texts):
            columns["rating"] = columns.pop("review")
    if "time" in columns and "time" not in told:
        columns["time"] = _with_clock(table, columns["time"][0])
    return columns


def guess_items(table: Table, told: Mapping[str, str], event_column: str) -> Columns:
    """`event_column` is what the table of events calls the item."""
    columns = _guess(table, CONTENT_FIELDS, told)
    names = [told.get("item_key", ""), event_column, *USUAL["item"][:1], "id", *USUAL["item"][1:]]
    # Of `id` and `book_id`, the one with the events' own name comes first.
    if found := next(filter(None, map(table.column, filter(None, names))), None):
        columns["item_key"] = (found,)
    return columns


def unused_dates(table: Table, columns: Columns) -> str:
    """A column that holds dates but has no role, if there is one."""
    taken = {name for names in columns.values() for name in names}
    free = [name for name in sample.searched(table) if name not in taken]
    return next(
        (name for name in free if sample.share(table, name, r"^\d+[-/.]\d+[-/.]\d+") > 0.9), ""
    )


def refuse_demographics(table: Table, columns: Columns) -> None:
    for role, names in columns.items():
        if found := next(filter(is_demographic, names), None):
            raise TraitscopeError(
                f"'{found}' in {table.name} is demographic, so it can't be the {role}: "
                "demographics are never imported."
            )


def _guess(table: Table, roles: tuple[str, ...], told: Mapping[str, str]) -> Columns:
    columns: Columns = {}
    for role in roles:
        if told.get(role) and (found := _named(table, told[role])):
            columns[role] = found
    taken = {name for names in columns.values() for name in names}
    free = {key(name): name for name in reversed(table.columns) if name not in taken}
    for role in roles:
        usual = next((name for name in USUAL[role] if name in free), None)
        if usual and role not in columns and told.get(role) != "":
            columns[role] = (free.pop(usual),)
    # Beside `movie_id`, a column `movie` holds the title.
    noun = next((name for name in NOUNS if name in free), None)
    vague = "title" not in columns or (key(columns["title"][0]) == "name" and "title" not in told)
    if noun and vague and told.get("title") != "":
        columns["title"] = (free[noun],)
    return columns


def _named(table: Table, name: str) -> tuple[str, ...]:
    """One column, or two joined by a plus: a date and a time of day."""
    if found := table.column(name):
        return (found,)
    parts = [table.column(part) or "" for part in name.split("+")]
    return tuple(parts) if all(parts) else ()


def has_column(table: Table, name: str) -> bool:
    return bool(_named(table, name))


def _with_clock(table: Table, found: str) -> tuple[str, ...]:
    clock = table.column("time")
    if clock and clock != found and sample.share(table, clock, rf"^\s*{CLOCK}\s*$") > 0.5:
        return (found,) if sample.share(table, found, ":[0-9]*[1-9]") else (found, clock)
    return (found,)


def _by_position(table: Table) -> Columns:
    """User, item, rating, time: the order that files without a header usually have."""
    if not 2 <= len(table.columns) <= 4 or any(
        sample.share(table, n, r"\S \S") for n in ("1", "2")
    ):
        return {}
    asin = r"^(B[0-9A-Z]{9}|\d{9}[\dX])$"
    item_first = (
        sample.share(table, "1", asin) > 0.9 and sample.share(table, "2", "^A[0-9A-Z]{8,}$") > 0.9
    )
    columns: Columns = (
        {"user": ("2",), "item": ("1",)} if item_first else {"user": ("1",), "item": ("2",)}
    )
    for name in table.columns[2:]:
        if sample.share(table, name, r"^\s*-?\d{1,3}([.,]\d+)?\s*$") > 0.9:
            columns.setdefault("rating", (name,))
        elif sample.share(table, name, r"^\s*(\d{8,}|\d+[-/.]\d+[-/.]\d+)") > 0.9:
            columns.setdefault("time", (name,))
    return columns
