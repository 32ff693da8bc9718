"""The findings on rating variability as sentences."""

import math
from collections.abc import Sequence

from ...domain import method_name
from ...domain.wording import with_interval
from .results import VariabilityScore


def verdict(rows: Sequence[VariabilityScore]) -> str:
    """Say which agent's ratings vary most like its users'. The real users' rows must be first."""
    ratios = [row for row in rows if row.metric == "within_sd_ratio" and row.mean is not None]
    ratios = [row for row in ratios if not row.is_reference] or ratios
    if not ratios:
        return "No user has two usable ratings that differ, so variability cannot be compared."
    best, *others = sorted(ratios, key=lambda row: abs(math.log(row.mean or 1e-9)))

    def value(metric: str, of: VariabilityScore) -> float | None:
        same = (row for row in rows if (row.engine, row.method) == (of.engine, of.method))
        return next(row.mean for row in same if row.metric == metric)

    finding = (
        f"With {method_name(best.method)} on {best.engine}, a simulated user's ratings vary "
        f"{best.mean:.2f} times as much as the real user's do"
    )
    sentences = [with_interval(finding, best.low, best.high, style="sentence") + "."]
    if others:
        sentences.append(f"That is the closest of {len(ratios)} agents{_doubt(best, others[0])}.")
    correlation = value("within_correlation", best)
    if correlation is not None:
        sentences.append(
            f"They follow the real ups and downs at {correlation:.2f}, where 1 is perfectly."
        )
    own_icc = value("icc", best)
    real_icc = value("icc", rows[0])
    if own_icc is not None and real_icc is not None:
        sentences.append(
            f"Who is rating explains {own_icc:.0%} of the variation, "
            f"against {real_icc:.0%} in life."
        )
    return " ".join(sentences)


def _doubt(best: VariabilityScore, second: VariabilityScore) -> str:
    """Give the clause that names the runner-up, unless their intervals do not overlap."""
    if _apart(best, second):
        return ""
    rival = method_name(second.method)
    if second.engine != best.engine:
        rival += f" on {second.engine}"
    return f", though not clearly ahead of {rival}"


def _apart(a: VariabilityScore, b: VariabilityScore) -> bool:
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return False
    return a.low > b.high or b.low > a.high
