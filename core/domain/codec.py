"""Converts dataclasses to and from JSON, validating what is read."""

import json
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter

T = TypeVar("T")
Json = dict[str, Any]


class Result(BaseModel):
    """The base class of a run's stored results: its units, its summary and their rows.

    Its JSON holds the fields that it was given and no others. A key that a result lacks therefore
    stays absent, and a field added later needs only a default for stored runs to open.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> Json:
        """Return the fields that were set, as plain dicts and lists."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_json(value: object, *, compact: bool = True) -> Any:
    """Convert a dataclass to plain dicts and lists. `compact` omits fields at their default."""
    kind: Any = type(value)
    return _adapter(kind).dump_python(value, mode="json", exclude_defaults=compact)


def json_text(value: object) -> bytes:
    """Encode a dataclass, or plain dicts and lists, as one line of compact ASCII JSON."""
    if is_dataclass(value):
        kind: Any = type(value)
        # Three times as quick, but it refuses the half of a surrogate pair that a reply may hold.
        with suppress(ValueError):
            return _adapter(kind).dump_json(value, exclude_defaults=True, ensure_ascii=True)
        value = to_json(value)
    return json.dumps(value, separators=(",", ":")).encode()


def from_json(kind: type[T], data: Any) -> T:
    """Build a `kind` from `to_json`'s output. Raises `ValidationError` on a wrong shape."""
    key: Any = kind
    value: T = _adapter(key).validate_python(data)
    return value
