"""Progress, spending and empty results in words, the same on the command line and in the pages."""

from ..domain import Json
from .storage.runs import Run

EMPTY_PROFILE = (
    "The profile is empty: nothing stands out in this history. That is usual for a very short one, "
    "and for items with no titles or categories, which a table of items would add."
)


def usage_text(usage: Json) -> str:
    cached = f" and {usage['cached']:,} from the cache" if usage["cached"] else ""
    return f"{usage['calls']:,} calls{cached}, {cost_text(usage['cost'])}"


def cost_text(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


def duration_text(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def progress_text(run: Run) -> str:
    parts = [f"{run.progress:.0%}", f"{run.done:,} of {run.total:,} done"]
    if run.seconds_left is not None:
        parts.append(f"about {duration_text(run.seconds_left)} left")
    if run.usage["calls"] or run.usage["cached"]:
        parts.append(usage_text(run.usage))
    if run.failures:
        parts.append(f"{len(run.failures)} failed")
    return " · ".join(parts)
