"""The bootstrap over whole people, and the percentile intervals that it gives.

A statistic is held as an array of *draws*. Draw 0 is the estimate from the data as they are, and
every other draw is the same statistic on one resample.
"""

from collections.abc import Iterator
from typing import Any, Protocol, TypeAlias

import numpy as np

from ..domain import Result

_CELLS_AT_ONCE = 2_000_000


def resample_counts(rng: np.random.Generator, people: int, resamples: int) -> Iterator[np.ndarray]:
    """Draw bootstrap resamples, each as the number of times that it includes every person.

    Yields matrices of resamples × people, in batches that bound the memory needed.
    """
    step = max(1, _CELLS_AT_ONCE // people)
    for start in range(0, resamples, step):
        count = min(step, resamples - start)
        drawn = rng.integers(people, size=(count, people)) + people * np.arange(count)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=count * people)
        yield counts.reshape(count, people).astype(float)


# None where undefined. `int` is named so that a stored count is not read back as a float.
Number: TypeAlias = int | float | None


class HasInterval(Protocol):
    """Any value that carries the two ends of its interval."""

    @property
    def mean(self) -> Number: ...

    @property
    def low(self) -> Number: ...

    @property
    def high(self) -> Number: ...


class Bootstrapped(Result):
    """A value and its 95% percentile bootstrap interval."""

    mean: Number
    low: Number
    high: Number


def estimate(draws: np.ndarray) -> Bootstrapped:
    """Summarise a statistic's draws as its estimate with a 95% interval.

    Resampling pushes absolute errors up and agreement down, so the percentile interval can miss the
    estimate. It is then stretched to include it.
    """
    low, high = interval(draws)
    return Bootstrapped(
        mean=number(draws[0]),
        low=number(np.minimum(low, draws[0])),
        high=number(np.maximum(high, draws[0])),
    )


def interval(draws: np.ndarray, level: float = 0.95) -> tuple[float, float]:
    """Return the percentile interval of a statistic's resamples, or two NaNs if it is undefined."""
    resampled = np.sort(draws[1:][~np.isnan(draws[1:])])
    if np.isnan(draws[0]) or not len(resampled):
        return np.nan, np.nan
    tail = round((1 - level) / 2 * (len(resampled) - 1))
    return float(resampled[tail]), float(resampled[-1 - tail])


def number(value: Any) -> float | None:
    """Round a value for JSON. NaN and infinity, which JSON lacks, become None."""
    return round(float(value), 6) if np.isfinite(value) else None
