"""Building blocks for the JSON schema of a reply."""

from collections.abc import Iterable

from ..domain import Json


def record(**properties: Json) -> Json:
    """Describe an object as strict modes demand: every key is required, and no other allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def listing(items: Json, least: int, most: int) -> Json:
    """Describe an array of `least` to `most` items."""
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def one_of(names: Iterable[str]) -> Json:
    """Describe a string that must be one of `names`."""
    return {"type": "string", "enum": list(names)}


def sentence(length: int) -> Json:
    """Describe a non-empty string of at most `length` characters."""
    return {"type": "string", "minLength": 1, "maxLength": length}
