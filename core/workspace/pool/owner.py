"""The owner's side of the pool: handing out a run's units, and storing what comes back."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...datasets.storage.layout import FILES
from ...domain import Cancelled, RunStopped, TraitscopeError
from ...domain.packing import pack
from ...llm import Limits
from ...profiles import is_function
from ...runs.context import RunContext
from ...runs.job import Job
from ...runs.run import Run
from ..storage.database import Store
from ..storage.pins import StoredPins
from ..storage.profiles import StoredProfiles
from ..storage.runs import StoredRuns
from .cluster import cluster_workers
from .local import cores, local_workers
from .messages import Chunk, ChunkResult, DatasetCopy, Submit, WorkerSetup

# A worker takes about five seconds to start, so one is started for each so many seconds of work.
_SECONDS_A_WORKER = 15
# With so many units for each core, workers start at once and the owner never loads an engine.
_UNITS_A_CORE = 400
# `swapped` uses the previous user's profile, so neighbouring units go to the same worker.
_CHUNK_UNITS = 4
_AHEAD = 3  # chunks in flight for each worker
_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class UnitOutcome(NamedTuple):
    """A unit that has ended: it is stored, unless `failure` says why it could not be done."""

    unit: str
    failure: str | None = None


def why_no_workers(run: Run) -> str:
    """Say why a run can't use workers, or return '' if it can."""
    if run.paid:
        return "This run calls a model, so it uses no workers: its cap and its keys stay here."
    if any(map(is_function, run.settings.code_names)):
        return "This run uses no workers, since they could not load its Python function."
    return ""


class RunPool:
    """The workers of a run that this process has claimed. They start only in `work`."""

    def __init__(
        self,
        db: Store,
        runs: StoredRuns,
        run: Run,
        job: Job,
        context: RunContext,
        limits: Limits,
    ) -> None:
        self._db = db
        self._runs = runs
        self._run = run
        self._job = job
        self._context = context
        self._limits = limits
        self._profiles = StoredProfiles(db)
        self._set_names = context.store.set_names(run.dataset)

    def is_wanted(self, units: int, seconds: float) -> bool:
        """Say whether to use workers for units that would take `seconds` here (0 if unknown)."""
        return bool(self._limits.scheduler) or self._worker_count(units, seconds) > 1

    def work(
        self, units: Sequence[str], seconds: float, cancelled: Callable[[], bool]
    ) -> Generator[UnitOutcome, None, None]:
        """Have the workers do the units, and yield each outcome once it is stored.

        The order is not fixed. Closing the generator stops the workers.
        """
        with self._workers(units, seconds) as (submit, count):
            size = max(1, min(_CHUNK_UNITS, len(units) // (count * _AHEAD)))
            chunks = (self._chunk(units[at : at + size]) for at in range(0, len(units), size))
            in_flight: set[Future[dict[str, Any]]] = set()
            while True:
                with self._explaining_lost_workers():
                    more = islice(chunks, count * _AHEAD - len(in_flight))
                    in_flight |= {submit(chunk.plain()) for chunk in more}
                if not in_flight:
                    return
                finished, in_flight = wait(in_flight, _POLL_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    with self._explaining_lost_workers():
                        result = future.result()
                    yield from self._store(ChunkResult.model_validate(result))
                if cancelled():
                    raise Cancelled

    def _worker_count(self, units: int, seconds: float) -> int:
        if self._limits.workers:
            return self._limits.workers
        if units >= _UNITS_A_CORE * cores():
            return cores()
        return max(1, min(cores(), int(seconds / _SECONDS_A_WORKER)))

    @contextmanager
    def _workers(self, units: Sequence[str], seconds: float) -> Iterator[tuple[Submit, int]]:
        setup = self._setup(units)
        if address := self._limits.scheduler:
            with cluster_workers(address, self._run.id, setup) as cluster:
                yield cluster
        else:
            count = min(self._worker_count(len(units), seconds), len(units))
            with local_workers(count, self._run.id, setup) as submit:
                yield submit, count

    @contextmanager
    def _explaining_lost_workers(self) -> Iterator[None]:
        """Turn any error by which an executor reports lost workers into `RunStopped`."""
        try:
            yield
        except TraitscopeError:
            raise
        except Exception as error:
            cause = "A worker died"
            advice = "If memory ran out, resume with fewer --workers."
            if address := self._limits.scheduler:
                cause = f"The cluster at {address} was lost, or its workers keep dying"
                advice = "To go on with a cluster, give --scheduler again."
            _log.debug(cause, exc_info=True)
            raise RunStopped(
                f"{cause} ({type(error).__name__}). What had finished is kept. {advice}"
            ) from error

    def _setup(self, units: Sequence[str]) -> WorkerSetup:
        run = self._run
        context = self._context
        first = self._job.units({})
        pins = StoredPins(self._db).get(run.id)
        earlier = {} if set(first).issuperset(units) else self._runs.lazy_units(run.id)
        found = ((kind, key, context.documents.get(kind, key)) for kind, key in context.uploads)
        return WorkerSetup(
            kind=run.kind,
            spec=run.spec,
            dataset=self._dataset() if run.dataset else None,
            pins=replace(pins, users=tuple(context.users), sets={}),
            set_names=self._set_names,
            documents=[(kind, key, body) for kind, key, body in found if body is not None],
            earlier={unit: pack(body) for unit, body in earlier.items()},
            cache_dir="" if self._limits.scheduler else str(self._db.path.parent / "cache"),
        )

    def _dataset(self) -> DatasetCopy:
        dataset = self._context.dataset
        dataset.item_vectors()  # learnt here, once
        copy = DatasetCopy(name=dataset.name, description=dataset.description)
        if self._limits.scheduler:
            paths = filter(Path.exists, (dataset.folder / name for name in FILES))
            copy.files = {path.name: path.read_bytes() for path in paths}
        else:
            copy.folder = str(dataset.folder)
        return copy

    def _chunk(self, units: Sequence[str]) -> Chunk:
        """Gather what is stored about some units. In a run on a dataset, a unit is a user."""
        dataset = self._run.dataset
        store = self._context.store
        profiles, policies = self._profiles.packed_for(dataset, units)
        members = [
            (name, user, profile.id)
            for name in self._set_names
            for user in units
            if (profile := store.member(dataset, name, user))
        ]
        return Chunk(units=list(units), profiles=profiles, policies=policies, members=members)

    def _store(self, result: ChunkResult) -> list[UnitOutcome]:
        if result.stop:
            raise RunStopped(result.stop)
        with self._db.write():
            for name, version in result.versions.items():
                self._context.depends_on(name, version)
            for kind, key, body in result.documents:
                self._context.documents.keep(kind, key, body)
            for profile in result.profiles:
                self._profiles.keep_packed(profile)
            for policy in result.policies:
                self._profiles.keep_packed(policy)
            for unit, packed in result.units.items():
                self._runs.keep_unit(self._run.id, unit, packed)
        stored = [UnitOutcome(unit) for unit in result.units]
        failed = [UnitOutcome(unit, reason) for unit, reason in result.failures.items()]
        return stored + failed
