"""Item-based nearest neighbours on training events, for the `item-knn` reference and arm."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..datasets import Dataset
from ..tasks.samplers.protocol import once_per_dataset


class Neighbours:
    """Scores an item by the sum of its cosine similarities with a user's items.

    It goes through the users who share those items, so it needs no item × item matrix.
    """

    def __init__(self, dataset: Dataset) -> None:
        from scipy.sparse import csc_array

        users, items, _ = dataset.training_events()
        shape = (dataset.n_users, dataset.n_items)
        self._seen = csc_array((np.ones(len(users), np.int8), (users, items)), shape=shape)
        self._norms = np.sqrt(np.maximum(dataset.popularity, 1))
        self._overlap = lru_cache(maxsize=4)(self._overlap_with)

    def scores(self, train: np.ndarray, candidates: Sequence[int]) -> list[float]:
        """Score the `candidates` for a user whose items are `train`. Items are positions."""
        overlap = self._overlap(tuple(train.tolist()))
        starts = self._seen.indptr
        users = self._seen.indices
        shared = [overlap[users[starts[item] : starts[item + 1]]].sum() for item in candidates]
        return list((shared / self._norms[candidates]).round(9).tolist())

    def all_scores(self, known: Any) -> np.ndarray:
        """Score every item for each row of `known`, a sparse matrix of users by their items."""
        overlap = self._seen @ known.multiply(1 / self._norms).T
        return np.asarray((overlap.T @ self._seen).toarray() / self._norms)

    def _overlap_with(self, train: tuple[int, ...]) -> np.ndarray:
        """For every user, sum 1 / √popularity over the items of `train` that they have too."""
        return np.asarray(self._seen[:, list(train)] @ (1 / self._norms[list(train)]))


@once_per_dataset
def neighbours(dataset: Dataset) -> Neighbours:
    """Return the dataset's item-kNN model, which is built on first use."""
    return Neighbours(dataset)
