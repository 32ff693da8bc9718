"""Working through a job's units, storing each as it ends."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from statistics import median
from typing import Any, Protocol

from ..domain import (
    Cancelled,
    Json,
    LimitReached,
    RunStopped,
    StorageError,
    TraitscopeError,
)
from ..domain.errors import NothingUsable
from ..domain.lazy import LazyMapping
from ..llm import Session, Unusable, Usage, by_reason
from ..llm.batches.session import BatchSession
from .job import Job, Summary, Unit
from .pins import named
from .pool import Ended, Pool
from .run import Run

OnProgress = Callable[[Run], None]

_BEAT_SECONDS = 0.5
_HOPELESS = 8  # this many failures in a row are a fault of the run, not of its users
_TIMED = 5  # units, whose median says how long the rest would take
_PAST_A_CAP = (
    "To go on, resume it with a higher --max-cost or --max-calls, which count all that the run "
    "has spent, or with --no-cap."
)
_log = logging.getLogger(__name__)


class RunStore(Protocol):
    """Where an execution keeps its run and the finished units."""

    def lazy_units(self, run_id: str) -> Mapping[str, Json]: ...

    def keep_unit(self, run_id: str, unit: str, body: Json) -> None: ...

    def save(self, run: Run) -> int:
        """Store the run's state, and say how often it has been asked to stop."""


class CallTotals(Protocol):
    def spent(self, run: str) -> Json:
        """The calls, tokens and cost of all the run's attempts."""


def run_in_memory(job: Job[Unit, Summary]) -> tuple[dict[str, Unit], Summary]:
    """Do a free job on the spot and store nothing, as for a preview. Gives units and summary."""
    done: dict[str, Unit] = {}
    while pending := [unit for unit in job.units(done) if unit not in done]:
        done |= {unit: job.work(unit) for unit in pending}
    return done, job.summarise(done)


def read_units(job: Job[Unit, Summary], stored: Mapping[str, Json]) -> Mapping[str, Unit]:
    return LazyMapping(stored, lambda name: job.unit_model.model_validate(stored[name]))


def attempt(job: Job[Unit, Summary], unit: str) -> Unit | str:
    """The unit's result, or why it failed. Only what must stop the whole run is raised."""
    try:
        return job.work(unit)
    except RunStopped:
        raise
    except TraitscopeError as error:
        return str(error)
    except Exception as error:
        _log.exception("Unit %s failed", unit)
        return f"{type(error).__name__}: {error}"


