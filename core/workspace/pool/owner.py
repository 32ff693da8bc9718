"""The owner's side: it hands out a run's units, and stores what the workers deliver."""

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
from ...runs.context import RunContext
from ...runs.job import Job
from ...runs.methods.own_methods import is_function
from ...runs.run import Run
from ..storage.database import Store
from ..storage.pins import StoredPins
from ..storage.profiles import StoredProfiles
from ..storage.runs import StoredRuns
from .cluster import cluster_workers
from .local import cores, local_workers
from .messages import Chunk, ChunkResult, DatasetCopy, Submit, WorkerSetup

_SECONDS_A_WORKER = 15  # of work, for it to repay the five or so that starting one takes
_UNITS_A_CORE = 400  # so many need no timing, which spares the owner an engine's memory
_CHUNK_UNITS = 4  # units; `swapped` plays the profile of the user before, so neighbours go together
_AHEAD = 3  # chunks in flight for each worker
_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class UnitOutcome(NamedTuple):
    """A unit that has ended: it is stored, unless `failure` says why it could not be done."""

    unit: str
    failure: str | None = None


def why_no_workers(run: Run) -> str:
    """Why the run must stay in the process that owns it, if it must."""
    if run.paid:
        return "This run calls a model, so it uses no workers: its cap and its keys stay here."
    if any(map(is_function, run.settings.code_names)):
        return "This run uses no workers, since they could not load its Python function."
    return ""


class RunPool:
    """The `Pool` of a run that this process has claimed."""

    def __init__(
        self,
        db: Store,
        runs: StoredRuns,
        run: Run,
        job: Job,
        context: RunContext,
        limits: Limits,
    ) -> None:
        self._db, self._runs, self._run = db, runs, run
        self._job, self._context, self._limits = job, context, limits
        self._profiles = StoredProfiles(db)
        self._set_names = context.store.set_names(run.dataset)

    def is_wanted(self, units: int, seconds: float) -> bool:
        return bool(self._limits.scheduler) or self._count(units, seconds) > 1

    def work(
        self, units: Sequence[str], seconds: float, cancelled: Callable[[], bool]
    ) -> Generator[UnitOutcome, None, None]:
        with self._workers(units, seconds) as (submit, count):
            size = max(1, min(_CHUNK_UNITS, len(units) // (count * _AHEAD)))
            chunks = (self._chunk(units[at : at + size]) for at in range(0, len(units), size))
            flying: set[Future[dict[str, Any]]] = set()
            while True:
                with self._losses_explained():
                    more = islice(chunks, count * _AHEAD - len(flying))
                    flying |= {submit(chunk.plain()) for chunk in more}
                if not flying:
                    return
                landed, flying = wait(flying, _POLL_SECONDS, FIRST_COMPLETED)
                for future in landed:
                    with self._losses_explained():
                        result = future.result()
                    yield from self._store(ChunkResult.model_validate(result))
                if cancelled():
                    raise Cancelled

    def _count(self, units: int, seconds: float) -> int:
        worthwhile = cores() if units >= _UNITS_A_CORE * cores() else seconds / _SECONDS_A_WORKER
        return self._limits.workers or max(1, min(cores(), int(worthwhile)))

    @contextmanager
    def _workers(self, units: Sequence[str], seconds: float) -> Iterator[tuple[Submit, int]]:
        setup = self._setup(units)
        if address := self._limits.scheduler:
            with cluster_workers(address, self._run.id, setup) as cluster:
                yield cluster
        else:
            count = min(self._count(len(units), seconds), len(units))
            with local_workers(count, self._run.id, setup) as submit:
                yield submit, count

    @contextmanager
    def _losses_explained(self) -> Iterator[None]:
        """Executors have many ways of saying that their workers or their scheduler have gone."""
        try:
            yield
        except TraitscopeError:
            raise
        except Exception as error:
            cause, advice = "A worker died", "If memory ran out, resume with fewer --workers."
            if address := self._limits.scheduler:
                cause = f"The cluster at {address} was lost, or its workers keep dying"
                advice = "To go on with a cluster, give --scheduler again."
            _log.debug(cause, exc_info=True)
            raise RunStopped(
                f"{cause} ({type(error).__name__}). What had finished is kept. {advice}"
            ) from error

    def _setup(self, units: Sequence[str]) -> WorkerSetup:
        run, context, first = self._run, self._context, self._job.units({})
        pins = StoredPins(self._db).get(run.id)
        earlier = {} if set(first).issuperset(units) else self._runs.lazy_units(run.id)
        found = ((kind, key, context.documents.get(kind, key)) for kind, key in context.brought)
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
        """A unit of a run on a dataset is a user."""
        dataset, store = self._run.dataset, self._context.store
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
        return [*map(UnitOutcome, result.units), *map(UnitOutcome._make, result.failures.items())]
