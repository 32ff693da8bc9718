"""Confidence intervals and significance tests for means over users, and for proportions."""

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
    """A value estimated from `users` users, with its standard error (infinite for one user).

    A few users may all agree by chance, which makes `error` too small. `least_error` is a floor
    under it: the error that one answer going the other way would have given.
    """

    value: float
    error: float
    users: int
    least_error: float = 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval from Student's t distribution."""
        return self.interval_among(1)

    def interval_among(self, tests: int) -> tuple[float, float]:
        """Widen the interval so that all of so many hold at once with 95% (Bonferroni)."""
        if self.users < 2:
            return -math.inf, math.inf
        margin = _t_quantile(self.users - 1, tests) * max(self.error, self.least_error)
        return self.value - margin, self.value + margin

    @property
    def p(self) -> float:
        """The two-sided p-value against a true value of zero."""
        from scipy.special import stdtr

        if self.users < 2 or abs(self.value) < _ROUNDING:
            return 1.0
        error = max(self.error, self.least_error, _ROUNDING)
        p = float(2 * stdtr(self.users - 1, -abs(self.value) / error))
        # Where every user agrees exactly, the sign test is all that can be claimed.
        return max(p, 0.5 ** (self.users - 1)) if self.error < _ROUNDING else p

    def users_needed(self, alpha: float = ALPHA) -> int | None:
        """Estimate how many users it takes to detect a value of this size with 80% power."""
        if self.users < 2 or abs(self.value) < _ROUNDING:
            return None
        z_alpha = NormalDist().inv_cdf(1 - alpha / 2)
        z_power = NormalDist().inv_cdf(POWER)
        needed = self.users * ((z_alpha + z_power) * self.error / self.value) ** 2
        # The last term is Guenther's allowance for estimating the spread.
        return max(self.users + 1, math.ceil(needed + z_alpha**2 / 2))


def mean_of(values: Sequence[float] | np.ndarray) -> Estimate:
    """Estimate the mean of one value per user. For a paired test, pass the users' differences."""
    array = np.asarray(values, dtype=float)
    users = len(array)
    error = float(array.std(ddof=1)) / math.sqrt(users) if users > 1 else math.inf
    return Estimate(float(array.mean()), error, users)


def gap_of(gaps: Sequence[float] | np.ndarray) -> Estimate:
    """Estimate a paired gap. A few users may all agree by luck, so allow for one with no gap."""
    mean = mean_of(gaps)
    return Estimate(mean.value, mean.error, mean.users, abs(mean.value) / mean.users)


def lift_of(own: np.ndarray, base: np.ndarray, tests: int = 1) -> tuple[float, float, float] | None:
    """Give how far one mean is above another, as a share of it, with Fieller's interval.

    The values are paired by user. There is no such share if `base` may well have a mean of zero.
    """
    users = len(own)
    if users < 2:
        return None
    gaps = own - base
    margins = _t_quantile(users - 1, tests) ** 2 * np.cov(gaps, base) / users
    square = base.mean() ** 2 - margins[1, 1]
    if base.mean() <= 0 or square <= _ROUNDING:
        return None
    middle = (gaps.mean() * base.mean() - margins[0, 1]) / square
    reach = math.sqrt(max(middle**2 - (gaps.mean() ** 2 - margins[0, 0]) / square, 0))
    return float(gaps.mean() / base.mean()), float(middle - reach), float(middle + reach)


def share_interval(mean: Estimate, answers: float = 1.0) -> tuple[float, float]:
    """Return the 95% interval of a mean score that lies between 0 and 1.

    `answers` is about how many answers each user gave. A small sample often misses a rare score, so
    each end is that of a t interval after adding a quarter of an answer with the most extreme score
    on that side. If every user has the same score, the interval allows for the share of different
    users that a sample of this size could have missed.
    """
    users = mean.users
    if users < 2:
        return 0.0, 1.0
    if mean.error < _ROUNDING:
        missed = 1 - (ALPHA / 2) ** (1 / users)
        return mean.value * (1 - missed), mean.value + (1 - mean.value) * missed
    added = 1 / (1 + 4 * answers * users)

    def with_extreme(score: float) -> Estimate:
        away = score - mean.value
        error = math.sqrt(mean.error**2 + added * away**2 / users)
        return Estimate(mean.value + added * away, error, users)

    return with_extreme(0).interval[0], with_extreme(1).interval[1]


def resampled_totals(rows: np.ndarray) -> np.ndarray:
    """Return the column totals of each bootstrap resample of `rows`, which has a row per user.

    The resamples depend only on the number of users, so two methods on the same users are paired.
    """
    batches = resample_counts(rng_for("bootstrap", len(rows)), len(rows), RESAMPLES)
    return np.concatenate([counts @ rows for counts in batches])


def from_resamples(value: float, resampled: np.ndarray, users: int, bias: float = 0.0) -> Estimate:
    """Make an estimate with the bootstrap's standard error, widened for few users and for `bias`.

    Squared errors have long tails, so their spread is as uncertain as that of a normal score with
    half the degrees of freedom.
    """
    if users < 2:
        return Estimate(value, math.inf, users)
    tails = _t_quantile(max(1, (users - 1) / 2)) / _t_quantile(users - 1)
    error = float(resampled.std()) * math.sqrt(users / (users - 1)) * tails
    return Estimate(value, error + abs(bias), users)


def distance_bias(value: float, resampled: np.ndarray) -> float:
    """Estimate how much of a distance between two samples is only sampling noise.

    Two samples of one distribution are never at distance 0: noise adds to the squared distance.
    Resampling adds as much again, which is how the noise is measured.
    """
    noise = max(0.0, float(np.mean(resampled**2)) - value**2)
    return value - math.sqrt(max(0.0, value**2 - noise))


def holm(p_values: Sequence[float]) -> list[tuple[float, float]]:
    """Apply Holm's correction for multiple tests.

    Returns each test's adjusted p-value, and the significance level that it had to meet.
    """
    adjusted = [(1.0, ALPHA)] * len(p_values)
    highest = 0.0
    smallest_first = sorted(range(len(p_values)), key=p_values.__getitem__)
    for rank, index in enumerate(smallest_first):
        remaining = len(p_values) - rank
        highest = max(highest, min(1.0, remaining * p_values[index]))
        adjusted[index] = (highest, ALPHA / remaining)
    return adjusted


def _t_quantile(degrees: float, tests: int = 1) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 1 - ALPHA / 2 / tests))


def wilson(hits: int, trials: int, z: float = 1.96) -> tuple[float, float]:
    """Return Wilson's score interval for a proportion. It stays within 0 and 1 for any `trials`."""
    half = z * (hits * (trials - hits) / trials + z**2 / 4) ** 0.5
    centre = hits + z**2 / 2
    total = trials + z**2
    return (centre - half) / total, (centre + half) / total
