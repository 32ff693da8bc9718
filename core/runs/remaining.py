"""Estimating what an unfinished run has still to pay for."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..domain import LimitReached, TraitscopeError
from ..llm import CostEstimate, estimate
from ..llm.dry_run import DryRunSession, without_cached
from .job import Job, Summary, Unit

# Units are begun in order, so after this many in a row with no cached call, no later one has any.
_UNTOUCHED = 16


def estimate_remaining(
    job: Job[Unit, Summary], done: Mapping[str, Unit], dry_run: DryRunSession, prices: Path
) -> CostEstimate:
    """Estimate a job's remaining work, less the calls that its unfinished units have cached.

    Those are found by trying each such unit, so the job must have been made with `dry_run` as its
    session.
    """
    finished = dict(done)
    untouched = 0
    stored: dict[str, tuple[str, str]] = {}
    for unit in (unit for unit in job.units(done) if unit not in done):
        dry_run.found = {}
        try:
            finished[unit] = job.work(unit)
        except LimitReached:
            stored |= dry_run.found
            untouched = 0 if dry_run.found else untouched + 1
        except TraitscopeError:
            continue  # it will fail in the run too, which says why
        if untouched == _UNTOUCHED and not dry_run.asks_again:
            break
    loads = job.workloads(finished)
    whole = estimate(loads, prices)
    rest = estimate(without_cached(loads, list(stored.values())), prices)
    if stored and not rest.most_calls:
        # Corrective retries are in no workload, but a unit that stopped needs some call.
        return replace(whole, calls=0, cost_low=None if whole.cost_low is None else 0.0)
    return replace(rest, stored=whole.calls - rest.calls)
