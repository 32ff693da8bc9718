"""A statistic's draws as a value with an interval. Draw 0 is the estimate, the rest resamples."""

from typing import Any, Protocol, TypeAlias

import numpy as np

from ..domain import Result

# None where undefined. `int` is named so that a stored count is not read back as a float.
Number: TypeAlias = int | float | None


class HasInterval(Protocol):
    mean: Number
    low: Number
    high: Number


class Bootstrapped(Result):
    """A value and its 95% percentile interval."""

    mean: Number
    low: Number
    high: Number


def estimate(draws: np.ndarray) -> Bootstrapped:
    """The first draw, within the interval of the others.

    Resampling pushes absolute errors up and agreement down, so the interval is stretched to the
    estimate where it would leave it out.
    """
    low, high = interval(draws)
    return Bootstrapped(
        mean=number(draws[0]),
        low=number(np.minimum(low, draws[0])),
        high=number(np.maximum(high, draws[0])),
    )


def interval(draws: np.ndarray, level: float = 0.95) -> tuple[float, float]:
    """The percentile interval of one statistic's resamples, or two NaNs."""
    resampled = np.sort(draws[1:][~np.isnan(draws[1:])])
    if np.isnan(draws[0]) or not len(resampled):
        return np.nan, np.nan
    tail = round((1 - level) / 2 * (len(resampled) - 1))
    return float(resampled[tail]), float(resampled[-1 - tail])


def number(value: Any) -> float | None:
    """A float for JSON, which has neither NaN nor infinity."""
    return round(float(value), 6) if np.isfinite(value) else None


def with_interval(found: HasInterval | None, digits: int = 2) -> str | None:
    """Such as `0.25 (0.22 to 0.28)`."""
    if found is None or found.mean is None:
        return None
    text = f"{found.mean:.{digits}f}"
    if found.low is None or found.high is None:
        return text
    return f"{text} ({found.low:.{digits}f} to {found.high:.{digits}f})"
