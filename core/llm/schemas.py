"""Pieces from which the JSON schema of a reply is put together."""

from collections.abc import Iterable

from ..domain import Json


def record(**properties: Json) -> Json:
    """An object in the form that strict modes demand: every key required, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def listing(items: Json, least: int, most: int) -> Json:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def one_of(names: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(names)}


def sentence(length: int) -> Json:
    return {"type": "string", "minLength": 1, "maxLength": length}
