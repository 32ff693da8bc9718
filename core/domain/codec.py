"""Domain values to and from JSON, checked on the way in."""

import json
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter

T = TypeVar("T")
Json = dict[str, Any]


class Result(BaseModel):
    """A run's unit or summary, or a row of one.

    Its JSON holds the fields that it was given and no others. A key that a result lacks therefore
    stays absent, and a field added later needs only a default for stored runs to open.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> Json:
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_json(value: object, *, compact: bool = True) -> Any:
    """Plain dicts and lists for a dataclass. `compact` leaves out fields at their default."""
    kind: Any = type(value)
    return _adapter(kind).dump_python(value, mode="json", exclude_defaults=compact)


def json_text(value: object) -> bytes:
    """One line of compact ASCII JSON, for a dataclass or for plain dicts and lists."""
    if is_dataclass(value):
        kind: Any = type(value)
        # Three times as quick, but it refuses the half of a surrogate pair that a reply may hold.
        with suppress(ValueError):
            return _adapter(kind).dump_json(value, exclude_defaults=True, ensure_ascii=True)
        value = to_json(value)
    return json.dumps(value, separators=(",", ":")).encode()


def from_json(kind: type[T], data: Any) -> T:
    """The inverse of `to_json`. Raises pydantic's `ValidationError` on a wrong shape."""
    key: Any = kind
    value: T = _adapter(key).validate_python(data)
    return value
