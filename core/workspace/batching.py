"""Runs in batches: one attempt that spans many processes, and cancelling it when it has none."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ..domain import TraitscopeError, engine_kind
from ..domain.engines import ENGINES
from ..llm import CostEstimate, Limits
from ..llm.batches.session import BatchSession
from ..runs.executor import Execution, OnProgress
from ..runs.run import Run
from .storage.batches import StoredBatches
from .storage.calls import StoredCalls
from .storage.database import Store
from .storage.runs import INTERRUPTED, StoredRuns

_LEAVING_SECONDS = 5  # for a run's process to notice that it is to leave


def require_batch_api(engines: Iterable[str]) -> None:
    """Every paid engine must have one. A free engine may work beside them."""
    kinds = {name: kind for name in engines if (kind := engine_kind(name))}
    paid = [name for name, kind in kinds.items() if kind.paid]
    if lacking := [name for name in paid or kinds if not kinds[name].batches]:
        able = " or ".join(f"{name}:MODEL" for name, kind in ENGINES.items() if kind.batches)
        raise TraitscopeError(
            f"The engine '{lacking[0]}' has no batch API. Leave out --batch, or use {able}."
        )


def is_batched(run: Run, batch: bool | None) -> bool:
    """Whether the run's next attempt is: as asked, or else as its last was."""
    if batched := run.batched if batch is None else batch:
        require_batch_api(run.engines)
    return batched


def next_attempt(run: Run, limits: Limits) -> tuple[Limits, float]:
    """The limits to work under, and when the attempt began; 0 if no batch is involved.

    A wait for batches is no stop, so the attempt goes on.
    """
    batched = is_batched(run, limits.batch)
    limits = replace(limits.after(run.limits), batch=batched or None)
    if run.attempt_began:
        return limits, run.attempt_began
    return limits, time.time() if batched or run.waiting else 0.0


def as_carried_out(expected: CostEstimate, run: Run, batch: bool | None) -> CostEstimate:
    """The estimate of a run's rest, at the prices of its next attempt."""
    if run.waiting:
        submitted = f"It includes the {run.waiting.calls:,} submitted, which are not sent again."
        expected = replace(expected, notes=(submitted, *expected.notes))
    return expected.in_batches() if is_batched(run, batch) else expected


class Batching:
    """What a workspace does for its runs' batches."""

    def __init__(self, db: Store, runs: StoredRuns, prices: Path) -> None:
        self._db, self._runs, self._prices = db, runs, prices

    def session(self, run: Run, keys: Mapping[str, str] | None) -> BatchSession:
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
        """Do what a run has left, and report it as waiting while it does."""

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
        usage = run.usage | ({"abandoned": lost} if lost else {})
        self._leave_with_totals(replace(run, status="cancelled", message=message, usage=usage))

    def _leave_with_totals(self, run: Run) -> None:
        self._leave(replace(run, usage=run.usage | StoredCalls(self._db).spent(run.id)))

    def _leave(self, run: Run) -> Run:
        """Store a run that its process is leaving. Its attempt lasts while batches are out."""
        if not self._runs.with_batches(run).waiting:
            run = replace(run, attempt_began=0.0)
        elif run.status == "cancelled":  # Ctrl-C, or a second cancel
            run = replace(run, status="interrupted", message=INTERRUPTED)
        self._runs.save(replace(run, summary={}))
        return self._runs.with_batches(run)
