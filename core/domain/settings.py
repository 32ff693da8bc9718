"""Markers that say how a setting is offered to users.

A setting is a pydantic field of a run's spec. Its `title` is its label in the form, its
`description` is its help, and its type and bounds choose the widget and check what is typed. A
field with no title is left out of the form. The markers here go in the field's `Annotated` type.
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


def marker_of(field: FieldInfo, kind: type[Marker]) -> Marker | None:
    """Find the field's marker or bound of this class, if it has one."""
    return next((entry for entry in field.metadata if isinstance(entry, kind)), None)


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
