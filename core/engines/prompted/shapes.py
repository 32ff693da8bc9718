"""The checks that hold a reply to its schema.

Not every server enforces a schema, so nothing is taken on trust. A check raises `ValueError`
with a reason that goes into the corrective retry, and so never quotes the reply.
"""

from collections.abc import Collection
from typing import Any

from ...domain import Json
from .quoting import clip

_TEXT_LENGTH = 600


def part(data: Any, key: str) -> Any:
    """Return the value under `key` in a reply's object. It must be present and not null."""
    if not isinstance(data, dict) or data.get(key) is None:
        raise ValueError(f'"{key}" is missing')
    return data[key]


def read_text(data: Any, key: str, limit: int = _TEXT_LENGTH) -> str:
    """Read non-empty text under `key`, cut to `limit` characters."""
    value = part(data, key)
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f'"{key}" must be some text')
    return clip(value, limit)


def read_list(data: Any, key: str, least: int = 1) -> list[Any]:
    """Read a list of at least `least` entries under `key`."""
    value = part(data, key)
    if not isinstance(value, list):
        raise ValueError(f'"{key}" must be a list')
    if len(value) < least:
        raise ValueError(f'"{key}" must list at least {least}')
    return value


def read_name(value: Any, names: Collection[str], where: str) -> str:
    """Return the one of `names` that `value` matches, ignoring case. `where` is for the error."""
    if isinstance(value, str):
        if value in names:
            return value
        for name in names:
            if name.casefold() == value.strip().casefold():
                return name
    raise ValueError(f'"{where}" names something that is not on the list')


def read_names(data: Any, key: str, names: Collection[str], least: int = 1) -> list[str]:
    """Read a list under `key` in which every entry is one of `names`."""
    return [read_name(value, names, key) for value in read_list(data, key, least)]


def read_mapping(data: Any, key: str, names: Collection[str], spare: Collection[str] = ()) -> Json:
    """Read an object that has exactly one value for each of `names`, in their order.

    Keys in `spare` are ignored, since a schema that calls share may require them. Any other key is
    an error.
    """
    value = part(data, key)
    if not isinstance(value, dict):
        raise ValueError(f'"{key}" must be an object with the ids as keys')
    value = {name: inner for name, inner in value.items() if name in names or name not in spare}
    found = {read_name(name, names, key): inner for name, inner in value.items()}
    if len(found) < len(value):
        raise ValueError(f'"{key}" repeats an id')
    if missing := [name for name in names if name not in found]:
        raise ValueError(f'"{key}" leaves out {", ".join(missing)}')
    return {name: found[name] for name in names}
