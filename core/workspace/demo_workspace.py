"""The workspace as a demo's visitors see it, with the owner's other datasets hidden."""

from collections.abc import Sequence
from pathlib import Path

from ..datasets import BUILT_IN, Dataset
from ..domain import Forbidden, UnknownChoice
from ..runs.run import Run
from .storage.database import Guard, Store
from .storage.datasets import DatasetStore
from .storage.runs import StoredRuns
from .workspace import Workspace

_Runs = list[Run]  # within `_ShownRuns`, `list` is a method


class DemoWorkspace(Workspace):
    """A workspace in demo mode that shows only the built-in datasets and those in `datasets`.

    Other datasets, and the runs made on them, behave as if they did not exist. Profiles and model
    calls are reached only through a dataset or a run, so they are hidden too.
    """

    def __init__(self, home: str | Path | None = None, datasets: Sequence[str] = ()) -> None:
        super().__init__(home, demo=True)
        shown = [*BUILT_IN, *datasets]
        self.runs = _ShownRuns(self.db, self.forbid_in_demo, shown)
        self.datasets = _ShownDatasets(self.home, self.db, self.runs, self.forbid_in_demo, shown)


class _ShownRuns(StoredRuns):
    """The stored runs, without those on hidden datasets."""

    def __init__(self, db: Store, guard: Guard, shown: Sequence[str]) -> None:
        super().__init__(db, guard)
        self._shown = shown

    def get(self, run_id: str, *, summary: bool = True) -> Run:
        run = super().get(run_id, summary=summary)
        if not self._only_shown([run]):
            raise UnknownChoice("run", run_id, [other.id for other in self.list()])
        return run

    def list(self, kind: str | None = None, dataset: str | None = None) -> _Runs:
        return self._only_shown(super().list(kind, dataset))

    def _only_shown(self, runs: _Runs) -> _Runs:
        """Keep the runs on shown datasets, and those on none, whose personas are generated."""
        fingerprints = _names_by_fingerprint(self._db, self._shown)
        return [run for run in runs if not run.dataset or run.dataset in fingerprints]


class _ShownDatasets(DatasetStore):
    """The stored datasets, without the hidden ones."""

    def __init__(
        self, home: Path, db: Store, runs: StoredRuns, guard: Guard, shown: Sequence[str]
    ) -> None:
        super().__init__(home, db, runs, guard)
        self._shown = shown

    def names(self) -> list[str]:
        return [name for name in super().names() if name in self._shown]

    def open(self, name: str) -> Dataset:
        if name not in self._shown:
            raise UnknownChoice("dataset", name, self.names())
        return super().open(name)

    def by_fingerprint(self, fingerprint: str) -> Dataset:
        names = _names_by_fingerprint(self._db, self._shown)
        if fingerprint not in names:
            raise Forbidden("This dataset is not part of the demo.")
        return self.open(names[fingerprint])


def _names_by_fingerprint(db: Store, shown: Sequence[str]) -> dict[str, str]:
    """Map the shown datasets' current fingerprints to names. Replaced data stays hidden."""
    rows = db.read("SELECT name, fingerprint FROM datasets ORDER BY created DESC")
    return {row["fingerprint"]: row["name"] for row in rows if row["name"] in shown}
