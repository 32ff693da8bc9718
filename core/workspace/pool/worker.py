"""A worker's side: it makes a run's job from a briefing, and does the parcels that it is given.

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
from ...runs.executor import attempt, read_units
from ...runs.job import Job
from ...runs.kinds import load_spec
from ...runs.making import make_job
from .messages import Briefing, Delivery, Parcel
from .stores import BriefedDocuments, ParcelProfiles

_workers: dict[str, "_Worker"] = {}


def brief(run_id: str, briefing: dict[str, Any]) -> None:
    _workers[run_id] = _Worker(Briefing.model_validate(briefing))


def work(run_id: str, parcel: dict[str, Any]) -> dict[str, Any]:
    worker = _workers[run_id]
    with worker.lock:
        try:
            return worker.deliver(Parcel.model_validate(parcel)).plain()
        except TraitscopeError as error:
            return Delivery(stop=str(error)).plain()


def dismiss(run_id: str) -> None:
    if worker := _workers.pop(run_id, None):
        worker.files.close()


class _Worker:
    """It does one parcel at a time, and builds nothing until the first."""

    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self._profiles = ParcelProfiles(briefing.set_names)
        self._documents = BriefedDocuments(briefing.documents)
        self.lock, self.files = threading.Lock(), ExitStack()

    def deliver(self, parcel: Parcel) -> Delivery:
        job, delivery = self._job, Delivery()
        self._profiles.open(parcel)
        for unit in parcel.units:
            if isinstance(result := attempt(job, unit), str):
                delivery.failures[unit] = result
            else:
                delivery.units[unit] = pack(result.to_json())
        delivery.versions = self._versions()
        delivery.profiles = self._profiles.new_profiles
        delivery.policies = self._profiles.new_policies
        delivery.documents = self._documents.take_new()
        return delivery

    def _versions(self) -> dict[str, str]:
        """What the job has used here, which must be what the owner pinned."""
        pinned, used = self._briefing.pins.versions, self._context.versions
        for name, version in used.items():
            if pinned.get(name, version) != version:
                raise RunStopped(
                    f"A worker has {version} where this run has {pinned[name]}. Every worker must "
                    "be able to load the embedding model if this machine can, and not otherwise."
                )
        return used

    @cached_property
    def _job(self) -> Job:
        briefing = self._briefing
        job = make_job(load_spec(briefing.kind, briefing.spec), self._context)
        job.units(read_units(job, {name: unpack(unit) for name, unit in briefing.earlier.items()}))
        return job

    @cached_property
    def _context(self) -> RunContext:
        # A cluster's workers are given no cache, so that nothing of the data outlasts the attempt.
        pins, folder = self._briefing.pins, self._briefing.cache_dir
        cache = Path(folder) if folder else None
        context = RunContext(self._dataset(), None, self._profiles, self._documents, cache)
        context.named, context.pinned_users = pins.named_methods(), pins.users
        return context

    def _dataset(self) -> Dataset | None:
        if not (copy := self._briefing.dataset):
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
