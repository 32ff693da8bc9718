"""Storing each run's pins, and serving a run the profile sets that it pinned."""

from collections.abc import Collection

from ...domain import Profile, from_json, to_json
from ...runs.pins import Pins
from .database import Store
from .documents import PINS, StoredDocuments
from .profiles import StoredProfiles


class StoredPins:
    """The pins of the workspace's runs, each stored as a document."""

    def __init__(self, db: Store) -> None:
        self._db = db

    def get(self, run_id: str) -> Pins:
        """Read a run's pins. They are empty for a run that has not stored any."""
        body = self._db.body(
            "SELECT body FROM documents WHERE kind = ? AND key = ?", [PINS, run_id]
        )
        return from_json(Pins, body or {})

    def put(self, run_id: str, pins: Pins) -> None:
        """Store a run's pins, replacing any earlier ones."""
        StoredDocuments(self._db).put(PINS, run_id, to_json(pins))


class PinnedProfiles(StoredProfiles):
    """The profile store as one run sees it.

    The sets that its `methods` name have the members that were pinned, whatever has been replaced
    or reviewed since.
    """

    def __init__(self, db: Store, methods: Collection[str], pins: Pins) -> None:
        super().__init__(db)
        self._methods = methods
        self._sets = pins.sets

    def set_names(self, dataset: str) -> list[str]:
        return sorted({*super().set_names(dataset), *self._sets})

    def members(self, dataset: str, name: str) -> dict[str, str]:
        if method_of(name) in self._methods:
            return self._sets.get(name, {})
        return super().members(dataset, name)

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        if method_of(name) in self._methods:
            return self.find(self.members(dataset, name).get(user, ""))
        return super().member(dataset, name, user)


def method_of(set_name: str) -> str:
    """Return the method that uses a profile set: `audited` for the set `audited:ENGINE`."""
    return set_name.partition(":")[0]
