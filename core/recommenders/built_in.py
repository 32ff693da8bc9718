"""The built-in arms: standard recommenders, fitted on training events without their ratings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..datasets import Dataset
from ..domain import Unavailable, method_name, rng_for
from .content import content_vectors
from .neighbours import neighbours
from .serving import Recommender

# From a user, and the positions of their training items and picks, to a score for every item.
Scorer = Callable[[str, np.ndarray], np.ndarray]

_ALS = {"factors": 32, "regularization": 10.0, "alpha": 10.0, "iterations": 12}


def _random(dataset: Dataset, seed: int) -> Scorer:
    return lambda user, known: rng_for(seed, "random arm", user).random(dataset.n_items)


def _popular(dataset: Dataset, seed: int) -> Scorer:
    return lambda user, known: dataset.popularity


def _item_knn(dataset: Dataset, seed: int) -> Scorer:
    fitted = neighbours(dataset)
    return lambda user, known: fitted.all_scores(known)


def _content(dataset: Dataset, seed: int) -> Scorer:
    """Score by the cosine between TF-IDF vectors of categories, brand and title words."""
    vectors = content_vectors(dataset, least_events=1)
    return lambda user, known: vectors @ vectors[known].sum(axis=0)


def _als(dataset: Dataset, seed: int) -> Scorer:
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    def matrix(users: np.ndarray, items: np.ndarray, rows: int) -> csr_matrix:
        ones = np.ones(len(items), np.float32)
        return csr_matrix((ones, (users, items)), shape=(rows, dataset.n_items))

    users, items, _ = dataset.training_events()
    with threadpool_limits(1, "blas"):  # `implicit` has threads of its own
        model = AlternatingLeastSquares(**_ALS, random_state=seed % 2**32)
        model.fit(matrix(users, items, dataset.n_users), show_progress=False)
    return lambda user, known: (
        model.item_factors @ model.recalculate_user(0, matrix(np.zeros_like(known), known, 1))
    )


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


def fit_arm(name: str, dataset: Dataset, seed: int) -> Recommender:
    """Fit a built-in arm on the dataset's training events.

    It recommends only items that have a training event, and treats what a user picks in the
    simulation as part of their history.
    """
    if dataset.partial:
        raise Unavailable(f"The arm {name} needs all of '{dataset.name}', and only a part is here.")
    score = BUILT_IN_ARMS[name].fit(dataset, seed)
    # Item positions correlate with popularity, so they are shuffled to break ties at random.
    servable = rng_for("ties").permutation(np.flatnonzero(dataset.popularity))

    @lru_cache(maxsize=16)
    def scores(user: str, picks: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        picked = np.array(dataset.positions_of(picks), np.int64)
        known = np.concatenate([dataset.item_positions(user)[0], picked])
        fresh = servable[~np.isin(servable, known)]
        return fresh, -np.asarray(score(user, known), float)[fresh]

    def recommend(user: str, picks: Sequence[str], count: int) -> list[str]:
        fresh, costs = scores(user, tuple(picks))
        if count < len(fresh):
            near = costs <= np.partition(costs, count)[count]
            fresh = fresh[near]
            costs = costs[near]
        best = fresh[np.argsort(costs, kind="stable")[:count]]
        return [item.id for item in dataset.items_at(best)]

    return recommend
