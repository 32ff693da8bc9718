"""The bootstrap: resamples of whole people, each held as how often it draws every person."""

from collections.abc import Iterator

import numpy as np

_CELLS_AT_ONCE = 2_000_000


def resample_counts(rng: np.random.Generator, people: int, resamples: int) -> Iterator[np.ndarray]:
    """Matrices of resamples × people, in batches that bound the memory needed."""
    step = max(1, _CELLS_AT_ONCE // people)
    for start in range(0, resamples, step):
        count = min(step, resamples - start)
        drawn = rng.integers(people, size=(count, people)) + people * np.arange(count)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=count * people)
        yield counts.reshape(count, people).astype(float)
