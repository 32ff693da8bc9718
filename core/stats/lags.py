"""Lag-1 autocorrelation: how far a persona's value on one day predicts the next day's."""

from dataclasses import dataclass

import numpy as np

from ..domain import rng_for
from .panel import Association, Panel, ratio

PERMUTATIONS = 199
FEWEST_DAYS = 3


@dataclass(frozen=True)
class Lag:
    """A lag-1 slope, with the slope that days in random order would give.

    `slope` is Σd(t)d(t−1) / Σd(t−1)² in every bootstrap draw, where d is the deviation from the
    persona's own mean. Centring a short series makes even independent days look negatively
    dependent. `null` is that bias: the mean slope with each persona's days shuffled. `p` is the
    two-sided permutation p-value. `personas` counts those with at least three days, two of them
    consecutive.
    """

    slope: np.ndarray
    null: np.ndarray
    p: float
    personas: int

    @property
    def excess(self) -> np.ndarray:
        """The slope corrected for the bias of a short series."""
        return self.slope - self.null


def lag_one(panel: Panel, values: np.ndarray) -> Lag:
    """Estimate how a column depends on its previous day. Only consecutive days are paired."""
    rows = np.flatnonzero(np.isfinite(values))
    deviations = panel.centre(values)[1][rows]
    codes = panel.codes[rows]
    earlier = _earlier_rows(codes, panel.frame["day"].to_numpy()[rows])
    if not len(earlier):
        blank = np.full(len(panel.weights), np.nan)
        return Lag(blank, blank, np.nan, 0)
    owners = codes[earlier]
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))

    def sums(series: np.ndarray) -> np.ndarray:
        """Each persona's numerator and denominator, for one series or for a stack of them."""
        before = series[..., earlier]
        after = series[..., earlier + 1]
        return np.add.reduceat(np.stack([before * after, before**2]), firsts, axis=-1)

    rng = rng_for("shuffled days")
    weights = panel.weights[:, owners[firsts]]
    batches = np.array_split(np.arange(PERMUTATIONS), min(PERMUTATIONS, 1 + len(rows) // 2000))
    orders = (np.argsort(codes + rng.random((len(batch), len(rows)))) for batch in batches)
    permuted = np.concatenate([sums(deviations[order]) for order in orders], axis=1)
    shuffled = ratio(*permuted.sum(axis=2))
    observed = ratio(*sums(deviations) @ weights.T)
    null = ratio(*permuted.sum(axis=1) @ weights.T)
    extreme = np.abs(shuffled - null[0]) >= abs(observed[0] - null[0]) - 1e-12
    p = (extreme.sum() + 1) / (PERMUTATIONS + 1) if np.isfinite(observed[0]) else np.nan
    return Lag(observed, null, float(p), len(firsts))


def mean_own_correlation(panel: Panel, values: np.ndarray) -> np.ndarray:
    """Average the personas' own lag-1 correlations, as PsyDyBench's published screen does."""
    rows = np.flatnonzero(np.isfinite(values))
    earlier = _earlier_rows(panel.codes[rows], panel.frame["day"].to_numpy()[rows])
    following = np.full_like(values, np.nan)
    following[rows[earlier]] = values[rows[earlier + 1]]
    return panel.mean(Association(panel, values, following).each_persona)


def _earlier_rows(codes: np.ndarray, days: np.ndarray) -> np.ndarray:
    """The rows whose next row is the same persona's next day."""
    enough = np.bincount(codes)[codes[:-1]] >= FEWEST_DAYS
    return np.flatnonzero((np.diff(codes) == 0) & (np.diff(days) == 1) & enough)
