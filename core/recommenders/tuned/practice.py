"""The split that `tuned` is fitted on: some users' last training events, to be predicted."""

from dataclasses import dataclass

import numpy as np

from ...datasets import Dataset
from ...domain import rng_for

_MOST_USERS = 500
_MOST_TARGETS = 5  # of each user


@dataclass(frozen=True)
class Learner:
    """One user's training events, as indices: their `past`, and the `targets` that follow it."""

    position: int
    past: np.ndarray
    targets: np.ndarray


def practice_split(dataset: Dataset) -> tuple[list[Learner], np.ndarray]:
    """Draw the users to fit on, and mark the training events that are not their targets.

    Indices are into `dataset.training_events()`.
    """
    counts = dataset.train_counts
    ends = np.cumsum(counts)
    able = rng_for("tuned").permutation(np.flatnonzero(counts >= 2))
    # Long histories come first, since most cohorts are drawn from them.
    able = able[np.argsort(counts[able] < 4 * _MOST_TARGETS, kind="stable")][:_MOST_USERS]
    known = np.ones(int(ends[-1]), bool)
    learners = []
    for position in able.tolist():
        events = np.arange(ends[position] - counts[position], ends[position])
        targets = min(_MOST_TARGETS, max(1, len(events) // 5))
        learners.append(Learner(position, events[:-targets], events[-targets:]))
        known[events[-targets:]] = False
    return learners, known


def recency(count: int) -> np.ndarray:
    """Weigh a history's events, oldest first, so that a weight halves every eight events."""
    return np.asarray(0.5 ** (np.arange(count)[::-1] / 8))
