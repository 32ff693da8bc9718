"""The battery of equivalence tests: is each gap from people small enough not to matter?

A test passes if the gap's whole 90% interval lies within a margin around zero.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....stats.bootstrap import interval, number
from ....stats.panel import average, log_ratio, ratio
from ..norms import label
from ..results import Equivalence
from .measures import PILE_UP, Measures
from .screen import ICC_MARGIN

STATISTICS = {
    "mean": "Mean, Hedges' g",
    "total_sd": "Total SD, log ratio",
    "within_sd": "Within SD, log ratio",
    "icc": "ICC, less the human one",
    "between_r": "Between r, less the human one",
    "within_r": "Within r",
    "lag": "Lag-1 slope",
    "lag_excess": "Lag-1 slope, less that of shuffled days",
    "between_pc1": "First component's share, between",
    "within_pc1": "First component's share, within",
    "floor": "Share at the floor",
    "ceiling": "Share at the ceiling",
    "span": "Span, as a share of the human range",
}
_SD_MARGIN = math.log(1.5)


@dataclass(frozen=True)
class EquivalenceTest:
    """A test of one statistic of one state or pair. Without a `margin` it only describes.

    `possible` is false when the ratings lack the days or personas that the test needs. If it is
    possible and the statistic is still undefined, the ratings never vary, which counts as different
    from people.
    """

    level: str
    statistic: str
    subject: str
    draws: np.ndarray
    margin: float | None = None
    possible: bool = True
    core: bool = True

    @property
    def verdict(self) -> str:
        """The outcome in a word, such as `equivalent`, `inconclusive` or `different`."""
        if not self.possible:
            return "unavailable"
        if self.margin is None:
            return "descriptive"
        if self.level == "L7":
            return "flagged" if self.draws[0] > self.margin else "clear"
        low, high = interval(self.draws, 0.9)
        if -self.margin <= low and high <= self.margin:
            return "equivalent"
        return "inconclusive" if abs(self.draws[0]) <= self.margin else "different"

    def row(self) -> Equivalence:
        """Return the test's result in the form that is stored."""
        low, high = interval(self.draws, 0.9)
        return Equivalence(
            level=self.level,
            statistic=self.statistic,
            subject=self.subject,
            estimate=number(self.draws[0]),
            low=number(low),
            high=number(high),
            margin=self.margin,
            verdict=self.verdict,
            core=self.core,
        )


def battery(measures: Measures) -> list[EquivalenceTest]:
    """Make the tests of every state and pair of states, in the order of `STATISTICS`."""
    checks = [*_state_checks(measures), *_pair_checks(measures)]
    order = list(STATISTICS)
    return sorted(checks, key=lambda check: order.index(check.statistic))


def summarise_battery(checks: list[EquivalenceTest], measures: Measures) -> dict[str, np.ndarray]:
    """Compute the published summary scores of the tests, over the core states.

    The counts of verdicts have no resamples, and so no interval.
    """
    blank = np.full(len(measures.panel.weights), np.nan)

    def chosen(*statistics: str) -> list[EquivalenceTest]:
        return [c for c in checks if c.core and c.statistic in statistics]

    def mean(statistic: str, absolute: bool = True) -> np.ndarray:
        columns = np.stack([blank, *(check.draws for check in chosen(statistic))], axis=1)
        return average(np.abs(columns) if absolute else columns)

    def equivalent(of: int, *statistics: str) -> np.ndarray:
        verdicts = [check.verdict for check in chosen(*statistics)]
        whole = len(verdicts) == of and "unavailable" not in verdicts
        return np.array([verdicts.count("equivalent") if whole else np.nan])

    piled_up = measures.piled_up[:, measures.core]
    return {
        "equivalent_of_8": equivalent(8, "mean", "within_sd"),
        "pairs_equivalent_of_6": equivalent(6, "between_r"),
        "mean_abs_g": mean("mean"),
        "mean_abs_log_within_sd": mean("within_sd"),
        "mean_abs_icc_diff": mean("icc"),
        "mean_abs_dr_between": mean("between_r"),
        "mean_ar1": average(measures.lag("slope")[:, measures.core]),
        "between_pc1": mean("between_pc1"),
        "within_pc1": mean("within_pc1"),
        "states_with_pileup": piled_up.sum(axis=1) if measures.core.any() else blank,
        "mean_ar1_excess": average(measures.lag("excess")[:, measures.core]),
    }