class Execution:
    """One attempt at a run that this process has claimed.

    A first request to stop waits for the calls in flight, which are paid for; a second abandons
    them. A run that is `retrying` does all its units again, from stored calls where it can.
    """

    def __init__(
        self,
        runs: RunStore,
        calls: CallTotals,
        run: Run,
        job: Job,
        session: Session,
        concurrency: int,
        pool: Pool | None = None,
    ) -> None:
        self._runs, self._calls, self._run = runs, calls, run
        self._job, self._session, self._concurrency, self._pool = job, session, concurrency, pool
        stored = set(runs.lazy_units(run.id))
        self._done = set() if run.retrying else stored
        self._replaced = stored if run.retrying and run.summary else set()
        self._inherited = len(self._done)
        self._total = run.total
        self._failures: dict[str, str] = {}
        self._failed_in_a_row = 0
        self._expected_calls = 0
        self._paid = any(engine.paid for engine in job.engines)
        self._cancelled = threading.Event()
        self._asked_to_stop = self._interrupts = 0
        self._started, self._began = time.monotonic(), time.time()

    def finish(self, on_progress: OnProgress | None = None) -> Run:
        """Do what is left. A stop of any kind leaves a stored, resumable run."""
        status, message, hopeless = "finished", "", False
        with self._heartbeat(on_progress):
            try:
                self._work_through()
            except (Cancelled, KeyboardInterrupt):
                status, message = "cancelled", "Cancelled. What had finished is kept."
            except LimitReached as error:
                status, message = "stopped", f"{error} {_PAST_A_CAP}"
            except RunStopped as error:
                status, message = "stopped", str(error)
                hopeless = isinstance(error, NothingUsable)
            if status == "finished" and self._failures:
                unit, reason = next(iter(self._failures.items()))
                status = "stopped"
                message = f"{len(self._failures)} of {self._total} failed ({unit}: {reason})"
            done = self._results(self._replaced | self._done)
            # Scores of nothing but unusable answers would name a winner among failures.
            scored = done and not (hopeless and not self._inherited)
            summary = self._job.summarise(done).to_json() if scored else {}
        complete = hopeless or status == "finished"
        run = replace(
            self._state(),
            status=status,
            message=message,
            seconds_left=None,
            summary=summary,
            progress=len(self._done) / max(self._total, 1),
            unusable=self._unusable(complete),
            retrying=hopeless or (self._run.retrying and status != "finished"),
        )
        if hopeless:  # resuming asks for everything again, and is estimated anew like any retry
            run = replace(run, most_tokens=None)
        self._runs.save(run)
        return run

    def _results(self, units: Iterable[str]) -> Mapping[str, Any]:
        """Read back when they are asked for: a large run's results would not fit in memory."""
        stored = read_units(self._job, self._runs.lazy_units(self._run.id))
        return LazyMapping(sorted(units), stored.__getitem__)

    def _expect(self) -> None:
        """Note how many calls are to come, and tell the session what the run may still spend."""
        expected = self._session.estimate(self._job.workloads(self._results(self._done)))
        # The middle of the estimate's range: its low end would understate the time left.
        self._expected_calls = (expected.calls + expected.most_calls) // 2
        spent = self._calls.spent(self._run.id)
        run = replace(self._run, usage=self._run.usage | spent)
        if run.allowance is None:
            run = run.expecting(expected)
        if expected.batch and not run.rounds:
            run = replace(run, rounds=expected.rounds)
        assert run.allowance
        self._run = run
        self._session.carry_over(Usage(**spent))
        self._session.allow(run.allowance)

    def _work_through(self) -> None:
        if self._paid:
            self._expect()
        batches = self._session if isinstance(self._session, BatchSession) else None
        if batches:
            batches.collect()
        while True:
            units = self._job.units(self._results(self._done))
            self._total = len(units)
            pending = [u for u in units if u not in self._done and u not in self._failures]
            if not pending:
                self._require_something_usable()
                return
            if batches and batches.limits.batch:
                batches.round(self._do, pending)
            elif self._paid:
                self._side_by_side(pending)
            else:
                self._one_by_one(pending)

    def _require_something_usable(self) -> None:
        answers = self._session.answers
        if self._inherited or not answers.unusable():
            return
        profiles = (any(named(u.to_json(), "profiles")) for u in self._results(self._done).values())
        if why := answers.hopeless(at_end=True, has_profiles=any(profiles)):
            raise NothingUsable(why)

    def _one_by_one(self, units: Sequence[str]) -> None:
        """Here, until the units' pace shows that the rest are worth handing to the pool."""
        times: deque[float] = deque(maxlen=_TIMED)
        for at, unit in enumerate(units):
            seconds = median(times) * (len(units) - at) if len(times) == _TIMED else 0.0
            if self._pool and self._pool.is_wanted(len(units) - at, seconds):
                with closing(self._pool.work(units[at:], seconds, self._cancelled.is_set)) as ended:
                    for one in ended:
                        self._note(one)
                return
            began = time.thread_time()
            self._do(unit)
            times.append(time.thread_time() - began)

    def _side_by_side(self, units: Sequence[str]) -> None:
        futures: list[Future[None]] = []
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                futures.extend(pool.submit(self._do, unit) for unit in units)
                for future in as_completed(futures):
                    future.result()
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    self._interrupts += 1
                # At a cap, units may still finish from calls that are in flight or stored.
                if not isinstance(error, LimitReached):
                    self._session.cancel()
                self._wait_for([future for future in futures if not future.cancel()])
                raise

    def _wait_for(self, begun: Sequence[Future[None]]) -> None:
        while True:
            try:
                self._obey()
                wait(begun)
                return
            except KeyboardInterrupt:
                self._interrupts += 1

    def _obey(self) -> None:
        """Act on the requests to stop, whether stored with the run or typed as Ctrl-C."""
        if requests := self._asked_to_stop + self._interrupts:
            self._cancelled.set()
            self._session.cancel() if requests == 1 else self._session.abandon()

    def _do(self, unit: str) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        if isinstance(result := attempt(self._job, unit), str):
            self._note(Ended(unit, result))
        else:
            self._runs.keep_unit(self._run.id, unit, result.to_json())
            self._note(Ended(unit))

    def _note(self, ended: Ended) -> None:
        if ended.failure is None:
            self._done.add(ended.unit)
            self._failed_in_a_row = 0
            return
        self._failures[ended.unit] = ended.failure
        self._failed_in_a_row += 1
        if self._failed_in_a_row >= _HOPELESS and len(self._done) == self._inherited:
            raise RunStopped(f"The first {_HOPELESS} units all failed. The last: {ended.failure}")

    def _state(self) -> Run:
        elapsed, usage = time.monotonic() - self._started, self._session.usage()
        left = max(self._total - self._inherited, 1)
        done = len(self._done)
        share = (done - self._inherited) / left
        totals, batched = self._calls.spent(self._run.id), self._session.limits.batch
        if batched and self._run.most_calls:
            share = max(share, min(0.98, totals["calls"] / self._run.most_calls))
        elif self._expected_calls:
            # Users in flight all end at about the same time, so calls show progress better.
            share = max(share, min(0.98, self._session.calls_used / self._expected_calls))
        cached = 0 if self._run.retrying else usage.cached  # a retry replays what was counted
        if abandoned := self._run.usage.get("abandoned", 0) + usage.abandoned:
            totals["abandoned"] = abandoned
        return replace(
            self._run,
            done=done,
            total=self._total,
            progress=min(1.0, (self._inherited + share * left) / max(self._total, 1)),
            seconds=self._run.seconds + elapsed,
            seconds_left=elapsed * (1 - share) / share if share and not batched else None,
            message="",
            failures=dict(self._failures),
            usage=totals | {"cached": self._run.usage["cached"] + cached},
            limits=self._session.limits if self._paid else None,
            finishing=self._session.finishing,
            unusable=self._unusable(complete=False),
            counted=tuple(sorted({*self._run.counted, *self._session.answers.batched()})),
            warnings=tuple(dict.fromkeys([*self._run.warnings, *self._session.notes()])),
        )

    def _unusable(self, complete: bool) -> tuple[Unusable, ...]:
        """The run's unusable answers. A retry counts afresh, once it has been through them all."""
        run, answers = self._run, self._session.answers
        if run.retrying:
            return by_reason(answers.unusable()) if complete else run.unusable
        # Answers that an earlier attempt paid for are replayed, and were counted then.
        new = answers.unusable((run.created, self._began), run.counted)
        return by_reason([*run.unusable, *new])

    @contextmanager
    def _heartbeat(self, on_progress: OnProgress | None) -> Iterator[None]:
        over = threading.Event()

        def beat() -> None:
            while not over.is_set():
                try:
                    state = self._state()
                    self._asked_to_stop = self._runs.save(state)
                    self._obey()
                    if on_progress:
                        on_progress(state)
                except StorageError:
                    pass  # the next unit or call to be stored meets it too, and reports it
                over.wait(_BEAT_SECONDS)

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
