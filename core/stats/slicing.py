"""Which of many overlapping slices of some scores differ from the rest, with users as the unit."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .intervals import Estimate

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class WeightedScores:
    """Scores in order of `users`, who are numbered from 0. A user may have several."""

    users: np.ndarray
    values: np.ndarray
    weights: np.ndarray

    def mean(self, inside: np.ndarray) -> Estimate:
        """The weighted mean of the marked scores. Its error allows for a user's being alike."""
        users, values, weights = self.users[inside], self.values[inside], self.weights[inside]
        mean, count = float(np.average(values, weights=weights)), len(np.unique(users))
        pulls = np.bincount(users, weights * (values - mean)) / weights.sum()
        error = math.sqrt((pulls**2).sum() * count / (count - 1)) if count > 1 else math.inf
        return Estimate(mean, error, count)

    def corrected_p(
        self, slices: np.ndarray, rng: np.random.Generator, shuffles: int = 999
    ) -> np.ndarray:
        """For each row of `slices`, how often luck alone makes any slice stand out as far.

        This is Westfall and Young's maximum statistic. Unlike Holm's correction, it does not count
        overlapping slices as separate chances, and it needs no bell curve in a small slice.
        """
        inside, outside = slices * self.weights, ~slices * self.weights
        contrasts = inside / inside.sum(1, keepdims=True) - outside / outside.sum(1, keepdims=True)
        step = max(1, _CELLS_AT_ONCE // len(self.values))
        counts = (min(step, shuffles - start) for start in range(0, shuffles, step))
        by_luck = [self._shuffled(rng, count) @ contrasts.T for count in counts]
        gaps = np.vstack([contrasts @ self.values, *by_luck]).round(10)
        sizes = np.abs(gaps) / np.maximum(gaps.std(axis=0), 1e-9)
        return np.asarray((sizes.max(axis=1)[:, None] >= sizes[0]).mean(axis=0))

    def _shuffled(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Users swap their means, and each user's scores swap their departures from it."""
        users, weights, means = self.users, self.weights, self._means
        totals, starts = np.bincount(users, weights), np.flatnonzero(np.diff(users, prepend=-1))
        within = np.argsort(users + rng.random((count, len(users))), axis=1)
        departures = (self.values - means[users])[within]
        shift = np.add.reduceat(departures * weights, starts, axis=1) / totals
        standard = np.tile((means - means.mean()) / self._spreads, (count, 1))
        swapped = rng.permuted(standard, axis=1) * self._spreads
        return np.asarray((swapped - shift)[:, users] + departures)

    @cached_property
    def _means(self) -> np.ndarray:
        users, weights = self.users, self.weights
        return np.bincount(users, weights * self.values) / np.bincount(users, weights)

    @cached_property
    def _spreads(self) -> np.ndarray:
        """How far each user's mean may stray: further where it rests on few scores.

        Without this, users with short histories would stand out for being noisy.
        """
        users, means = self.users, self._means
        shares = self.weights / np.bincount(users, self.weights)[users]
        thinness = np.bincount(users, shares**2)
        noise = (shares * (self.values - means[users]) ** 2).sum() / max((1 - thinness).sum(), 1e-9)
        between = max(means.var() - noise * thinness.mean(), 1e-12)
        return np.asarray(np.sqrt(between + noise * thinness))
