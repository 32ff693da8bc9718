"""Executing one attempt at a stored run: its units, its progress and its requests to stop."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from statistics import median
from typing import Any

from ..domain import (
    Cancelled,
    LimitReached,
    RunStopped,
    StorageError,
)
from ..domain.errors import NothingUsable
from ..domain.lazy import LazyMapping
from ..llm import ModelSession, Unusable, Usage, by_reason
from ..runs.executor import read_units, try_unit
from ..runs.job import Job
from ..runs.pins import strings_under
from ..runs.run import Run
from .batches.session import BatchSession
from .pool.owner import RunPool, UnitOutcome
from .storage.calls import StoredCalls
from .storage.runs import StoredRuns

OnProgress = Callable[[Run], None]

_BEAT_SECONDS = 0.5
_MOST_FAILURES = 8  # if the first so many units all fail, the fault is the run's and not a user's
_TIMED_UNITS = 5  # the median time of the last so many predicts how long the rest would take
_MOST_SHARE_BY_CALLS = 0.98  # calls are only estimated, so they never show a run as complete
_PAST_A_CAP = (
    "To go on, resume it with a higher --max-cost or --max-calls, which count all that the run "
    "has spent, or with --no-cap."
)


class Execution:
    """One attempt at a run that this process has claimed. Each unit is stored as it ends.

    A heartbeat thread stores the progress and looks for requests to stop. A first request waits for
    the calls in flight, which are already paid for; a second abandons them. A run that is
    `retrying` does all its units again, from cached calls where it can.
    """

    def __init__(
        self,
        runs: StoredRuns,
        calls: StoredCalls,
        run: Run,
        job: Job,
        session: ModelSession,
        concurrency: int,
        pool: RunPool | None = None,
    ) -> None:
        self._runs = runs
        self._calls = calls
        self._run = run
        self._job = job
        self._session = session
        self._concurrency = concurrency
        self._pool = pool
        stored = set(runs.lazy_units(run.id))
        self._done = set() if run.retrying else stored
        # A retry's earlier results stay in the summary until they are replaced.
        self._being_replaced = stored if run.retrying and run.summary else set()
        self._done_earlier = len(self._done)
        self._total = run.total
        self._failures: dict[str, str] = {}
        self._failed_in_a_row = 0
        self._expected_calls = 0
        self._paid = any(engine.paid for engine in job.engines)
        self._cancelled = threading.Event()
        self._stop_requests = 0
        self._interrupts = 0
        self._started = time.monotonic()
        self._began = time.time()

    def finish(self, on_progress: OnProgress | None = None) -> Run:
        """Do the remaining units, and store the summary. A run that stops early can be resumed."""
        status = "finished"
        message = ""
        nothing_usable = False
        with self._heartbeat(on_progress):
            try:
                self._do_all_units()
            except (Cancelled, KeyboardInterrupt):
                status = "cancelled"
                message = "Cancelled. What had finished is kept."
            except LimitReached as error:
                status = "stopped"
                message = f"{error} {_PAST_A_CAP}"
            except RunStopped as error:
                status = "stopped"
                message = str(error)
                nothing_usable = isinstance(error, NothingUsable)
            if status == "finished" and self._failures:
                unit, reason = next(iter(self._failures.items()))
                status = "stopped"
                message = f"{len(self._failures)} of {self._total} failed ({unit}: {reason})"
            done = self._results(self._being_replaced | self._done)
            summary = {}
            # Scores of nothing but unusable answers would name a winner among failures.
            if done and (self._done_earlier or not nothing_usable):
                summary = self._job.summarise(done).to_json()
        run = replace(
            self._state(),
            status=status,
            message=message,
            seconds_left=None,
            summary=summary,
            progress=len(self._done) / max(self._total, 1),
            unusable=self._unusable(complete=nothing_usable or status == "finished"),
            retrying=nothing_usable or (self._run.retrying and status != "finished"),
        )
        if nothing_usable:  # resuming asks for everything again, so it needs a new estimate
            run = replace(run, most_tokens=None)
        self._runs.save(run)
        return run

    def _results(self, units: Iterable[str]) -> Mapping[str, Any]:
        """Look up stored results lazily, since a large run's would not fit in memory."""
        stored = read_units(self._job, self._runs.lazy_units(self._run.id))
        return LazyMapping(sorted(units), stored.__getitem__)

    def _set_budget(self) -> None:
        """Estimate the calls to come, and tell the session what the run may still spend."""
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
        self._session.carry_over(Usage(**spent), self._calls.highest_cost(run.id))
        self._session.allow(run.allowance)

    def _do_all_units(self) -> None:
        if self._paid:
            self._set_budget()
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
                batches.round(self._do_unit, pending)
            elif self._paid:
                self._in_threads(pending)
            else:
                self._in_sequence(pending)

    def _require_something_usable(self) -> None:
        """Raise `NothingUsable` if a first attempt has ended with only unusable answers."""
        answers = self._session.answers
        if self._done_earlier or not answers.unusable():
            return
        units = self._results(self._done).values()
        has_profiles = any(any(strings_under(unit.to_json(), "profiles")) for unit in units)
        if why := answers.hopeless(at_end=True, has_profiles=has_profiles):
            raise NothingUsable(why)

    def _in_sequence(self, units: Sequence[str]) -> None:
        """Do free units here, until their pace shows that worker processes would be faster."""
        times: deque[float] = deque(maxlen=_TIMED_UNITS)
        for position, unit in enumerate(units):
            left = len(units) - position
            seconds = median(times) * left if len(times) == _TIMED_UNITS else 0.0
            if self._pool and self._pool.is_wanted(left, seconds):
                outcomes = self._pool.work(units[position:], seconds, self._cancelled.is_set)
                with closing(outcomes):
                    for outcome in outcomes:
                        self._record(outcome)
                return
            began = time.thread_time()
            self._do_unit(unit)
            times.append(time.thread_time() - began)

    def _in_threads(self, units: Sequence[str]) -> None:
        """Do paid units concurrently, since they mostly wait for the model."""
        futures: list[Future[None]] = []
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                futures.extend(pool.submit(self._do_unit, unit) for unit in units)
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
        """Wait for the units that have begun. Each further Ctrl-C counts as a request to stop."""
        while True:
            try:
                self._act_on_stop_requests()
                wait(begun)
                return
            except KeyboardInterrupt:
                self._interrupts += 1

    def _act_on_stop_requests(self) -> None:
        """Act on the requests to stop, whether stored with the run or typed as Ctrl-C."""
        requests = self._stop_requests + self._interrupts
        if not requests:
            return
        self._cancelled.set()
        if requests == 1:
            self._session.cancel()
        else:
            self._session.abandon()

    def _do_unit(self, unit: str) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        result = try_unit(self._job, unit)
        if isinstance(result, str):
            self._record(UnitOutcome(unit, result))
        else:
            self._runs.keep_unit(self._run.id, unit, result.to_json())
            self._record(UnitOutcome(unit))

    def _record(self, outcome: UnitOutcome) -> None:
        if outcome.failure is None:
            self._done.add(outcome.unit)
            self._failed_in_a_row = 0
            return
        self._failures[outcome.unit] = outcome.failure
        self._failed_in_a_row += 1
        if self._failed_in_a_row >= _MOST_FAILURES and len(self._done) == self._done_earlier:
            raise RunStopped(
                f"The first {_MOST_FAILURES} units all failed. The last: {outcome.failure}"
            )

    def _state(self) -> Run:
        """Return the run's record with its progress and spending as they are now."""
        elapsed = time.monotonic() - self._started
        usage = self._session.usage()
        left = max(self._total - self._done_earlier, 1)
        done = len(self._done)
        share = (done - self._done_earlier) / left
        totals = self._calls.spent(self._run.id)
        batched = self._session.limits.batch
        if batched and self._run.most_calls:
            share = max(share, min(_MOST_SHARE_BY_CALLS, totals["calls"] / self._run.most_calls))
        elif self._expected_calls:
            # Users in flight all end at about the same time, so calls show progress better.
            by_calls = self._session.calls_used / self._expected_calls
            share = max(share, min(_MOST_SHARE_BY_CALLS, by_calls))
        cached = 0 if self._run.retrying else usage.cached  # a retry replays what was counted
        if abandoned := self._run.usage.get("abandoned", 0) + usage.abandoned:
            totals["abandoned"] = abandoned
        return replace(
            self._run,
            done=done,
            total=self._total,
            progress=min(1.0, (self._done_earlier + share * left) / max(self._total, 1)),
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
        """Count the run's unusable answers. A retry starts a new count once it is `complete`."""
        run = self._run
        answers = self._session.answers
        if run.retrying:
            return by_reason(answers.unusable()) if complete else run.unusable
        # Answers that an earlier attempt paid for are replayed, and were counted then.
        new = answers.unusable((run.created, self._began), run.counted)
        return by_reason([*run.unusable, *new])

    @contextmanager
    def _heartbeat(self, on_progress: OnProgress | None) -> Iterator[None]:
        """While the block runs, keep storing progress and looking for requests to stop."""
        over = threading.Event()

        def beat() -> None:
            while not over.is_set():
                try:
                    state = self._state()
                    self._stop_requests = self._runs.save(state)
                    self._act_on_stop_requests()
                    if on_progress:
                        on_progress(state)
                except StorageError:
                    pass  # storing the next unit or call will fail too, and report it
                over.wait(_BEAT_SECONDS)

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
