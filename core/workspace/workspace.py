"""The workspace: the folder that holds a user's datasets, profiles, runs and model calls.

Starting a run has three steps:

1. Create: validate the spec, and store it as a queued run with its pins.

2. Check: make the job from what was stored, and compare it with the pins.

3. Execute: do the job's remaining units.

Resuming is the last two steps again, in this process or in a background one.
"""

import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..datasets import Dataset
from ..domain import Forbidden, StorageError, TraitscopeError
from ..engines import SharedEngines
from ..llm import Allowance, CostEstimate, Limits, ModelSession, estimate
from ..llm.dry_run import DryRunSession
from ..profiles import is_function
from ..runs.context import RunContext
from ..runs.executor import read_units
from ..runs.job import Job, make_job, sized
from ..runs.remaining import estimate_remaining
from ..runs.run import Run
from ..runs.sending import require_consent_for_cluster
from ..runs.spec import RunSpec
from .background import BackgroundRequest, spawn
from .batches.attempts import (
    Batching,
    for_next_attempt,
    is_batched,
    next_attempt,
    require_batch_api,
)
from .execution import Execution, OnProgress
from .home import open_store, recover_calls
from .pinning import PinnedRun, pin
from .pool.owner import RunPool, why_no_workers
from .storage.calls import StoredCalls
from .storage.datasets import DatasetStore
from .storage.documents import StoredDocuments
from .storage.engines import KnownEngines
from .storage.profiles import StoredProfiles
from .storage.runs import StoredRuns

Keys = Mapping[str, str]
_FULL_DISK_SECONDS = 1.0  # between attempts to store that a run has stopped
REPLAY = Limits(max_calls=0)
"""The limits of a session that answers from the cache and makes no call."""


def _refuse_imported(run: Run) -> None:
    # Its spec is someone else's: it could name Python code to load, or an address to call.
    if run.imported:
        raise TraitscopeError(
            f"The run {run.id} was imported, so it can be browsed but not continued. "
            "Run its command to repeat it."
        )


