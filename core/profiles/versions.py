"""Later versions of the profiles and policies that unusable replies left incomplete."""

from collections.abc import Callable
from typing import TypeVar

from ..domain import Policy, Profile, digest

Stored = TypeVar("Stored", Profile, Policy)


class Versions:
    """A stored version never changes, so a mended one follows it under an id derived from its own.

    With `mends`, an incomplete version counts as missing until it has been built once more.
    """

    def __init__(self, mends: bool) -> None:
        self._mends = mends
        self._built: set[str] = set()

    def latest(self, find: Callable[[str], Stored | None], first_id: str) -> Stored | None:
        found = find(first_id)
        while found and found.invalid:
            later = find(_after(found.id))
            if later is None:
                return None if self._mends and found.id not in self._built else found
            found = later
        return found

    def next_id(self, find: Callable[[str], Stored | None], first_id: str) -> str:
        """The id under which to keep a version that has just been built."""
        key = first_id
        while self._mends and key not in self._built and (found := find(key)) and found.invalid:
            key = _after(key)
        self._built.add(key)
        return key


def _after(version_id: str) -> str:
    return digest(version_id, "asked again")
