"""The folder that holds a user's datasets, profiles, runs and model calls."""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from ..datasets import Dataset
from ..domain import Forbidden, StorageError, TraitscopeError
from ..engines import SharedEngines
from ..llm import Allowance, CostEstimate, Limits, Session, estimate
from ..llm.rehearsal import Rehearsal
from ..runs.context import RunContext
from ..runs.executor import Execution, OnProgress, read_units
from ..runs.job import Job
from ..runs.kinds import load_spec
from ..runs.making import make_job
from ..runs.methods.own_methods import is_function
from ..runs.remaining import estimate_remaining
from ..runs.run import Run
from ..runs.scoring.planning import sized
from ..runs.sending import require_consent_for_cluster
from ..runs.spec import RunSpec
from .background import Orders, spawn
from .batching import Batching, as_carried_out, is_batched, next_attempt, require_batch_api
from .pinning import PinnedRun, pin
from .pool.owner import RunPool, why_no_workers
from .storage.calls import StoredCalls
from .storage.database import Store
from .storage.datasets import DatasetStore
from .storage.documents import StoredDocuments
from .storage.engines import KnownEngines
from .storage.profiles import StoredProfiles
from .storage.runs import StoredRuns

Keys = Mapping[str, str]
_FULL_DISK_SECONDS = 1.0  # between attempts to store that a run has stopped
REPLAY = Limits(max_calls=0)


def default_home() -> Path:
    return Path(os.environ.get("TRAITSCOPE_HOME") or user_data_path("traitscope"))


def _refuse_imported(run: Run) -> None:
    # Its spec is someone else's: it could name Python code to load, or an address to call.
    if run.imported:
        raise TraitscopeError(
            f"The run {run.id} was imported, so it can be browsed but not continued. "
            "Run its command to repeat it."
        )


