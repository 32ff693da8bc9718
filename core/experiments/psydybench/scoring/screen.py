"""PsyDyBench's screen: six levels of human-likeness, each with a score and a pass mark.

The benchmark numbers them 1 to 7 and has no level 5. Corrected scoring also requires a human ICC at
level 2 and no pile-up at the scale's ends at level 7, and at level 4 it subtracts the lag-1 slope
that shuffled days give.
"""

import numpy as np

from ....stats.lags import mean_own_correlation
from ....stats.panel import average, log_ratio
from .measures import Measures

LEVELS = {
    "L1": "Level and spread",
    "L2": "Between and within",
    "L3": "Links between states",
    "L4": "Day-to-day dependence",
    "L6": "Structure",
    "L7": "Use of the scale",
}
PASS_MARKS = {"L1": 0.75, "L2": 0.75, "L3": 0.6, "L4": 0.5, "L6": 1.0, "L7": 0.75}
ICC_MARGIN = 0.10


def screen(measures: Measures) -> dict[str, np.ndarray]:
    """Return `screen_score`, `levels_passed` and whether each level passes, in every draw.

    A level whose inputs are missing is NaN.
    """
    scores = {level: check(measures) for level, check in _CHECKS.items()}
    flags = {
        level: np.where(np.isnan(score), np.nan, score >= PASS_MARKS[level])
        for level, score in scores.items()
    }
    if measures.corrected:
        gap = np.abs(measures.spread.icc - measures.norm("icc"))
        flags["L2"] = flags["L2"] * (_share(measures, gap <= ICC_MARGIN) >= PASS_MARKS["L2"])
    return {
        "screen_score": np.mean(list(scores.values()), axis=0),
        "levels_passed": np.sum(list(flags.values()), axis=0),
        **flags,
    }


def _share(measures: Measures, met: np.ndarray) -> np.ndarray:
    """Return the share of core states that meet a condition."""
    return average(met[:, measures.core].astype(float))


def _missing(measures: Measures) -> np.ndarray:
    return np.full(len(measures.panel.weights), np.nan)


def _moments(measures: Measures) -> np.ndarray:
    """Level 1: the share of states whose mean and total SD are near the human ones."""
    spread = measures.spread
    sd = np.sqrt(spread.total) / measures.norm("sd")
    near = np.abs(spread.mean - measures.norm("mean")) < 0.5
    return _share(measures, near & (sd > 0.7) & (sd < 1.3))


def _variance(measures: Measures) -> np.ndarray:
    """Level 2: how near the within-persona SDs are to the human ones, from 0 to 1."""
    error = log_ratio(np.sqrt(measures.spread.within), measures.norm("within_sd").round(4))
    return average(np.maximum(0, 1 - np.abs(error) / 1.5)[:, measures.core])


def _links(measures: Measures) -> np.ndarray:
    """Level 3: the share of correlations between states that are within 0.2 of their targets."""
    if not (measures.repeated and measures.comparable):
        return _missing(measures)
    between = measures.between_r - measures.pairs["screen_between_r"].to_numpy()
    within = measures.association.within - measures.pairs["screen_within_r"].to_numpy()
    return average((np.abs(np.hstack([between, within])) < 0.2).astype(float))


def _dependence(measures: Measures) -> np.ndarray:
    """Level 4: the share of states whose lag-1 dependence is in the plausible range."""
    if not any(lag.personas for lag in measures.lags):
        return _missing(measures)
    if measures.corrected:
        lag = measures.lag("excess")
    else:
        columns = [mean_own_correlation(measures.panel, column) for column in measures.values.T]
        lag = np.stack(columns, axis=1)
    return _share(measures, (lag > -0.2) & (lag < 0.6))


def _structure(measures: Measures) -> np.ndarray:
    """Level 6: whether the states are correlated on average, but not so much as to be one."""
    if measures.pairs.empty:
        return _missing(measures)
    mean = average(measures.association.pooled)
    return np.where((mean > 0.1) & (mean < 0.7), 1.0, 0.3)


def _range(measures: Measures) -> np.ndarray:
    """Level 7: the share of states whose ratings span more than 40% of the scale."""
    wide = measures.spread.span / measures.norm("width") > 0.4
    if measures.corrected:
        return _share(measures, wide & ~measures.piled_up)
    return _share(measures, wide)


_CHECKS = {
    "L1": _moments,
    "L2": _variance,
    "L3": _links,
    "L4": _dependence,
    "L6": _structure,
    "L7": _range,
}
