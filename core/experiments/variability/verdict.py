"""The findings on rating variability as sentences."""

import math
from collections.abc import Sequence

from ...domain import method_name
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

    name = method_name(best.method)
    sentence = (
        f"With {name} on {best.engine}, a simulated user's ratings vary {best.mean:.2f} times as "
        "much as the real user's do"
    )
    sentence += "." if best.low is None else f" (95% interval {best.low:.2f} to {best.high:.2f})."
    if others:
        second = others[0]
        rival = method_name(second.method)
        rival += "" if second.engine == best.engine else f" on {second.engine}"
        doubt = "" if _apart(best, second) else f", though not clearly ahead of {rival}"
        sentence += f" That is the closest of {len(ratios)} agents{doubt}."
    if (r := value("within_correlation", best)) is not None:
        sentence += f" They follow the real ups and downs at {r:.2f}, where 1 is perfectly."
    own, real = value("icc", best), value("icc", rows[0])
    if own is None or real is None:
        return sentence
    return (
        f"{sentence} Who is rating explains {own:.0%} of the variation, against {real:.0%} in life."
    )


def lag_note(summary: VariabilitySummary) -> str:
    return (
        f"Lag-1 dependence is measured across distinct days only: {summary.lag_users:,} of "
        f"{summary.users:,} users rated these items on three or more days, and so qualify."
    )


def _apart(a: VariabilityScore, b: VariabilityScore) -> bool:
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return False
    return a.low > b.high or b.low > a.high
