"""Item-to-item cosines from training events, for the `item-knn` reference and arm."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from ..datasets import Dataset


class Neighbours:
    """The sum of an item's cosines with a user's items, without an item × item matrix."""

    def __init__(self, dataset: Dataset) -> None:
        from scipy.sparse import csc_array

        users, items, _ = dataset.training_events()
        shape = (dataset.n_users, dataset.n_items)
        self._seen = csc_array((np.ones(len(users), np.int8), (users, items)), shape=shape)
        self._norms = np.sqrt(np.maximum(dataset.popularity, 1))
        self._kinship = lru_cache(maxsize=4)(self._kinship_of)

    def scores(self, train: np.ndarray, candidates: Sequence[int]) -> list[float]:
        kinship = self._kinship(tuple(train.tolist()))
        starts, users = self._seen.indptr, self._seen.indices
        shared = [kinship[users[starts[item] : starts[item + 1]]].sum() for item in candidates]
        return list((shared / self._norms[candidates]).round(9).tolist())

    def all_scores(self, train: np.ndarray) -> np.ndarray:
        """The same for every item, by position."""
        return np.asarray(self._seen.T @ self._kinship(tuple(train.tolist())) / self._norms)

    def _kinship_of(self, train: tuple[int, ...]) -> np.ndarray:
        """For every user, the weight of the items that they share with this one."""
        return np.asarray(self._seen[:, list(train)] @ (1 / self._norms[list(train)]))


_known: WeakKeyDictionary[Dataset, Neighbours] = WeakKeyDictionary()
_building = threading.Lock()


def neighbours(dataset: Dataset) -> Neighbours:
    with _building:
        if dataset not in _known:
            _known[dataset] = Neighbours(dataset)
        return _known[dataset]
