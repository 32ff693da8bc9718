"""Working through a job's units, storing each as it ends."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from ..domain import (
    Cancelled,
    Json,
    LimitReached,
    RunStopped,
    StorageError,
    TraitscopeError,
)
from ..llm import Session
from .job import Job, Summary, Unit
from .run import Run

OnProgress = Callable[[Run], None]

_BEAT_SECONDS = 0.5
_HOPELESS = 8  # this many failures in a row are a fault of the run, not of its users
_log = logging.getLogger(__name__)


class RunStore(Protocol):
    """Where an execution keeps its run and the finished units."""

    def units(self, run_id: str) -> Mapping[str, Json]: ...

    def keep_unit(self, run_id: str, unit: str, body: Json) -> None: ...

    def save(self, run: Run) -> bool:
        """Store the run's state, and say whether it has been asked to stop."""


class CallTotals(Protocol):
    def spent(self, run: str) -> Json:
        """The calls, tokens and cost of all the run's attempts."""


def run_in_memory(job: Job[Unit, Summary]) -> tuple[dict[str, Unit], Summary]:
    """Do a free job on the spot and store nothing, as for a preview. Gives units and summary."""
    done: dict[str, Unit] = {}
    while pending := [unit for unit in job.units(done) if unit not in done]:
        done |= {unit: job.work(unit) for unit in pending}
    return done, job.summarise(done)


def read_units(job: Job[Unit, Summary], stored: Mapping[str, Json]) -> dict[str, Unit]:
    return {name: job.unit_model.model_validate(body) for name, body in stored.items()}


class Execution:
    """One attempt at a run that this process has claimed."""

    def __init__(
        self,
        runs: RunStore,
        calls: CallTotals,
        run: Run,
        job: Job,
        session: Session,
        workers: int,
    ) -> None:
        self._runs, self._calls, self._run = runs, calls, run
        self._job, self._session, self._workers = job, session, workers
        self._done = read_units(job, runs.units(run.id))
        self._inherited = len(self._done)
        self._total = run.total
        self._failures: dict[str, str] = {}
        self._failed_in_a_row = 0
        self._expected_calls = 0
        self._paid = any(engine.paid for engine in job.engines)
        self._cancelled = threading.Event()
        self._started = time.monotonic()

    def finish(self, on_progress: OnProgress | None = None) -> Run:
        """Do what is left. A stop of any kind leaves a stored, resumable run."""
        status, message = "finished", ""
        with self._heartbeat(on_progress):
            try:
                self._work_through()
            except (Cancelled, KeyboardInterrupt):
                status, message = "cancelled", "Cancelled. What had finished is kept."
            except RunStopped as error:
                status, message = "stopped", str(error)
            if status == "finished" and self._failures:
                unit, reason = next(iter(self._failures.items()))
                status = "stopped"
                message = f"{len(self._failures)} of {self._total} failed ({unit}: {reason})"
            done = dict(sorted(self._done.items()))
            summary = self._job.summarise(done).to_json() if done else {}
        run = replace(self._state(), status=status, message=message, seconds_left=None)
        run = replace(run, summary=summary, progress=len(self._done) / max(self._total, 1))
        self._runs.save(run)
        return run

    def _work_through(self) -> None:
        if self._paid:
            loads = self._job.workloads(self._done)
            # The middle of the estimate's range: its low end would understate the time left.
            self._expected_calls = sum(n.calls + max(n.calls, n.most) for n in loads) // 2
        while True:
            units = self._job.units(self._done)
            self._total = len(units)
            pending = [u for u in units if u not in self._done and u not in self._failures]
            if not pending:
                return
            if self._paid:
                self._side_by_side(pending)
            else:
                for unit in pending:
                    self._do(unit)

    def _side_by_side(self, units: Sequence[str]) -> None:
        with ThreadPoolExecutor(self._workers) as pool:
            try:
                for future in as_completed([pool.submit(self._do, unit) for unit in units]):
                    future.result()
            except BaseException as error:
                # At a cap, units may still finish from calls that are in flight or stored.
                if not isinstance(error, LimitReached):
                    self._session.cancel()
                pool.shutdown(cancel_futures=True)
                raise

    def _do(self, unit: str) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        try:
            body = self._job.work(unit)
        except RunStopped:
            raise
        except TraitscopeError as error:
            self._fail(unit, str(error))
        except Exception as error:
            _log.exception("Unit %s failed", unit)
            self._fail(unit, f"{type(error).__name__}: {error}")
        else:
            self._runs.keep_unit(self._run.id, unit, body.to_json())
            self._done[unit] = body
            self._failed_in_a_row = 0

    def _fail(self, unit: str, reason: str) -> None:
        self._failures[unit] = reason
        self._failed_in_a_row += 1
        if self._failed_in_a_row >= _HOPELESS and len(self._done) == self._inherited:
            raise RunStopped(f"The first {_HOPELESS} units all failed. The last: {reason}")

    def _state(self) -> Run:
        elapsed, usage = time.monotonic() - self._started, self._session.usage()
        left = max(self._total - self._inherited, 1)
        share = (len(self._done) - self._inherited) / left
        if self._expected_calls:
            # Users in flight all end at about the same time, so calls show progress better.
            share = max(share, min(0.98, (usage.calls + usage.cached) / self._expected_calls))
        totals = self._calls.spent(self._run.id)
        return replace(
            self._run,
            done=len(self._done),
            total=self._total,
            progress=min(1.0, (self._inherited + share * left) / max(self._total, 1)),
            seconds=self._run.seconds + elapsed,
            seconds_left=elapsed * (1 - share) / share if share else None,
            message="",
            failures=dict(self._failures),
            usage=totals | {"cached": self._run.usage["cached"] + usage.cached},
        )

    @contextmanager
    def _heartbeat(self, on_progress: OnProgress | None) -> Iterator[None]:
        over = threading.Event()

        def beat() -> None:
            while not over.is_set():
                try:
                    state = self._state()
                    if self._runs.save(state):
                        self._cancelled.set()
                        self._session.cancel()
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
