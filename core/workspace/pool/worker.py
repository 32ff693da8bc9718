"""A worker's side: it makes a run's job from a setup, and does the chunks that it is given.

`brief`, `work` and `dismiss` are called from other processes, so they deal in plain data.
"""

import tempfile
import threading
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from ...datasets import Dataset
from ...domain import RunStopped, TraitscopeError
from ...domain.packing import pack, unpack
from ...runs.context import RunContext
from ...runs.executor import read_units, try_unit
from ...runs.job import Job
from ...runs.kinds import load_spec
from ...runs.making import make_job
from .messages import Chunk, ChunkResult, WorkerSetup
from .stores import ChunkProfiles, WorkerDocuments

_workers: dict[str, "_Worker"] = {}


def set_up(run_id: str, setup: dict[str, Any]) -> None:
    _workers[run_id] = _Worker(WorkerSetup.model_validate(setup))


def work(run_id: str, chunk: dict[str, Any]) -> dict[str, Any]:
    worker = _workers[run_id]
    with worker.lock:
        try:
            return worker.deliver(Chunk.model_validate(chunk)).plain()
        except TraitscopeError as error:
            return ChunkResult(stop=str(error)).plain()


def tear_down(run_id: str) -> None:
    if worker := _workers.pop(run_id, None):
        worker.files.close()


class _Worker:
    """It does one chunk at a time, and builds nothing until the first."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup = setup
        self._profiles = ChunkProfiles(setup.set_names)
        self._documents = WorkerDocuments(setup.documents)
        self.lock, self.files = threading.Lock(), ExitStack()

    def deliver(self, chunk: Chunk) -> ChunkResult:
        job, result = self._job, ChunkResult()
        self._profiles.open(chunk)
        for unit in chunk.units:
            outcome = try_unit(job, unit)
            if isinstance(outcome, str):
                result.failures[unit] = outcome
            else:
                result.units[unit] = pack(outcome.to_json())
        result.versions = self._versions()
        result.profiles = self._profiles.new_profiles
        result.policies = self._profiles.new_policies
        result.documents = self._documents.take_new()
        return result

    def _versions(self) -> dict[str, str]:
        """What the job has used here, which must be what the owner pinned."""
        pinned, used = self._setup.pins.versions, self._context.versions
        for name, version in used.items():
            if pinned.get(name, version) != version:
                raise RunStopped(
                    f"A worker has {version} where this run has {pinned[name]}. Every worker must "
                    "be able to load the embedding model if this machine can, and not otherwise."
                )
        return used

    @cached_property
    def _job(self) -> Job:
        setup = self._setup
        job = make_job(load_spec(setup.kind, setup.spec), self._context)
        job.units(read_units(job, {name: unpack(unit) for name, unit in setup.earlier.items()}))
        return job

    @cached_property
    def _context(self) -> RunContext:
        # A cluster's workers are given no cache, so that nothing of the data outlasts the attempt.
        pins, folder = self._setup.pins, self._setup.cache_dir
        cache = Path(folder) if folder else None
        context = RunContext(self._dataset(), None, self._profiles, self._documents, cache)
        context.named, context.pinned_users = pins.named_methods(), pins.users
        return context

    def _dataset(self) -> Dataset | None:
        if not (copy := self._setup.dataset):
            return None
        folder = copy.folder or self.files.enter_context(
            tempfile.TemporaryDirectory(prefix="traitscope-", ignore_cleanup_errors=True)
        )
        while copy.files:
            name, content = copy.files.popitem()
            Path(folder, name).write_bytes(content)
        dataset = Dataset.open(folder, name=copy.name, description=copy.description)
        self.files.callback(dataset.close)  # Windows can't remove a folder with mapped files
        return dataset
