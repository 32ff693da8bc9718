"""Documents that are made once and then reused, such as generated paths."""

from typing import Protocol

from .codec import Json


class DocumentStore(Protocol):
    """A write-once store of JSON documents, each found by its kind and key."""

    def get(self, kind: str, key: str) -> Json | None:
        """Return the stored document, or None if there is none."""

    def keep(self, kind: str, key: str, body: Json) -> Json:
        """Store `body` unless the key is taken, and return what is stored."""
