"""A worker's side of the pool: making a run's job, and doing the chunks that it is sent.

`set_up`, `work` and `tear_down` are called from other processes, so they take and return plain
data. A worker has no workspace: its stores hold what was sent, and note what is new.
"""

import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from ...datasets import Dataset
from ...domain import Policy, Profile, RunStopped, TraitscopeError
from ...domain.packing import pack, unpack
from ...profiles import MemoryDocuments
from ...profiles.packed import PackedPolicy, PackedProfile
from ...runs.context import RunContext
from ...runs.executor import read_units, try_unit
from ...runs.job import Job, make_job
from ...runs.kinds import load_spec
from .messages import Chunk, ChunkResult, Document, WorkerSetup

_workers: dict[str, "_Worker"] = {}


def set_up(run_id: str, setup: dict[str, Any]) -> None:
    """Prepare this process to work on a run, from a `WorkerSetup`."""
    _workers[run_id] = _Worker(WorkerSetup.model_validate(setup))


def work(run_id: str, chunk: dict[str, Any]) -> dict[str, Any]:
    """Do a `Chunk`, and return its `ChunkResult`."""
    worker = _workers[run_id]
    with worker.lock:
        try:
            return worker.do_chunk(Chunk.model_validate(chunk)).plain()
        except TraitscopeError as error:
            return ChunkResult(stop=str(error)).plain()


def tear_down(run_id: str) -> None:
    """Forget a run, and remove this process's copy of its dataset."""
    if worker := _workers.pop(run_id, None):
        worker.files.close()


class _Worker:
    """One run's state in a worker. It does one chunk at a time, and makes its job lazily."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup = setup
        self._profiles = _ChunkProfiles(setup.set_names)
        self._documents = _WorkerDocuments(setup.documents)
        self.lock = threading.Lock()
        self.files = ExitStack()

    def do_chunk(self, chunk: Chunk) -> ChunkResult:
        job = self._job
        result = ChunkResult()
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
        """Return the versions that the job has used here. They must match the pinned ones."""
        pinned = self._setup.pins.versions
        used = self._context.versions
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
        earlier = {name: unpack(unit) for name, unit in setup.earlier.items()}
        job.units(read_units(job, earlier))  # later units may depend on the earlier ones
        return job

    @cached_property
    def _context(self) -> RunContext:
        # A cluster's workers are given no cache, so that nothing of the data outlasts the attempt.
        cache = Path(self._setup.cache_dir) if self._setup.cache_dir else None
        context = RunContext(self._dataset(), None, self._profiles, self._documents, cache)
        context.named = self._setup.pins.named_methods()
        context.pinned_users = self._setup.pins.users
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


class _ChunkProfiles:
    """A `ProfileStore` of one chunk at a time. What was sent is unpacked when it is asked for."""

    def __init__(self, set_names: Sequence[str]) -> None:
        self._set_names = list(set_names)
        self.open(Chunk(units=[], profiles=[], policies=[], members=[]))

    def open(self, chunk: Chunk) -> None:
        """Replace the contents with a new chunk's."""
        self._profiles: dict[str, Profile | PackedProfile] = {p.id: p for p in chunk.profiles}
        self._policies: dict[str, Policy | PackedPolicy] = {p.id: p for p in chunk.policies}
        self._members = {(name, user): profile for name, user, profile in chunk.members}
        self.new_profiles: list[PackedProfile] = []
        self.new_policies: list[PackedPolicy] = []

    def find(self, profile_id: str) -> Profile | None:
        found = self._profiles.get(profile_id)
        if isinstance(found, PackedProfile):
            found = self._profiles[profile_id] = found.unpacked()
        return found

    def keep(self, profile: Profile) -> Profile:
        if found := self.find(profile.id):
            return found
        self.new_profiles.append(PackedProfile.of(profile))
        self._profiles[profile.id] = profile
        return profile

    def find_policy(self, policy_id: str) -> Policy | None:
        found = self._policies.get(policy_id)
        if isinstance(found, PackedPolicy):
            found = self._policies[policy_id] = found.unpacked()
        return found

    def keep_policy(self, policy: Policy) -> Policy:
        if found := self.find_policy(policy.id):
            return found
        self.new_policies.append(PackedPolicy.of(policy))
        self._policies[policy.id] = policy
        return policy

    def policy_of(self, profile_id: str, task: str) -> Policy | None:
        ids = (p.id for p in self._policies.values() if (p.profile, p.task) == (profile_id, task))
        return self.find_policy(next(ids, ""))

    def set_names(self, dataset: str) -> list[str]:
        return self._set_names

    def member(self, dataset: str, name: str, user: str) -> Profile | None:
        return self.find(self._members.get((name, user), ""))

    def members(self, dataset: str, name: str) -> dict[str, str]:
        return {user: key for (set_name, user), key in self._members.items() if set_name == name}

    def assign(self, name: str, profile: Profile) -> None:
        self._members[name, profile.user] = self.keep(profile).id


class _WorkerDocuments(MemoryDocuments):
    """A `DocumentStore` that starts with the documents that a worker could not make itself."""

    def __init__(self, given: Iterable[Document]) -> None:
        super().__init__()
        self._documents.update({(kind, key): body for kind, key, body in given})
        self._returned = len(self._documents)

    def take_new(self) -> list[Document]:
        """Return the documents that were made since this was last called."""
        new = list(self._documents.items())[self._returned :]
        self._returned += len(new)
        return [(kind, key, body) for (kind, key), body in new]
