"""Telling errors that the user can fix from bugs, and wording the former."""

import errno

from pydantic import ValidationError

from ..domain import TraitscopeError


def user_message(error: BaseException) -> str | None:
    """Return the sentence to show the user for an error, or None if the error is a bug."""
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
