"""The engines that a workspace knows by name. Keys are never among what is stored."""

from dataclasses import replace

from ...domain import EngineSpec, from_json, to_json
from .database import Guard, Store, encode


class KnownEngines:
    """The language models that have been connected or used, which the pages offer."""

    def __init__(self, db: Store, guard: Guard) -> None:
        self._db = db
        self._guard = guard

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
        """Forget the engine with this name."""
        self._guard("Removing a model")
        with self._db.write() as db:
            db.execute("DELETE FROM engines WHERE name = ?", [name])

    def list(self) -> list[EngineSpec]:
        """List the language models, in order of name."""
        bodies = self._db.bodies("SELECT body FROM engines ORDER BY name")
        return [from_json(EngineSpec, body) for body in bodies]


def _stored(spec: EngineSpec) -> str:
    """Write an engine without any consent to review texts, which is for one run only."""
    return encode(to_json(replace(spec, send_reviews=False)))
