"""Offline metrics of recommendation lists, each as one value for each user.

Lists hold items' positions, best first. A user whom a metric can't measure gets NaN.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..datasets import Dataset
from ..stats.ranks import rank_weights
from .content import content_vectors


class OfflineMetrics:
    """Measures lists for some `users`, against the held-out events and any real `ratings`."""

    def __init__(
        self,
        dataset: Dataset,
        users: Sequence[str],
        ratings: Mapping[str, Mapping[str, float]] | None = None,
    ) -> None:
        self._held_out = [set(dataset.item_positions(user)[1].tolist()) for user in users]
        # Hardly two titles share a word, so titles count only where there is nothing else.
        self._content = content_vectors(dataset, words="categories" not in dataset.fields)
        self._novelty = _novelty(dataset.popularity)
        self._ratings = None
        if ratings is not None:
            given = (ratings.get(user, {}) for user in users)
            self._ratings = [
                dict(zip(dataset.positions_of(own), own.values(), strict=True)) for own in given
            ]

    def of(self, lists: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """Measure one list for each user: recall, nDCG, variety, novelty and any real rating."""
        recall, ndcg = np.array(list(map(_accuracy, lists, self._held_out))).reshape(-1, 2).T
        metrics = {
            "recall": recall,
            "ndcg": ndcg,
            "variety": _variety(lists, self._content),
            "novelty": np.array([self._novelty[x].mean() if len(x) else np.nan for x in lists]),
        }
        if self._ratings is not None:
            metrics["rating"] = np.array(list(map(_real_rating, lists, self._ratings)))
        return metrics


def _accuracy(items: np.ndarray, held_out: set[int]) -> tuple[float, float]:
    """The share of the held-out items that are listed, and the list's nDCG."""
    if not (len(items) and held_out):
        return np.nan, np.nan
    hits = [item in held_out for item in items.tolist()]
    weights = rank_weights(len(items))
    return sum(hits) / len(held_out), weights[hits].sum() / weights[: len(held_out)].sum()


def _real_rating(items: np.ndarray, ratings: Mapping[int, float]) -> float:
    """The mean rating of those listed items that have one, weighing the top more."""
    given = np.array([ratings.get(item, np.nan) for item in items.tolist()])
    known = ~np.isnan(given)
    if not known.any():
        return np.nan
    return float(np.average(given[known], weights=rank_weights(len(items))[known]))


def _variety(lists: Sequence[np.ndarray], content: Any) -> np.ndarray:
    """One minus the mean cosine between the content of two items of a list."""
    from scipy.sparse import csr_array

    described = content.count_nonzero(axis=1) > 0
    rows = np.repeat(np.arange(len(lists)), [len(items) for items in lists])
    columns = np.concatenate([np.zeros(0, int), *lists])
    shape = (len(lists), content.shape[0])
    listed = csr_array((described[columns].astype(float), (rows, columns)), shape=shape)
    sizes = listed.sum(axis=1)
    cosines = (listed @ content).power(2).sum(axis=1) - sizes
    pairs = np.where(sizes > 1, sizes * (sizes - 1), np.nan)
    return np.asarray(1 - cosines / pairs)


def _novelty(popularity: np.ndarray) -> np.ndarray:
    """For each item, the share of training events that went to more popular items."""
    ascending = np.sort(popularity)
    up_to = np.cumsum(ascending)[np.searchsorted(ascending, popularity, side="right") - 1]
    return np.asarray(1 - up_to / max(ascending.sum(), 1))
