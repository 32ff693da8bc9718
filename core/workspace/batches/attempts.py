"""Keeping the record of a run that uses batches.

Such a run's attempt lasts until its batches are collected, which may take several processes.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ...domain import TraitscopeError, engine_kind
from ...domain.engines import ENGINES
from ...llm import CostEstimate, Limits
from ...runs.run import Run
from ..execution import Execution, OnProgress
from ..storage.batches import StoredBatches
from ..storage.calls import StoredCalls
from ..storage.database import Store
from ..storage.runs import INTERRUPTED, StoredRuns
from .session import BatchSession

_LEAVING_SECONDS = 5  # for a run's process to notice that it is to leave


def require_batch_api(engines: Iterable[str]) -> None:
    """Raise unless every paid engine has a batch API. Free engines may be mixed in.

    If no engine is paid, there is nothing to batch, and that is an error too.
    """
    kinds = {name: kind for name in engines if (kind := engine_kind(name))}
    paid = [name for name, kind in kinds.items() if kind.paid]
    lacking = [name for name in paid or kinds if not kinds[name].batches]
    if lacking:
        able = " or ".join(f"{name}:MODEL" for name, kind in ENGINES.items() if kind.batches)
        raise TraitscopeError(
            f"The engine '{lacking[0]}' has no batch API. Leave out --batch, or use {able}."
        )


def is_batched(run: Run, batch: bool | None) -> bool:
    """Say whether a run's next attempt uses batches: as `batch` asks, or else as its last did.

    Raises if it would, and one of its engines can't.
    """
    batched = run.batched if batch is None else batch
    if batched:
        require_batch_api(run.engines)
    return batched


def next_attempt(run: Run, limits: Limits) -> tuple[Limits, float]:
    """Return the limits of a run's next attempt, and the time when that attempt began.

    The time is 0 if no batch is involved. A run that was waiting for batches continues its attempt,
    and keeps its time.
    """
    batched = is_batched(run, limits.batch)
    limits = replace(limits.after(run.limits), batch=batched or None)
    if run.attempt_began:
        return limits, run.attempt_began
    if batched or run.waiting:
        return limits, time.time()
    return limits, 0.0


def for_next_attempt(expected: CostEstimate, run: Run, batch: bool | None) -> CostEstimate:
    """Adjust the estimate of a run's remaining work to the prices of its next attempt."""
    if run.waiting:
        submitted = f"It includes the {run.waiting.calls:,} submitted, which are not sent again."
        expected = replace(expected, notes=(submitted, *expected.notes))
    return expected.in_batches() if is_batched(run, batch) else expected


class Batching:
    """A workspace's operations on runs with batches: executing, cancelling and abandoning."""

    def __init__(self, db: Store, runs: StoredRuns, prices: Path) -> None:
        self._db = db
        self._runs = runs
        self._prices = prices

    def session(self, run: Run, keys: Mapping[str, str] | None) -> BatchSession:
        """Open a batch session for the run, under its stored limits."""
        return BatchSession(
            StoredCalls(self._db, run.id),
            StoredBatches(self._db, run.id, self._runs.is_attended),
            run.limits or Limits(),
            keys,
            self._prices,
            since=run.attempt_began,
            asks_again=run.retrying,
        )

    def finish(self, execution: Execution, on_progress: OnProgress | None) -> Run:
        """Do a run's remaining work, reporting it as waiting while the provider has a batch."""

        def report(run: Run) -> None:
            if on_progress:
                on_progress(self._runs.with_batches(run))

        return self._leave(execution.finish(report))

    def cancel(self, run_id: str, keys: Mapping[str, str] | None) -> None:
        """Cancel the batches of a run that has no process, and wait for their last replies."""
        run = self._runs.claim(run_id)
        run = replace(run, status="cancelled", message="Cancelled. What had finished is kept.")
        try:
            self.session(run, keys).cancel_batches()
        except TraitscopeError as error:
            run = replace(run, status="stopped", message=str(error))
            raise
        finally:
            self._leave_with_totals(run)

    def abandon(self, run_id: str, keys: Mapping[str, str] | None) -> None:
        """Forget a run's batches, whatever the provider says or can't say."""
        deadline = time.monotonic() + _LEAVING_SECONDS
        while self._runs.is_attended(run_id) and time.monotonic() < deadline:
            time.sleep(0.1)
        run = self._runs.get(run_id, summary=False)
        lost = run.usage.get("abandoned", 0) + self.session(run, keys).abandon_batches()
        message = "Cancelled, and its batches were abandoned."
        usage = dict(run.usage)
        if lost:
            usage["abandoned"] = lost
        self._leave_with_totals(replace(run, status="cancelled", message=message, usage=usage))

    def _leave_with_totals(self, run: Run) -> None:
        self._leave(replace(run, usage=run.usage | StoredCalls(self._db).spent(run.id)))

    def _leave(self, run: Run) -> Run:
        """Store a run that this process is done with. Its attempt ends if no batch is left."""
        if not self._runs.with_batches(run).waiting:
            run = replace(run, attempt_began=0.0)
        elif run.status == "cancelled":  # Ctrl-C, or a second cancel
            run = replace(run, status="interrupted", message=INTERRUPTED)
        self._runs.save(replace(run, summary={}))
        return self._runs.with_batches(run)
