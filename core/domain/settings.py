"""How a setting is stated once, for its flag, its widget and its place in the printed command.

A setting is a pydantic field. Its `title` is its label in the form, and its `description` is its
help there and on the command line. A field with no title has no widget, and one with no
description has no flag. Its type and bounds choose the widget and check what is typed, and the
printed command has the settings in the order of their fields. The markers here go in the field's
`Annotated` type.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args, get_origin

from pydantic.fields import FieldInfo

Marker = TypeVar("Marker")


@dataclass(frozen=True)
class OneOf:
    """Marks a setting that takes one of several names. `options` gives each with its meaning."""

    options: Callable[[], Mapping[str, str]]


@dataclass(frozen=True)
class Flag:
    """Says where a setting's place on the command line differs from the usual.

    A setting `page_size` is usually the option `--page-size`, and a printed command leaves it out
    while it has its default. Here it can be `always` printed, `first` (before `--dataset`), or an
    `argument` with no flag. `names` are its spellings, and `group` is its heading in `--help`.

    A default that depends on other settings or on the data is worded in `default_help`, where `{}`
    stands for the field's own. The spec is then told only of a value that was really given.
    """

    always: bool = False
    first: bool = False
    argument: bool = False
    names: tuple[str, ...] = ()
    default_help: str = ""
    group: str | None = None


ALWAYS = Flag(always=True)


def flag_of(field: FieldInfo) -> Flag:
    """Give the field's place on the command line."""
    return marker_of(field, Flag) or Flag()


def flag_name(name: str, field: FieldInfo) -> str:
    """Spell the option of the setting with this name, such as `--page-size`."""
    if names := flag_of(field).names:
        return names[0].partition("/")[0]
    return "--" + name.replace("_", "-")


def option_words(flag: str, value: object) -> list[str]:
    """Write an option and its value as the words of a command. An empty value has none."""
    if value is None or value == ():
        return []
    if value is True:
        return [flag]
    if value is False:
        return ["--no-" + flag.removeprefix("--")]
    if isinstance(value, tuple):
        return [flag, ",".join(value)]
    return [flag, str(value)]


def marker_of(field: FieldInfo, kind: type[Marker]) -> Marker | None:
    """Find the field's marker of this class. Of several, the last one counts."""
    return next((entry for entry in reversed(field.metadata) if isinstance(entry, kind)), None)


def options_of(field: FieldInfo) -> Mapping[str, str]:
    """List the names that a setting takes, with their meanings. It is empty for any other."""
    if one_of := marker_of(field, OneOf):
        return one_of.options()
    if get_origin(field.annotation) is Literal:
        return dict.fromkeys(get_args(field.annotation), "")
    return {}


def bounds_of(field: FieldInfo) -> tuple[float | None, float | None]:
    """Give the least and the greatest value of a numeric setting, or None where it has none."""
    least = next((entry.ge for entry in field.metadata if hasattr(entry, "ge")), None)
    greatest = next((entry.le for entry in field.metadata if hasattr(entry, "le")), None)
    return least, greatest
