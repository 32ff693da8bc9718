"""The findings on rating variability as sentences."""

import math
from collections.abc import Sequence

from .results import VariabilityScore, VariabilitySummary


def verdict(rows: Sequence[VariabilityScore]) -> str:
    """Which agent's within-user spread is nearest the real one. The real users' rows come first."""
    ratios = [row for row in rows if row.metric == "within_sd_ratio" and row.mean is not None]
    ratios = [row for row in ratios if not row.is_reference] or ratios
    if not ratios:
        return "No user has two usable ratings that differ, so variability cannot be compared."
    best, *others = sorted(ratios, key=lambda row: abs(math.log(row.mean or 1e-9)))

    def value(metric: str, of: VariabilityScore) -> float | None:
        same = (row for row in rows if (row.engine, row.method) == (of.engine, of.method))
        return next(row.mean for row in same if row.metric == metric)

    name = f"{best.method} on {best.engine}"
    who = f"With {name},"
    if others:
        second = others[0]
        lead = "" if _apart(best, second) else f", though not clearly ahead of {second.method}"
        who = f"Of {len(ratios)} agents, {name} comes closest{lead}: its"
    bounds = "" if best.low is None else f" (95% interval {best.low:.2f} to {best.high:.2f})"
    sentence = (
        f"{who} ratings vary {best.mean:.2f} times as much within a user as real ones{bounds}"
    )
    if (r := value("within_correlation", best)) is not None:
        sentence += f", and follow the real ups and downs at r = {r:.2f}"
    own, real = value("icc", best), value("icc", rows[0])
    if own is None or real is None:
        return f"{sentence}."
    return f"{sentence}. Its ICC is {own:.2f}, against {real:.2f} for the real users."


def lag_note(summary: VariabilitySummary) -> str:
    return (
        f"Lag-1 dependence is measured across distinct days only: {summary.lag_users:,} of "
        f"{summary.users:,} users rated these items on three or more days, and so qualify."
    )


def _apart(a: VariabilityScore, b: VariabilityScore) -> bool:
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return False
    return a.low > b.high or b.low > a.high
