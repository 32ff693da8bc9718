"""The built-in arms: standard recommenders, fitted on training events without their ratings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..datasets import Dataset
from ..domain import Unavailable, method_name, rng_for
from .content import content_vectors
from .neighbours import neighbours

# From some users, and a sparse matrix of their items, to a row of every item's score for each.
Scorer = Callable[[Sequence[str], Any], np.ndarray]

_CELLS = 4_000_000  # scores that are in memory at once
_ALS = {"factors": 32, "regularization": 10.0, "alpha": 10.0, "iterations": 12}


def _random(dataset: Dataset, seed: int) -> Scorer:
    def score(users: Sequence[str], known: Any) -> np.ndarray:
        return np.array([rng_for(seed, "random arm", u).random(dataset.n_items) for u in users])

    return score


def _popular(dataset: Dataset, seed: int) -> Scorer:
    return lambda users, known: np.broadcast_to(dataset.popularity, known.shape)


def _item_knn(dataset: Dataset, seed: int) -> Scorer:
    fitted = neighbours(dataset)
    return lambda users, known: fitted.all_scores(known)


def _content(dataset: Dataset, seed: int) -> Scorer:
    """Score by the cosine between TF-IDF vectors of categories, brand and title words."""
    vectors = content_vectors(dataset, least_events=1)
    return lambda users, known: (vectors @ (known @ vectors).T.toarray()).T


def _als(dataset: Dataset, seed: int) -> Scorer:
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    users, items, _ = dataset.training_events()
    ones = np.ones(len(items), np.float32)
    events = csr_matrix((ones, (users, items)), shape=(dataset.n_users, dataset.n_items))
    with threadpool_limits(1, "blas"):  # `implicit` has threads of its own
        model = AlternatingLeastSquares(**_ALS, random_state=seed % 2**32)
        model.fit(events, show_progress=False)

    def score(users: Sequence[str], known: Any) -> np.ndarray:
        tastes = model.recalculate_user(np.arange(len(users)), csr_matrix(known))
        return np.asarray(tastes @ model.item_factors.T)

    return score


@dataclass(frozen=True)
class BuiltIn:
    """A built-in arm: its name and description on pages, and the function that fits it."""

    label: str
    about: str
    fit: Callable[[Dataset, int], Scorer]


BUILT_IN_ARMS = {
    "random": BuiltIn("Random", "Any item, by lot.", _random),
    "popular": BuiltIn(method_name("popularity"), "What most people chose.", _popular),
    "item-knn": BuiltIn(
        method_name("item-knn"), "What others chose along with the user's items.", _item_knn
    ),
    "content": BuiltIn(
        "Similar content", "What shares categories, makers and words with their items.", _content
    ),
    "als": BuiltIn("ALS", "Matrix factorisation by alternating least squares.", _als),
}


class FittedArm:
    """A built-in arm, fitted on a dataset's training events. It is a `Recommender`.

    It recommends only items that have a training event. If it `adapts`, it treats what a user picks
    in the simulation as part of their history.
    """

    def __init__(self, name: str, dataset: Dataset, seed: int, adapts: bool = True) -> None:
        if dataset.partial:
            raise Unavailable(
                f"The recommender {name} needs all of '{dataset.name}', and only the users of an "
                "imported run are here. Import the whole log."
            )
        self._dataset = dataset
        self._adapts = adapts
        self._score = BUILT_IN_ARMS[name].fit(dataset, seed)
        # Item positions correlate with popularity, so they are shuffled to break ties at random.
        self._servable = rng_for("ties").permutation(np.flatnonzero(dataset.popularity))
        self._own_costs = lru_cache(maxsize=16)(self._costs_after)

    def __call__(self, user: str, picks: Sequence[str], count: int) -> list[str]:
        costs = self._own_costs(user, tuple(picks) if self._adapts else ())
        return [item.id for item in self._dataset.items_at(self._best(costs, count))]

    def top(self, users: Sequence[str], count: int) -> list[np.ndarray]:
        """Give the positions of each user's best `count` items, before any pick."""
        lists = []
        size = max(1, _CELLS // self._dataset.n_items)
        for start in range(0, len(users), size):
            batch = users[start : start + size]
            known = [self._dataset.item_positions(user)[0] for user in batch]
            lists += [self._best(costs, count) for costs in self._costs(batch, known)]
        return lists

    def _costs_after(self, user: str, picks: tuple[str, ...]) -> np.ndarray:
        picked = np.array(self._dataset.positions_of(picks), np.int64)
        known = np.concatenate([self._dataset.item_positions(user)[0], picked])
        return np.asarray(self._costs([user], [known])[0])

    def _costs(self, users: Sequence[str], known: Sequence[np.ndarray]) -> np.ndarray:
        """For each user, minus the score of each servable item. A known item's is infinite."""
        from scipy.sparse import csr_array

        rows = np.repeat(np.arange(len(users)), [len(items) for items in known])
        columns = np.concatenate(known)
        shape = (len(users), self._dataset.n_items)
        matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
        costs = np.negative(self._score(users, matrix), dtype=np.float32, order="C")
        costs[rows, columns] = np.inf
        return np.asarray(costs.take(self._servable, axis=1))

    def _best(self, costs: np.ndarray, count: int) -> np.ndarray:
        near = np.isfinite(costs)
        if count < len(costs):
            near &= costs <= np.partition(costs, count)[count]
        places = np.flatnonzero(near)
        return np.asarray(self._servable[places[np.argsort(costs[places], kind="stable")[:count]]])