class Workspace:
    """The store of datasets, profiles, runs and model calls, and the way to start runs.

    It is safe to share between threads, and to open from several processes at once. With `demo`,
    whatever would import, edit, delete, use a key or call a model raises `Forbidden`.
    """

    def __init__(self, home: str | Path | None = None, demo: bool = False) -> None:
        self.db = open_store(home)
        self.home = self.db.path.parent
        self.demo = demo
        self.prices = self.home / "prices.csv"
        self.profiles = StoredProfiles(self.db)
        self.calls = StoredCalls(self.db)
        self.documents = StoredDocuments(self.db)
        self.runs = StoredRuns(self.db, self.forbid_in_demo)
        self.engines = KnownEngines(self.db, self.forbid_in_demo)
        self.datasets = DatasetStore(self.home, self.db, self.runs, self.forbid_in_demo)
        self.batching = Batching(self.db, self.runs, self.prices)
        self._shared_engines = SharedEngines(self.home / "cache")
        recover_calls(self.calls)

    def forbid_in_demo(self, action: str) -> None:
        """Raise `Forbidden` in demo mode. `action` names what was tried, such as "Importing"."""
        if self.demo:
            raise Forbidden(f"{action} is switched off in demo mode.")

    def session(
        self,
        limits: Limits | None = None,
        keys: Keys | None = None,
        run: str = "",
        *,
        asks_again: bool = False,
        expected: CostEstimate | None = None,
    ) -> ModelSession:
        """Open a session for model calls, which are cached here and booked to `run`.

        With no cap, it stops a quarter above the `expected` estimate, or at $5 without one. In demo
        mode it can only replay cached calls.
        """
        recover_calls(self.calls)
        if self.demo:
            limits = REPLAY
            keys = None
        log = StoredCalls(self.db, run)
        session = ModelSession(
            log, limits, keys, self.prices, asks_again=asks_again, stops_if_hopeless=bool(run)
        )
        if expected:
            session.allow(Allowance.of(expected))
        return session

    def lab(self, dataset: Dataset | str | None, session: ModelSession | None = None) -> RunContext:
        """Make the context in which to build profiles and agents, which are stored here.

        With no session, it only replays cached model calls.
        """
        data = self._dataset(dataset)
        session = session or self.session(REPLAY)
        fingerprint = data.fingerprint if data else ""
        if isinstance(session.log, StoredCalls):
            session.log.origins.add(fingerprint)
        documents = StoredDocuments(self.db, fingerprint)
        return RunContext(data, session, self.profiles, documents, shared=self._shared_engines)

    def job(self, spec: RunSpec, dataset: Dataset | str | None = None) -> Job:
        """Validate a spec and return its job, without starting it or storing a run."""
        return make_job(spec, self.lab(dataset))

    def estimate(
        self, spec: RunSpec, dataset: Dataset | str | None = None, *, batch: bool | None = None
    ) -> CostEstimate:
        """Estimate a run's calls, tokens and cost. With `batch`, use batch prices."""
        context = self.lab(dataset)
        job = make_job(spec, context)
        if batch:
            require_batch_api(engine.name for engine in job.engines)
        expected = sized(estimate(job.workloads({}), self.prices), spec, job, context)
        return expected.in_batches() if batch else expected

    def estimate_rest(
        self, run_id: str, *, retry: bool = False, batch: bool | None = None
    ) -> CostEstimate:
        """Estimate what resuming or retrying a run would take, leaving out cached calls."""
        run = self.runs.get(run_id, summary=False)
        dry_run = DryRunSession(self.calls, asks_again=retry or run.retrying)
        job = self._check(run, dry_run).job
        done = {} if dry_run.asks_again else read_units(job, self.runs.lazy_units(run_id))
        # A dry run would call a user's own function, which may cost money too.
        if not run.paid or any(map(is_function, run.settings.code_names)):
            expected = estimate(job.workloads(done), self.prices)
        else:
            expected = estimate_remaining(job, done, dry_run, self.prices)
        return for_next_attempt(expected, run, batch)

    def run(
        self,
        spec: RunSpec,
        dataset: Dataset | str | None = None,
        *,
        limits: Limits | None = None,
        keys: Keys | None = None,
        on_progress: OnProgress | None = None,
    ) -> Run:
        """Do a run in this process. It returns when the run ends, finished or not: see `status`."""
        run = self._create(spec, dataset, limits)
        return self.resume(run.id, limits=limits, keys=keys, on_progress=on_progress)

    def start(
        self,
        spec: RunSpec,
        dataset: Dataset | str | None = None,
        *,
        limits: Limits | None = None,
        keys: Keys | None = None,
    ) -> Run:
        """Start a run in a background process, and return at once."""
        run = self._create(spec, dataset, limits)
        self.resume_in_background(run.id, limits=limits, keys=keys)
        return run

    def resume(
        self,
        run_id: str,
        *,
        limits: Limits | None = None,
        keys: Keys | None = None,
        on_progress: OnProgress | None = None,
    ) -> Run:
        """Do a run's remaining work in this process, with the users and methods that it pinned.

        Any batches that are still with the provider are collected first. The run's caps count all
        its attempts, and stay in force unless `limits` replace or lift them.
        """
        recover_calls(self.calls)
        run = self.runs.get(run_id)
        if run.status == "finished":
            return run
        _refuse_imported(run)
        if limits and limits.scheduler:
            require_consent_for_cluster(self.dataset_of(run), limits)
        limits, batches_began = next_attempt(run, limits or Limits())
        if batches_began:
            self.forbid_in_demo("Calling a model")
        run = replace(self.runs.claim(run_id), attempt_began=batches_began)
        try:
            if run.batched and not limits.batch:  # its estimate was at half price
                run = self._estimated_again(run, retry=False)
            if batches_began:
                run = replace(run, limits=limits)
                session: ModelSession = self.batching.session(run, keys)
            else:
                session = self.session(limits, keys, run_id, asks_again=run.retrying)
            pinned = self._check(run, session)
            return self._execute(run, pinned, limits, on_progress)
        except BaseException as error:
            self._store_stop(run_id, str(error))
            raise

    def retry(
        self,
        run_id: str,
        *,
        limits: Limits | None = None,
        keys: Keys | None = None,
        on_progress: OnProgress | None = None,
    ) -> Run:
        """Ask again for a run's unusable answers, and redo whatever depends on them."""
        self.reopen(run_id)
        return self.resume(run_id, limits=limits, keys=keys, on_progress=on_progress)

    def reopen(self, run_id: str) -> None:
        """Make the next resume of a paid run a retry. Its results stay until they are replaced."""
        self.forbid_in_demo("Calling a model")
        run = self.runs.get(run_id, summary=False)
        run.require_no_batches()
        if run.paid:
            # Estimating checks the run too, so one that can't be continued is left as it is.
            run = self._estimated_again(run, retry=True)
            self.runs.claim(run_id)
            self.runs.save(
                replace(run, status="stopped", progress=0.0, retrying=True, attempt_began=0.0)
            )

    def resume_in_background(
        self, run_id: str, *, limits: Limits | None = None, keys: Keys | None = None
    ) -> None:
        """Do a run's remaining work in a background process, and return at once."""
        run = self.runs.get(run_id, summary=False)
        if run.status == "finished":
            return
        limits = limits or Limits()
        # The process checks all this again, but could not raise an error to the caller.
        is_batched(run, limits.batch)
        if run.status != "queued":  # a queued run has only just been created or checked
            self._check(run)
        if run.paid:
            self.forbid_in_demo("Calling a model")
        held = {} if self.demo else dict(keys or {})
        spawn(self.runs, BackgroundRequest(self.home, self.demo, run_id, limits, held))

    def cancel(
        self, run_id: str, *, abandon: bool = False, keys: Keys | None = None, wait: bool = True
    ) -> Run:
        """Ask a run to stop, and have the provider cancel its batches. Their replies are kept.

        If no process is waiting for the batches, this one cancels them or, without `wait`, a
        background one does. `abandon` gives up calls in flight and uncollected batches, though they
        may be billed.
        """
        self.forbid_in_demo("Cancelling a run")
        run = self.runs.get(run_id, summary=False)
        if run.active or not run.waiting:
            self.runs.cancel(run_id, abandon=abandon or None)
        if run.waiting and abandon:
            self.batching.abandon(run_id, keys)
        elif run.waiting and not run.active and wait:
            self.batching.cancel(run_id, keys)
        elif run.waiting and not run.active:
            request = BackgroundRequest(
                self.home, self.demo, run_id, Limits(), dict(keys or {}), cancel=True
            )
            spawn(self.runs, request)
        return self.runs.get(run_id)

    def dataset_of(self, run: Run) -> Dataset | None:
        """Open the data as the run saw it, whatever has been renamed or imported since."""
        if not run.dataset:
            return None
        current = self.datasets.by_fingerprint(run.dataset)
        if current.description == run.description:
            return current
        return Dataset.open(current.folder, name=current.name, description=run.description)

    def _create(self, spec: RunSpec, dataset: Dataset | str | None, limits: Limits | None) -> Run:
        """Validate a spec, and store it as a queued run with its pins."""
        data = self._dataset(dataset)
        if limits and limits.send_reviews:
            spec = spec.sending_reviews(lambda engine: True)
        require_consent_for_cluster(data, limits)
        spec = spec.on(data)
        context = self.lab(data)
        job = make_job(spec, context)
        engines = tuple(dict.fromkeys(engine.name for engine in job.engines))
        paid = any(engine.paid for engine in job.engines)
        if paid:
            self.forbid_in_demo("Calling a model")
        if limits and limits.batch:
            require_batch_api(engines)
        units = job.units({})
        for engine in job.engines:
            self.engines.remember(engine)
        run = self.runs.create(
            kind=spec.kind,
            title=job.title,
            spec=spec.model_dump(mode="json"),
            command=spec.command(data),
            engines=engines,
            dataset=data.fingerprint if data else "",
            dataset_name=data.name if data else "",
            description=data.description if data else "",
            total=len(units),
            limits=limits if paid else None,
        )
        pin(self.db, run, context, units)
        return run

    def _check(self, run: Run, session: ModelSession | None = None) -> PinnedRun:
        """Make a stored run's job, and raise unless it would continue the same experiment."""
        _refuse_imported(run)
        pinned = PinnedRun(self.db, self.runs, run, self.lab(self.dataset_of(run), session))
        pinned.check()
        return pinned

    def _execute(
        self, run: Run, pinned: PinnedRun, limits: Limits, on_progress: OnProgress | None
    ) -> Run:
        """Do the remaining units of a run that this process has claimed and checked."""
        pinned.begin(run)
        job = pinned.job
        context = pinned.context
        pool = None
        reason = why_no_workers(run)
        if not reason:
            pool = RunPool(self.db, self.runs, run, job, context, limits)
        elif limits.scheduler or (limits.workers or 1) > 1:
            run = replace(run, warnings=(*run.warnings, reason))
        execution = Execution(
            self.runs, self.calls, run, job, context.session, limits.concurrency, pool
        )
        if run.attempt_began:  # it is set only for an attempt that involves batches
            return self.batching.finish(execution, on_progress)
        return execution.finish(on_progress)

    def _estimated_again(self, run: Run, *, retry: bool) -> Run:
        """Give the run a new top of its estimate, for work that the old one did not cover."""
        rest = self.estimate_rest(run.id, retry=retry, batch=None if retry else False)
        return replace(run, usage=run.usage | self.calls.spent(run.id)).expecting(rest)

    def _store_stop(self, run_id: str, message: str) -> None:
        """Store the run as stopped.

        On a full disk this keeps trying, or the run would seem to be running as long as its process
        lives.
        """
        try:
            run = self.runs.get(run_id, summary=False)
            usage = run.usage | self.calls.spent(run_id)
            self.runs.save(replace(run, status="stopped", message=message, usage=usage))
        except StorageError:
            later = threading.Timer(_FULL_DISK_SECONDS, self._store_stop, (run_id, message))
            later.daemon = True
            later.start()

    def _dataset(self, dataset: Dataset | str | None) -> Dataset | None:
        return self.datasets.open(dataset) if isinstance(dataset, str) else dataset
