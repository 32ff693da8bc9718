"""Each run's pins, and the profile store as a run sees it."""

from collections.abc import Collection

from ...domain import Profile, from_json, to_json
from ...runs.pins import Pins
from .database import Store
from .documents import StoredDocuments
from .profiles import StoredProfiles

PINS = "pins"  # the kind of document; its key is the run's id


class StoredPins:
    def __init__(self, db: Store) -> None:
        self._db = db

    def get(self, run_id: str) -> Pins:
        """Read a run's pins. They are empty for a run that has not stored any."""
        body = self._db.body(
            "SELECT body FROM documents WHERE kind = ? AND key = ?", [PINS, run_id]
        )
        return from_json(Pins, body or {})

    def put(self, run_id: str, pins: Pins) -> None:
        StoredDocuments(self._db).put(PINS, run_id, to_json(pins))


class PinnedProfiles(StoredProfiles):
    """The sets behind `methods` are as pinned, whatever was replaced or reviewed since."""

    def __init__(self, db: Store, methods: Collection[str], pins: Pins) -> None:
        super().__init__(db)
        self._methods, self._sets = methods, pins.sets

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
    """The method that plays a set: `audited` has one for each engine, named `audited:ENGINE`."""
    return set_name.partition(":")[0]
