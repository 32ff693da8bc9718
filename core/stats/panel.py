"""Statistics of panel data (personas measured on several days), bootstrapped by persona.

A resample is a vector of counts, and every estimator here is a function of sums over personas. So
all resamples are one matrix product. Every result has a *draw* as its first axis: row 0 is the
estimate from the data as they are, and each other row comes from one resample.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .bootstrap import resample_counts

RESAMPLES = 1000
RESAMPLING_SEED = 17
# Differences this small are rounding error: a constant series must have exactly no variance.
_TINY = 1e-10


class Panel:
    """A table with a row per persona and day, and the bootstrap resamples of its personas.

    Rows are sorted by `persona_id` and `day`, and any value may be missing. `codes` numbers each
    row's persona, `starts` has each persona's first row, and `weights` is draws × personas: how
    many times a draw includes each persona.
    """

    def __init__(
        self, frame: pd.DataFrame, resamples: int = RESAMPLES, seed: int = RESAMPLING_SEED
    ) -> None:
        self.frame = frame.sort_values(["persona_id", "day"], ignore_index=True)
        self.codes, self.ids = pd.factorize(self.frame["persona_id"])
        self.starts = np.flatnonzero(np.diff(self.codes, prepend=-1))
        batches = resample_counts(np.random.default_rng(seed), len(self.ids), resamples)
        self.weights = np.vstack([np.ones(len(self.ids)), *batches])

    def values(self, columns: Sequence[str]) -> np.ndarray:
        """Return the columns as a matrix of floats."""
        return self.frame[list(columns)].to_numpy(float)

    def by_persona(self, rows: np.ndarray) -> np.ndarray:
        """Sum `rows` within each persona."""
        return np.add.reduceat(rows.astype(float), self.starts, axis=0)

    def centre(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the persona means, and each row's deviation from its own. Missing gives 0."""
        seen = np.isfinite(rows)
        count = np.maximum(self.by_persona(seen), 1)
        means = self.by_persona(np.where(seen, rows, 0)) / count
        deviations = np.where(seen, rows - means[self.codes], 0)
        return means, np.where(np.abs(deviations) < _TINY, 0, deviations)

    def mean(self, per_persona: np.ndarray) -> np.ndarray:
        """Average one value per persona in every draw, skipping NaN."""
        seen = np.isfinite(per_persona)
        return ratio(self.weights @ np.where(seen, per_persona, 0), self.weights @ seen)

    def share(self, hits: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Return the share of the rows marked in `among` that are `hits`, in every draw."""
        return ratio(
            self.weights @ self.by_persona(hits & among), self.weights @ self.by_persona(among)
        )


class Association:
    """Pearson correlations of each column of `x` with the same column of `y`.

    They come at three levels: within personas, between personas, and pooled over all rows.
    """

    def __init__(self, panel: Panel, x: np.ndarray, y: np.ndarray) -> None:
        both = np.isfinite(x) & np.isfinite(y)
        self._weights = panel.weights
        self.days = panel.by_persona(both)
        self._x, dx = panel.centre(np.where(both, x, np.nan))
        self._y, dy = panel.centre(np.where(both, y, np.nan))
        self._within = [panel.by_persona(product) for product in (dx * dy, dx * dx, dy * dy)]

    @property
    def within(self) -> np.ndarray:
        """The correlation of day-to-day deviations from each persona's own mean."""
        return _correlation(*(self._weights @ sums for sums in self._within))

    @property
    def between(self) -> np.ndarray:
        """The correlation of the personas' means."""
        return _correlation(*self._of_means((self.days > 0).astype(float), self._weights))

    @property
    def pooled(self) -> np.ndarray:
        """The correlation over all rows, whichever persona they belong to."""
        return self.pooled_under(self._weights)

    def pooled_under(self, weights: np.ndarray) -> np.ndarray:
        """Return the pooled correlation under other `weights` (draws × personas)."""
        parts = zip(self._of_means(self.days, weights), self._within, strict=True)
        return _correlation(*(means + weights @ within for means, within in parts))

    @property
    def each_persona(self) -> np.ndarray:
        """Each persona's own correlation. Its first axis is the persona, not the draw."""
        return _correlation(*self._within)

    def _of_means(self, size: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
        x, y = self._x, self._y
        return [_products(weights, size, a, b) for a, b in ((x, y), (x, x), (y, y))]


class Spread:
    """The variance of each column, split into its between-persona and within-persona parts."""

    def __init__(self, panel: Panel, rows: np.ndarray) -> None:
        self.panel = panel
        self.rows = rows
        self.days = panel.by_persona(np.isfinite(rows))
        self.means, self.deviations = panel.centre(rows)
        self.squares = panel.by_persona(self.deviations**2)

    @cached_property
    def count(self) -> np.ndarray:
        """The number of values that are not missing."""
        return self.panel.weights @ self.days

    @cached_property
    def mean(self) -> np.ndarray:
        """The mean of all rows."""
        return ratio(self.panel.weights @ (self.days * self.means), self.count)

    @cached_property
    def total(self) -> np.ndarray:
        """The sample variance of all rows."""
        weights = self.panel.weights
        squares = weights @ self.squares + _products(weights, self.days, self.means, self.means)
        return ratio(squares, self.count - 1)

    @cached_property
    def within(self) -> np.ndarray:
        """The within-persona variance W: each persona's sample variance, weighted by days − 1."""
        weights = self.panel.weights
        return ratio(weights @ self.squares, weights @ np.maximum(self.days - 1, 0))

    @cached_property
    def of_means(self) -> np.ndarray:
        """The sample variance B of the personas' means."""
        weights = self.panel.weights
        seen = (self.days > 0).astype(float)
        return ratio(_products(weights, seen, self.means, self.means), weights @ seen - 1)

    @cached_property
    def between(self) -> np.ndarray:
        """The between-persona variance Vb: B without what day-to-day noise adds to it.

        Vb = max(0, B − W·mean(1/T)), where T is a persona's number of days.
        """
        return np.maximum(0, self.of_means - self.within * self.panel.mean(ratio(1.0, self.days)))

    @cached_property
    def icc(self) -> np.ndarray:
        """The intraclass correlation, Vb / (Vb + W). It is NaN for a constant column."""
        return ratio(self.between, self.between + self.within)

    @cached_property
    def span(self) -> np.ndarray:
        """The range: the highest value minus the lowest."""
        drawn = self.panel.weights > 0
        highest = np.fmax.reduceat(self.rows, self.panel.starts, axis=0).T
        lowest = np.fmin.reduceat(self.rows, self.panel.starts, axis=0).T
        spans = [
            np.fmax.reduce(np.where(drawn, high, np.nan), axis=1)
            - np.fmin.reduce(np.where(drawn, low, np.nan), axis=1)
            for high, low in zip(highest, lowest, strict=True)
        ]
        return np.stack(spans, axis=1)

    def own_sd(self, ddof: int) -> np.ndarray:
        """Return each persona's SD, with divisor days − `ddof`. It is NaN below two days."""
        return np.sqrt(ratio(self.squares, np.where(self.days > 1, self.days - ddof, 0)))


def ratio(top: Any, bottom: np.ndarray) -> np.ndarray:
    """Divide `top` by `bottom`, giving NaN wherever `bottom` is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def log_ratio(observed: np.ndarray, target: Any) -> np.ndarray:
    """Return ln(observed / target), which is minus infinity where `observed` is 0."""
    with np.errstate(divide="ignore"):
        return np.log(observed / target)


def average(draws: np.ndarray) -> np.ndarray:
    """Average over the last axis, skipping NaN."""
    return ratio(np.nansum(draws, axis=-1), (~np.isnan(draws)).sum(axis=-1))


def _products(weights: np.ndarray, size: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Σ size·(a − ā)(b − b̄) over the personas of every draw."""
    total = np.maximum(size.sum(axis=0), 1)
    a = a - (size * a).sum(axis=0) / total
    b = b - (size * b).sum(axis=0) / total
    sums = weights @ (size * a * b) - ratio(
        (weights @ (size * a)) * (weights @ (size * b)), weights @ size
    )
    return np.where(np.abs(sums) < _TINY, 0, sums)


def _correlation(xy: np.ndarray, xx: np.ndarray, yy: np.ndarray) -> np.ndarray:
    # An exact zero has no sign, whatever rounding error a platform leaves in it.
    return np.clip(ratio(np.where(np.abs(xy) < _TINY, 0, xy), np.sqrt(xx * yy)), -1, 1)
