"""Choosing the user whom pages and examples show first."""

from collections import Counter
from functools import lru_cache

import numpy as np

from ..datasets import Dataset

_IDEAL_EVENTS = 80
_CONSIDERED = 40


@lru_cache(maxsize=8)
def example_user(dataset: Dataset) -> str:
    """Choose a user with enough history for every task, a marked taste, and varied ratings.

    Users who were active late in the log are preferred, since an early user's questions can be
    answered just by ruling out the items that came later. Only training events are read, so the
    choice does not favour users whom an agent gets right.
    """
    distance = np.abs(dataset.train_counts.astype(int) - _IDEAL_EVENTS)
    testable = dataset.testable & (dataset.held_out_counts >= min(3, dataset.held_out_counts.max()))
    able = np.flatnonzero(testable) if testable.any() else np.arange(dataset.n_users)
    nearest = able[np.argsort(distance[able], kind="stable")[:_CONSIDERED]]
    # In a small log, the nearest forty may include users with next to no history.
    enough = nearest[dataset.train_counts[nearest] >= min(15, dataset.train_counts[nearest[0]])]
    common = Counter(name for item in dataset.sample[:2000] for name in item.categories)
    size = max(len(dataset.sample[:2000]), 1)

    def interest(user: str) -> float:
        window = dataset.history(user).window(15)
        own = Counter(name for event in window for name in event.item.categories)
        excess = [n / len(window) - common[name] / size for name, n in own.items()]
        marked = sorted(excess)[-3:]
        ratings = [event.rating for event in window if event.rating is not None]
        spread = 0.0
        if ratings:
            spread = np.std(ratings) / (np.ptp(ratings) or 1) * len(set(ratings))
        return float((1 + sum(marked)) * (1 + min(spread, 1.5)))

    users = dataset.user_ids(enough)
    if dataset.has_times:
        users.sort(
            key=lambda user: -max((e.time or 0 for e in dataset.history(user).train), default=0)
        )
        users = users[: max(len(users) // 4, 1)]
    return max(users, key=interest)
