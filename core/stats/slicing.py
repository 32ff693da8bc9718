"""A permutation test of which slices of some scores differ from the rest. Slices may overlap."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .intervals import Estimate

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class WeightedScores:
    """Weighted scores, of which each user may have several.

    The three arrays are parallel and sorted by `users`, who are numbered from 0.
    """

    users: np.ndarray
    values: np.ndarray
    weights: np.ndarray

    def mean(self, inside: np.ndarray) -> Estimate:
        """Estimate the weighted mean of the scores `inside`, with errors clustered by user."""
        users = self.users[inside]
        values = self.values[inside]
        weights = self.weights[inside]
        mean = float(np.average(values, weights=weights))
        count = len(np.unique(users))
        residuals = np.bincount(users, weights * (values - mean)) / weights.sum()
        error = math.sqrt((residuals**2).sum() * count / (count - 1)) if count > 1 else math.inf
        return Estimate(mean, error, count)

    def corrected_p(
        self, slices: np.ndarray, rng: np.random.Generator, shuffles: int = 999
    ) -> np.ndarray:
        """Test each slice against the rest, with p-values corrected for the number of slices.

        Each row of `slices` marks the scores in one slice. Its p-value is how often any slice
        stands out as far in shuffled data: Westfall and Young's maximum statistic. Unlike Holm's
        correction, this does not treat overlapping slices as separate tests, and it does not assume
        that a small slice is normally distributed.
        """
        inside = slices * self.weights
        outside = ~slices * self.weights
        contrasts = inside / inside.sum(1, keepdims=True) - outside / outside.sum(1, keepdims=True)
        step = max(1, _CELLS_AT_ONCE // len(self.values))
        counts = (min(step, shuffles - start) for start in range(0, shuffles, step))
        by_chance = [self._shuffled(rng, count) @ contrasts.T for count in counts]
        gaps = np.vstack([contrasts @ self.values, *by_chance]).round(10)
        sizes = np.abs(gaps) / np.maximum(gaps.std(axis=0), 1e-9)
        return np.asarray((sizes.max(axis=1)[:, None] >= sizes[0]).mean(axis=0))

    def _shuffled(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Shuffle the means among users, and the deviations from them within each user."""
        users = self.users
        weights = self.weights
        means = self._means
        totals = np.bincount(users, weights)
        starts = np.flatnonzero(np.diff(users, prepend=-1))
        within = np.argsort(users + rng.random((count, len(users))), axis=1)
        deviations = (self.values - means[users])[within]
        shift = np.add.reduceat(deviations * weights, starts, axis=1) / totals
        standard = np.tile((means - means.mean()) / self._spreads, (count, 1))
        swapped = rng.permuted(standard, axis=1) * self._spreads
        return np.asarray((swapped - shift)[:, users] + deviations)

    @cached_property
    def _means(self) -> np.ndarray:
        users = self.users
        weights = self.weights
        return np.bincount(users, weights * self.values) / np.bincount(users, weights)

    @cached_property
    def _spreads(self) -> np.ndarray:
        """The expected SD of each user's mean, which is larger where it rests on few scores.

        Without this, users with short histories would stand out for being noisy.
        """
        users = self.users
        means = self._means
        shares = self.weights / np.bincount(users, self.weights)[users]
        inverse_n = np.bincount(users, shares**2)  # 1 / each user's effective number of scores
        noise = (shares * (self.values - means[users]) ** 2).sum() / max(
            (1 - inverse_n).sum(), 1e-9
        )
        between = max(means.var() - noise * inverse_n.mean(), 1e-12)
        return np.asarray(np.sqrt(between + noise * inverse_n))
