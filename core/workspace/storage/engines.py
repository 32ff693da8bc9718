"""The engines that a workspace knows by name. Keys are never among what is stored."""

from dataclasses import replace

from ...domain import EngineSpec, from_json, to_json
from ...runs.released import ENGINE_SPEC
from .database import Guard, Store, encode

# Review texts are agreed to for one run, and never for a connection.
_NO_CONSENT = {"send_reviews": False}


class KnownEngines:
    def __init__(self, db: Store, guard: Guard) -> None:
        self._db, self._guard = db, guard

    def add(self, spec: EngineSpec) -> None:
        """Save a connection, replacing any of the same name."""
        self._guard("Connecting a model")
        if spec.prompted:
            with self._db.write() as db:
                row = [spec.name, _stored(spec)]
                db.execute("INSERT OR REPLACE INTO engines VALUES (?, ?)", row)

    def remember(self, spec: EngineSpec) -> None:
        """Make an engine that a run used selectable, unless its name is already known."""
        if spec.prompted:
            row: dict[str, object] = {"name": spec.name, "body": _stored(spec)}
            self._db.insert_new("engines", row)

    def remove(self, name: str) -> None:
        self._guard("Removing a model")
        with self._db.write() as db:
            db.execute("DELETE FROM engines WHERE name = ?", [name])

    def list(self) -> list[EngineSpec]:
        """The prompted engines, by name. Each keeps the prompts that its profiles were made by."""
        bodies = self._db.bodies("SELECT body FROM engines ORDER BY name")
        return [from_json(EngineSpec, ENGINE_SPEC | body | _NO_CONSENT) for body in bodies]


def _stored(spec: EngineSpec) -> str:
    return encode(to_json(replace(spec, send_reviews=False)))
