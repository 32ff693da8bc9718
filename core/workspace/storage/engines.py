"""The engines that a workspace knows by name. Keys are never among what is stored."""

from typing import TYPE_CHECKING

from ...domain import EngineSpec, from_json, to_json
from .database import encode

if TYPE_CHECKING:
    from ..workspace import Workspace


class KnownEngines:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def add(self, spec: EngineSpec) -> None:
        """Save a connection, replacing any of the same name."""
        self._workspace.forbid_in_demo("Connecting a model")
        if spec.prompted:
            with self._workspace.db.write() as db:
                row = [spec.name, encode(to_json(spec))]
                db.execute("INSERT OR REPLACE INTO engines VALUES (?, ?)", row)

    def remember(self, spec: EngineSpec) -> None:
        """Make an engine that a run used selectable, unless its name is already known."""
        if spec.prompted:
            row: dict[str, object] = {"name": spec.name, "body": encode(to_json(spec))}
            self._workspace.db.insert_new("engines", row)

    def remove(self, name: str) -> None:
        self._workspace.forbid_in_demo("Removing a model")
        with self._workspace.db.write() as db:
            db.execute("DELETE FROM engines WHERE name = ?", [name])

    def list(self) -> list[EngineSpec]:
        """The prompted engines, by name."""
        bodies = self._workspace.db.bodies("SELECT body FROM engines ORDER BY name")
        return [from_json(EngineSpec, body) for body in bodies]
