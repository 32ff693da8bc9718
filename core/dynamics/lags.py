"""Lag-1 dependence, and what shuffling each persona's days makes of it."""

from dataclasses import dataclass

import numpy as np

from ..domain import rng_for
from .panel import Association, Panel, ratio

PERMUTATIONS = 199
FEWEST_DAYS = 3


@dataclass(frozen=True)
class Lag:
    """The slope Σd(t)d(t−1) / Σd(t−1)² in every draw, and its mean under shuffled days.

    Centring a short series makes even independent days look negatively dependent; `null` is that
    bias. `p` is two-sided. `personas` counts those with three days, two of them in a row.
    """

    slope: np.ndarray
    null: np.ndarray
    p: float
    personas: int

    @property
    def excess(self) -> np.ndarray:
        return self.slope - self.null


def lag_one(panel: Panel, values: np.ndarray) -> Lag:
    """One column's dependence on its previous day. Only consecutive day numbers are paired."""
    rows = np.flatnonzero(np.isfinite(values))
    deviations = panel.centre(values)[1][rows]
    codes, size = panel.codes[rows], len(panel.ids)
    earlier = _earlier_rows(codes, panel.frame["day"].to_numpy()[rows])
    owners = codes[earlier]

    def sums(series: np.ndarray) -> np.ndarray:
        before, after = series[earlier], series[earlier + 1]
        return np.stack([np.bincount(owners, x, size) for x in (before * after, before**2)])

    def slope(per_persona: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return ratio(weights @ per_persona[0], weights @ per_persona[1])

    rng = rng_for("shuffled days")
    expected, shuffled = np.zeros((2, size)), np.empty(PERMUTATIONS)
    for turn in range(PERMUTATIONS):
        per_persona = sums(deviations[np.argsort(codes + rng.random(len(rows)))])
        expected += per_persona
        shuffled[turn] = slope(per_persona, panel.weights[0])
    observed, null = slope(sums(deviations), panel.weights), slope(expected, panel.weights)
    extreme = np.abs(shuffled - null[0]) >= abs(observed[0] - null[0]) - 1e-12
    p = (extreme.sum() + 1) / (PERMUTATIONS + 1) if np.isfinite(observed[0]) else np.nan
    return Lag(observed, null, float(p), len(np.unique(owners)))


def mean_own_correlation(panel: Panel, values: np.ndarray) -> np.ndarray:
    """The published screen's statistic: the mean of each persona's own lag-1 correlation."""
    rows = np.flatnonzero(np.isfinite(values))
    earlier = _earlier_rows(panel.codes[rows], panel.frame["day"].to_numpy()[rows])
    following = np.full_like(values, np.nan)
    following[rows[earlier]] = values[rows[earlier + 1]]
    return panel.mean(Association(panel, values, following).each_persona)


def _earlier_rows(codes: np.ndarray, days: np.ndarray) -> np.ndarray:
    """The rows whose next row is the same persona's next day."""
    enough = np.bincount(codes)[codes[:-1]] >= FEWEST_DAYS
    return np.flatnonzero((np.diff(codes) == 0) & (np.diff(days) == 1) & enough)
