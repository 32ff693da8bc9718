"""Handing the demo's missing runs to a background process, while pages watch their progress."""

import json
import logging
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass

from ...datasets import Dataset
from ...domain import to_json
from ...workspace.background import start_module
from ...workspace.workspace import Workspace
from . import worker
from .runs import DemoRun, begun, demo_runs, missing_runs

_LOG_NAME = "demo"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    """The run that is being done now, and the `share` of it that is done, from 0 to 1."""

    doing: DemoRun
    share: float


class Preparation:
    """The demo's runs on a dataset, which are done one after another from the moment it is made.

    One run's failure does not stop the rest. `failures` has the reason for each.
    """

    def __init__(
        self, workspace: Workspace, dataset: Dataset, runs: list[DemoRun] | None = None
    ) -> None:
        self.dataset = dataset
        self.failures: list[tuple[DemoRun, str]] = []
        self._workspace = workspace
        # The first is being done. It is replaced and never changed, so readers need no lock.
        self._pending = missing_runs(workspace, dataset, runs or demo_runs())
        self._reordering = threading.Lock()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def pending(self, kind: str, study: str = "") -> DemoRun | None:
        """Return the run of this kind, and for a study of this name, if it has yet to end."""
        return next((one for one in self._pending if one.is_for(kind, study)), None)

    def hurry(self, wanted: DemoRun) -> None:
        """Do a pending run as soon as the present one has ended."""
        with self._reordering:
            if wanted in self._pending[1:]:
                doing, *waiting = self._pending
                self._pending = [doing, wanted, *(one for one in waiting if one != wanted)]

    def progress(self) -> Progress | None:
        """Say how far the present run is. None means that all have ended."""
        doing = next(iter(self._pending), None)
        if doing is None:
            return None
        run = begun(self._workspace, self.dataset, doing)
        return Progress(doing, min(run.progress, 1.0) if run else 0.0)

    def wait(self) -> None:
        """Return when all the runs have ended."""
        self._thread.join()

    def _work(self) -> None:
        process = None
        while self._pending:
            doing = self._pending[0]
            try:
                process = process or start_module(
                    worker.__name__, self._workspace.home, _LOG_NAME, stdout=subprocess.PIPE
                )
                problem = self._order(process, doing)
            except (OSError, ValueError):
                _log.exception("The demo's process failed")
                problem = f"Its process failed: see logs/{_LOG_NAME}.log in the workspace."
                _dismiss(process)
                process = None
            if problem:
                self.failures.append((doing, problem))
            with self._reordering:
                self._pending = self._pending[1:]
        _dismiss(process)

    def _order(self, process: "subprocess.Popen[bytes]", wanted: DemoRun) -> str:
        """Have the process do a run, and return its answer."""
        assert process.stdin and process.stdout
        spec = wanted.spec.model_dump(mode="json")
        order = worker.Order(self._workspace.home, self.dataset.name, spec)
        process.stdin.write(f"{json.dumps(to_json(order))}\n".encode())
        process.stdin.flush()
        return str(json.loads(process.stdout.readline()))


def _dismiss(process: "subprocess.Popen[bytes] | None") -> None:
    """Close a process's input, which ends it, and wait for that."""
    if process:
        with suppress(OSError):
            process.communicate()