def partition(measures: Measures) -> tuple[np.ndarray, np.ndarray]:
    """Return the within-persona variance and the ICC, under the scoring in use.

    The published estimate is a random-intercept model's, which puts all variance within personas
    when it finds none between them. Its resamples use W and B / (B + W), in the terms of `Spread`.
    Corrected scoring uses one estimator for both.
    """
    spread = measures.spread
    if measures.corrected:
        return spread.within, spread.icc
    within = spread.within.copy()
    icc = ratio(spread.of_means, spread.of_means + spread.within)
    within[0] = np.where(spread.between[0] == 0, spread.total[0], spread.within[0])
    icc[0] = ratio(spread.between[0], spread.between[0] + within[0])
    return within, icc


def _state_checks(measures: Measures) -> Iterator[EquivalenceTest]:
    spread = measures.spread
    norm = measures.norm
    within, icc = partition(measures)
    # Hedges' g: the gap in human SDs, with the correction for small samples.
    g = (spread.mean - norm("mean")) / norm("sd") * (1 - ratio(3.0, 4 * spread.count - 9))
    top = np.minimum(norm("high"), norm("mean") + 2 * norm("sd"))
    human_range = top - np.maximum(norm("low"), norm("mean") - 2 * norm("sd"))
    several = np.isfinite(spread.of_means[0])
    repeated = np.isfinite(spread.within[0])
    lagged = np.array([lag.personas > 0 for lag in measures.lags])
    lag_name = "lag_excess" if measures.corrected else "lag"
    lag = measures.lag("excess" if measures.corrected else "slope")
    table = (
        ("L1", "mean", g, 0.5, several & np.isfinite(g[0])),
        ("L1", "total_sd", log_ratio(np.sqrt(spread.total), norm("sd")), _SD_MARGIN, several),
        ("L2", "within_sd", log_ratio(np.sqrt(within), norm("within_sd")), _SD_MARGIN, repeated),
        ("L2", "icc", icc - norm("icc"), ICC_MARGIN, several & repeated),
        ("L4", lag_name, lag, None, lagged),
        ("L7", "floor", measures.ends["floor"], PILE_UP, several),
        ("L7", "ceiling", measures.ends["ceiling"], PILE_UP, several),
        ("L7", "span", spread.span / human_range, None, several),
    )
    for level, statistic, draws, margin, possible in table:
        for column, state in enumerate(measures.states):
            testable = bool(possible[column])
            yield EquivalenceTest(
                level, statistic, label(state.name), draws[:, column], margin, testable, state.core
            )


def _pair_checks(measures: Measures) -> Iterator[EquivalenceTest]:
    between = measures.between_r
    within = measures.association.within
    for column, pair in enumerate(measures.pairs.to_dict("records")):
        subject = f"{label(pair['state_a'])} × {label(pair['state_b']).lower()}"
        gap = between[:, column] - pair["between_r"]
        yield EquivalenceTest("L3", "between_r", subject, gap, pair["margin"], measures.comparable)
        yield EquivalenceTest("L3", "within_r", subject, within[:, column], None, measures.repeated)
    if not measures.pairs.empty:
        for statistic, r in (("between_pc1", between), ("within_pc1", within)):
            share = _first_component(measures, r)
            yield EquivalenceTest(
                "L6", statistic, "Core states", share, None, bool(np.isfinite(share[0]))
            )


def _first_component(measures: Measures, correlations: np.ndarray) -> np.ndarray:
    """Return the share of the core states' variance on their first principal component."""
    size = int(measures.core.sum())
    a = [measures.names.index(name) for name in measures.pairs["state_a"]]
    b = [measures.names.index(name) for name in measures.pairs["state_b"]]
    matrices = np.tile(np.eye(size), (len(correlations), 1, 1))
    matrices[:, a, b] = matrices[:, b, a] = np.nan_to_num(correlations)
    largest = np.linalg.eigvalsh(matrices)[:, -1]
    return np.where(np.isnan(correlations).any(axis=1), np.nan, largest / size)