class Workspace:
    """Safe to share between threads, and to open from several processes at once.

    With `demo`, whatever would import, edit, delete, use a key or call a model raises `Forbidden`.
    """

    def __init__(self, home: str | Path | None = None, demo: bool = False) -> None:
        self.home = Path(home or default_home()).expanduser().absolute()
        self.demo = demo
        try:
            self.home.mkdir(parents=True, exist_ok=True)
            self.db = Store(self.home / "workspace.sqlite")
        except OSError as error:
            raise StorageError(
                f"Can't use {self.home} as the workspace: {error.strerror}. "
                "Free some space, or set TRAITSCOPE_HOME to a folder you own."
            ) from error
        self.prices = self.home / "prices.csv"
        self.profiles = StoredProfiles(self.db)
        self.calls = StoredCalls(self.db)
        self.documents = StoredDocuments(self.db)
        self.runs = StoredRuns(self.db, self.forbid_in_demo)
        self.engines = KnownEngines(self.db, self.forbid_in_demo)
        self.datasets = DatasetStore(self.home, self.db, self.runs, self.forbid_in_demo)
        self.batching = Batching(self.db, self.runs, self.prices)
        self._shared_engines = SharedEngines(self.home / "cache")
        self._recover_calls()

    def forbid_in_demo(self, action: str) -> None:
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
    ) -> Session:
        """A session whose calls are cached here. In demo mode it can only replay stored ones.

        With no cap, it stops a quarter above the `expected` estimate, or without one at $5.
        """
        self._recover_calls()
        if self.demo:
            limits, keys = REPLAY, None
        log = StoredCalls(self.db, run)
        session = Session(
            log, limits, keys, self.prices, asks_again=asks_again, stops_if_hopeless=bool(run)
        )
        if expected:
            session.allow(Allowance.of(expected))
        return session

    def context(self, dataset: Dataset | str | None, session: Session | None = None) -> RunContext:
        """A context that stores what it builds. With no session, it only replays stored calls."""
        data, session = self._dataset(dataset), session or self.session(REPLAY)
        fingerprint = data.fingerprint if data else ""
        if isinstance(session.log, StoredCalls):
            session.log.origins.add(fingerprint)
        documents = StoredDocuments(self.db, fingerprint)
        return RunContext(data, session, self.profiles, documents, shared=self._shared_engines)

    lab = context  # the released name

    def job(self, spec: RunSpec, dataset: Dataset | str | None = None) -> Job:
        """The work that a spec describes, checked but not started."""
        return make_job(spec, self.context(dataset))

    def estimate(
        self, spec: RunSpec, dataset: Dataset | str | None = None, *, batch: bool | None = None
    ) -> CostEstimate:
        """The calls, tokens and cost that a run would take; with `batch`, in batches."""
        context = self.context(dataset)
        job = make_job(spec, context)
        if batch:
            require_batch_api(engine.name for engine in job.engines)
        expected = sized(estimate(job.workloads({}), self.prices), spec, job, context)
        return expected.in_batches() if batch else expected

    def estimate_rest(
        self, run_id: str, *, retry: bool = False, batch: bool | None = None
    ) -> CostEstimate:
        """The same for resuming a run, or retrying it, without the calls that are stored."""
        run = self.runs.get(run_id, summary=False)
        rehearsal = Rehearsal(self.calls, asks_again=retry or run.retrying)
        job, _ = self._job_of(run, rehearsal)
        done = {} if rehearsal.asks_again else read_units(job, self.runs.lazy_units(run_id))
        # A rehearsal would call a user's own function, which may cost money too.
        if not run.paid or any(map(is_function, run.settings.code_names)):
            return as_carried_out(estimate(job.workloads(done), self.prices), run, batch)
        return as_carried_out(estimate_remaining(job, done, rehearsal, self.prices), run, batch)

    def run(
        self,
        spec: RunSpec,
        dataset: Dataset | str | None = None,
        *,
        limits: Limits | None = None,
        keys: Keys | None = None,
        on_progress: OnProgress | None = None,
    ) -> Run:
        """Do a run here and now. It returns when the run ends, finished or not: see `status`."""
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
        """Do what a run has left, with what it pinned. It first collects any batches that are out.

        Its caps count all its attempts, and stay unless `limits` replace or lift them.
        """
        self._recover_calls()
        run = self.runs.get(run_id)
        if run.status == "finished":
            return run
        _refuse_imported(run)
        if limits and limits.scheduler:
            require_consent_for_cluster(self.dataset_of(run), limits)
        limits, began = next_attempt(run, limits or Limits())
        if began:
            self.forbid_in_demo("Calling a model")
        run = replace(self.runs.claim(run_id), attempt_began=began)
        try:
            if run.batched and not limits.batch:  # its estimate was at half price
                run = self._expecting_rest(run, retry=False)
            if began:
                run = replace(run, limits=limits)
                session: Session = self.batching.session(run, keys)
            else:
                session = self.session(limits, keys, run_id, asks_again=run.retrying)
            job, pinned = self._job_of(run, session)
            run = pinned.begin(job, run)
            pool = None
            if not (reason := why_no_workers(run)):
                pool = RunPool(self.db, self.runs, run, job, pinned.context, limits)
            elif limits.scheduler or (limits.workers or 1) > 1:
                run = replace(run, warnings=(*run.warnings, reason))
            execution = Execution(
                self.runs, self.calls, run, job, session, limits.concurrency, pool
            )
            if began:
                return self.batching.finish(execution, on_progress)
            return execution.finish(on_progress)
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
        """Make the next resume of a model's run a retry. Its results stay until replaced."""
        self.forbid_in_demo("Calling a model")
        run = self.runs.get(run_id, summary=False)
        run.require_no_batches()
        if run.paid:
            self._job_of(run, None)  # one that cannot be continued is left as it is
            run = self._expecting_rest(run, retry=True)
            self.runs.claim(run_id)
            self.runs.save(
                replace(run, status="stopped", progress=0.0, retrying=True, attempt_began=0.0)
            )

    def resume_in_background(
        self, run_id: str, *, limits: Limits | None = None, keys: Keys | None = None
    ) -> None:
        run = self.runs.get(run_id, summary=False)
        if run.status != "finished":
            is_batched(run, limits.batch if limits else None)
            self._check_demo(self._job_of(run, None)[0])
            held = {} if self.demo else dict(keys or {})
            spawn(self.runs, Orders(self.home, self.demo, run_id, limits or Limits(), held))

    def cancel(
        self, run_id: str, *, abandon: bool = False, keys: Keys | None = None, wait: bool = True
    ) -> Run:
        """Ask a run to stop, and have the provider cancel its batches. Their replies are kept.

        If no process attends to the batches, this one does or, without `wait`, a background one.
        `abandon` gives up calls in flight and batches unread, though they may be billed.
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
            orders = Orders(self.home, self.demo, run_id, Limits(), dict(keys or {}), cancel=True)
            spawn(self.runs, orders)
        return self.runs.get(run_id)

    def dataset_of(self, run: Run) -> Dataset | None:
        """The data as the run saw it, whatever has been renamed, described or imported since."""
        if not run.dataset:
            return None
        current = self.datasets.by_fingerprint(run.dataset)
        if current.description == run.description:
            return current
        return Dataset.open(current.folder, name=current.name, description=run.description)

    def _create(self, spec: RunSpec, dataset: Dataset | str | None, limits: Limits | None) -> Run:
        data = self._dataset(dataset)
        if limits and limits.send_reviews:
            spec = spec.sending_reviews(lambda engine: True)
        require_consent_for_cluster(data, limits)
        spec, context = spec.on(data), self.context(data)
        job = make_job(spec, context)
        self._check_demo(job)
        if limits and limits.batch:
            require_batch_api(engine.name for engine in job.engines)
        total = len(job.units({}))
        for engine in job.engines:
            self.engines.remember(engine)
        run = self.runs.create(
            kind=spec.kind,
            title=job.title,
            spec=spec.model_dump(mode="json"),
            command=spec.command(data),
            engines=tuple(dict.fromkeys(engine.name for engine in job.engines)),
            dataset=data.fingerprint if data else "",
            dataset_name=data.name if data else "",
            description=data.description if data else "",
            total=total,
            limits=limits if any(engine.paid for engine in job.engines) else None,
        )
        pin(self.db, run, job, context)
        return run

    def _expecting_rest(self, run: Run, *, retry: bool) -> Run:
        """The run with the top of its estimate made anew, for work that the last did not cover."""
        rest = self.estimate_rest(run.id, retry=retry, batch=None if retry else False)
        return replace(run, usage=run.usage | self.calls.spent(run.id)).expecting(rest)

    def _store_stop(self, run_id: str, message: str) -> None:
        """On a full disk this keeps trying, or the run would seem alive as long as its process."""
        try:
            run = self.runs.get(run_id, summary=False)
            usage = run.usage | self.calls.spent(run_id)
            self.runs.save(replace(run, status="stopped", message=message, usage=usage))
        except StorageError:
            later = threading.Timer(_FULL_DISK_SECONDS, self._store_stop, (run_id, message))
            later.daemon = True
            later.start()

    def _recover_calls(self) -> None:
        with suppress(StorageError):  # the disk is still full, and they stay where they are
            self.calls.recover()

    def _job_of(self, run: Run, session: Session | None) -> tuple[Job, PinnedRun]:
        _refuse_imported(run)
        pinned = PinnedRun(self.db, self.runs, run, self.context(self.dataset_of(run), session))
        job = make_job(load_spec(run.kind, run.spec), pinned.context)
        pinned.check(job)
        return job, pinned

    def _check_demo(self, job: Job) -> None:
        if any(engine.paid for engine in job.engines):
            self.forbid_in_demo("Calling a model")

    def _dataset(self, dataset: Dataset | str | None) -> Dataset | None:
        return self.datasets.open(dataset) if isinstance(dataset, str) else dataset
