"""A run's progress and spending in words, the same on the command line and in the pages."""

from .run import Run


def usage_text(run: Run) -> str:
    """Empty for a run that asked no model."""
    usage = run.usage
    if not (usage["calls"] or usage["cached"]):
        return ""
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
    if usage := usage_text(run):
        parts.append(usage)
    if run.failures:
        parts.append(f"{len(run.failures)} failed")
    return " · ".join(parts)
