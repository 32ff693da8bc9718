"""What an unfinished run has still to pay for."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..domain import LimitReached, TraitscopeError
from ..llm import CostEstimate, estimate
from ..llm.dry_run import DryRunSession, without_cached
from .job import Job, Summary, Unit

_UNTOUCHED = 16  # units are begun in order, so after this many with nothing stored, none has any


def estimate_remaining(
    job: Job[Unit, Summary], done: Mapping[str, Unit], dry_run: DryRunSession, prices: Path
) -> CostEstimate:
    """The job's estimate, less the stored calls of its open units. It must use `dry_run`."""
    finished, untouched = dict(done), 0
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
    whole, rest = (
        estimate(loads, prices),
        estimate(without_cached(loads, [*stored.values()]), prices),
    )
    if stored and not rest.most_calls:
        # Corrective retries are in no workload, but a dry_run that stopped needs some call.
        return replace(whole, calls=0, cost_low=whole.cost_low and 0.0)
    return replace(rest, stored=whole.calls - rest.calls)
