"""Which exceptions are the user's to put right, and the sentence for each."""

import errno

from pydantic import ValidationError

from ..domain import TraitscopeError


def explain(error: BaseException) -> str | None:
    """The sentence to show for an error, or None if it is a fault of the program."""
    if isinstance(error, TraitscopeError):
        return str(error)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        name = ".".join(str(part) for part in first["loc"]) or "settings"
        given = "" if isinstance(first["input"], dict) else f" '{first['input']}'"
        return f"Invalid {name}{given}: {first['msg'].removeprefix('Value error, ')}."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. What was stored is safe: free some space and try again."
    if isinstance(error, OSError) and error.filename:
        return f"Can't use {error.filename}: {error.strerror}."
    return None
