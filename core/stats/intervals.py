"""Intervals and tests in which the user is the unit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..domain import rng_for
from .bootstrap import resample_counts

ALPHA = 0.05
POWER = 0.8
RESAMPLES = 2000
_ROUNDING = 1e-12

Statistic = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value from `users` users, with its standard error, which is infinite for one user."""

    value: float
    error: float
    users: int

    @property
    def interval(self) -> tuple[float, float]:
        """Student's 95% interval."""
        reach = _t_quantile(self.users) * self.error if self.users > 1 else math.inf
        return self.value - reach, self.value + reach

    @property
    def p(self) -> float:
        """The two-sided p-value against a true value of zero."""
        from scipy.special import stdtr

        if self.users < 2 or abs(self.value) < _ROUNDING:
            return 1.0
        if self.error < _ROUNDING:
            return 0.5 ** (self.users - 1)  # every user agrees exactly: the sign test
        return float(2 * stdtr(self.users - 1, -abs(self.value) / self.error))

    def users_needed(self, alpha: float = ALPHA) -> int | None:
        """How many users would show a value of this size four times in five."""
        if self.users < 2 or abs(self.value) < _ROUNDING:
            return None
        z_alpha, z_power = NormalDist().inv_cdf(1 - alpha / 2), NormalDist().inv_cdf(POWER)
        needed = self.users * ((z_alpha + z_power) * self.error / self.value) ** 2
        # The last term is Guenther's allowance for estimating the spread.
        return max(self.users + 1, math.ceil(needed + z_alpha**2 / 2))


def mean_of(values: Sequence[float] | np.ndarray) -> Estimate:
    """The mean of one value for each user. For a paired test, pass the users' differences."""
    array = np.asarray(values, dtype=float)
    users = len(array)
    error = float(array.std(ddof=1)) / math.sqrt(users) if users > 1 else math.inf
    return Estimate(float(array.mean()), error, users)


def share_interval(mean: Estimate) -> tuple[float, float]:
    """The interval of a mean score from 0 to 1.

    Where every user scores the same, Student's has no width. It then allows for the share of
    different users that so many draws could have missed.
    """
    if mean.error > _ROUNDING:
        return mean.interval
    missed = 1 - (ALPHA / 2) ** (1 / mean.users)
    return mean.value * (1 - missed), mean.value + (1 - mean.value) * missed


def resampled_totals(rows: np.ndarray) -> np.ndarray:
    """The column totals of each bootstrap resample of `rows`, which has a row for each user.

    The draws depend on the number of users alone, so two methods on the same users are paired.
    """
    batches = resample_counts(rng_for("bootstrap", len(rows)), len(rows), RESAMPLES)
    return np.concatenate([counts @ rows for counts in batches])


def from_resamples(value: float, resampled: np.ndarray, users: int) -> Estimate:
    """An estimate whose error is the bootstrap's, corrected for its narrowness with few users."""
    if users < 2:
        return Estimate(value, math.inf, users)
    return Estimate(value, float(resampled.std()) * math.sqrt(users / (users - 1)), users)


def percentile_interval(value: float, resampled: np.ndarray, users: int) -> tuple[float, float]:
    """The bootstrap's 95% interval, with percentiles widened as Student's t would widen them."""
    if users < 2:
        return -math.inf, math.inf
    tail = NormalDist().cdf(-math.sqrt(users / (users - 1)) * _t_quantile(users))
    low, high = np.quantile(resampled, [tail, 1 - tail]).tolist()
    return min(low, value), max(high, value)


def holm(p_values: Sequence[float]) -> list[tuple[float, float]]:
    """For each test of a family, its Holm-adjusted p-value and the level that it had to meet."""
    adjusted, highest = [(1.0, ALPHA)] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        left = len(p_values) - rank
        highest = max(highest, min(1.0, left * p_values[index]))
        adjusted[index] = (highest, ALPHA / left)
    return adjusted


def _t_quantile(users: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(users - 1, 1 - ALPHA / 2))
