"""The permutation test that tells a trait's effect from an agent's own noise."""

import math
from collections.abc import Sequence

import numpy as np

ALPHA = 0.05
_DRAWS = 4000


def placebo_p(distances: Sequence[np.ndarray], rng: np.random.Generator) -> float:
    """Compute the p-value that the runs with a negated trait differ only by the agent's noise.

    `distances` has one array for each probe, shaped (runs, runs, steps), whose last run had the
    trait negated. If the trait does nothing, any run of a probe could as well have been that one.

    A run's score at a step is its mean distance to the other runs. The statistic sums the score
    over the probes, standardises it, and takes the largest over the steps. The test is exact for up
    to 4,000 assignments, and beyond that samples 4,000.
    """
    scores = [d.sum(axis=1) / (len(d) - 1) for d in distances]
    scores = [s - s.mean(axis=0) for s in scores]
    spread = np.sqrt(sum(s.var(axis=0) for s in scores))
    scores = [s / np.where(spread > 1e-12, spread, np.inf) for s in scores]
    observed = np.sum([s[-1] for s in scores], axis=0).max()

    sizes = [len(s) for s in scores]
    exact = math.prod(sizes) <= _DRAWS
    if exact:
        choices = np.indices(sizes).reshape(len(sizes), -1)
    else:
        choices = np.array([rng.integers(size, size=_DRAWS) for size in sizes])
    null = np.sum([s[c] for s, c in zip(scores, choices, strict=True)], axis=0).max(axis=1)
    extreme = int((null >= observed - 1e-9).sum())
    return extreme / len(null) if exact else (extreme + 1) / (_DRAWS + 1)
