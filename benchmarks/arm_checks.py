"""How often the check of an arm catches a ranker that saw held-out events, or doubts an honest one.

    python -m benchmarks.arm_checks DATASET [--trials 10] [--show]

Each kind of ranker is fitted on training events and on the whole log, and lists items with and
without those that it knows the user to have. One fitted on the whole log may also leave out just
the training items. A trial checks the lists of a random 300 to 2,000 users, cut to a length of
10, 25 or 50.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from core.datasets import Dataset
from core.domain import rng_for
from core.recommenders.content import content_vectors
from core.recommenders.leaks import MOST_USERS, Hits, check_list
from core.stats.intervals import wilson
from core.workspace import Workspace

LENGTHS = (10, 25, 50)
EASE_ITEMS = 3_000  # the most popular ones, since EASE inverts a matrix of items by items
Ranker = Callable[[Any, np.ndarray], np.ndarray]  # from events and users to their rows of scores


def als(factors: int) -> Ranker:
    def scores(events: Any, users: np.ndarray) -> np.ndarray:
        model = AlternatingLeastSquares(factors, 10.0, 10.0, iterations=8, random_state=0)
        model.fit(events.sign(), show_progress=False)
        return np.asarray(model.user_factors[users] @ model.item_factors.T)

    return scores


def bpr(events: Any, users: np.ndarray) -> np.ndarray:
    model = BayesianPersonalizedRanking(64, iterations=100, num_threads=1, random_state=0)
    model.fit(events.sign(), show_progress=False)
    return np.asarray(model.user_factors[users] @ model.item_factors.T)


def ease(events: Any, users: np.ndarray) -> np.ndarray:
    chosen = events.sign()
    kept = np.argsort(-chosen.getnnz(axis=0), kind="stable")[:EASE_ITEMS]
    chosen = chosen[:, kept]
    inverse = np.linalg.inv((chosen.T @ chosen).toarray() + 100 * np.eye(len(kept), dtype="f"))
    weights = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    scores = np.full((len(users), events.shape[1]), -np.inf, np.float32)
    scores[:, kept] = chosen[users] @ weights
    return scores


def item_knn(events: Any, users: np.ndarray, recent: bool = False) -> np.ndarray:
    chosen = events.sign()
    unit = csr_matrix(chosen.multiply(1 / np.sqrt(chosen.getnnz(axis=0) + 5)))
    history = events[users] if recent else chosen[users]
    return np.asarray((history @ unit.T @ unit).toarray())


def next_item(events: Any, users: np.ndarray) -> np.ndarray:
    """Score what other users chose around the same place as this user's latest items."""
    latest = events[users].power(3)
    weights = csr_matrix(events.multiply(1 / np.sqrt(events.getnnz(axis=0) + 5)))
    return np.asarray((latest @ weights.T).power(2).toarray() @ weights)


def rankers() -> dict[str, Ranker]:
    """The kinds that learn from a log, so that they can learn too much."""
    return {
        "ALS, 32 factors": als(32),
        "ALS, 96 factors": als(96),
        "BPR": bpr,
        "EASE": ease,
        "item-kNN": item_knn,
    }


def other_rankers(dataset: Dataset) -> dict[str, Ranker]:
    """Further kinds, weak and strong, that are only fitted honestly."""
    content = content_vectors(dataset)
    rng = rng_for("random ranker")
    return {
        "random": lambda events, users: rng.random((len(users), dataset.n_items), np.float32),
        "popular": lambda events, users: np.tile(dataset.popularity * 1.0, (len(users), 1)),
        "ALS, 4 factors": als(4),
        "ALS, 10 factors": als(10),
        "next item": next_item,
        "ALS reversed": lambda events, users: -als(32)(events, users),
        "content": lambda events, users: (content @ (events[users] @ content).T.toarray()).T,
        "item-kNN with recency": lambda events, users: item_knn(events, users, recent=True),
    }


def event_matrix(dataset: Dataset, whole: bool) -> Any:
    """Users by items. A cell's weight halves with every eight events that came after it."""
    users, items, _ = dataset.training_events()
    if whole:
        later_users, later_items, _ = dataset.held_out_events()
        order = np.argsort(np.concatenate([users, later_users]), kind="stable")
        users = np.concatenate([users, later_users])[order]
        items = np.concatenate([items, later_items])[order]
    after = np.searchsorted(users, users, side="right") - np.arange(len(users)) - 1
    weights = np.maximum(0.5 ** (after / 8), 1e-3).astype(np.float32)
    return csr_matrix((weights, (users, items)), shape=(dataset.n_users, dataset.n_items))


def files(dataset: Dataset, users: np.ndarray) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield each file's group, its ranker's name and the users' lists."""
    training = event_matrix(dataset, whole=False)
    for whole in (False, True):
        events = event_matrix(dataset, whole)
        kinds = rankers() if whole else rankers() | other_rankers(dataset)
        for name, ranker in kinds.items():
            scores = np.array(ranker(events, users), np.float32)
            fitted = "whole log" if whole else "honest"
            yield f"{fitted}, unfiltered", name, best(scores)
            if whole:
                scores[training[users].nonzero()] = -np.inf
                yield f"{fitted}, training items filtered", name, best(scores)
            scores[events[users].nonzero()] = -np.inf
            yield f"{fitted}, filtered", name, best(scores)


def best(scores: np.ndarray) -> np.ndarray:
    top = np.argpartition(-scores, max(LENGTHS))[:, : max(LENGTHS)]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--trials", type=int, default=10, help="for each file")
    parser.add_argument("--show", action="store_true", help="list the trials that went wrong")
    given = parser.parse_args()
    dataset = Workspace().datasets.open(given.dataset)
    users = dataset.shuffled_users(1)[:MOST_USERS]
    ids = dataset.user_ids(users)
    flagged = defaultdict(list)
    with threadpool_limits(1):
        for group, name, lists in files(dataset, users):
            checked = {
                length: [check_list(dataset, user, lists[n, :length]) for n, user in enumerate(ids)]
                for length in LENGTHS
            }
            for trial in range(given.trials):
                rng = rng_for("arm checks", group, name, trial)
                drawn = rng.permutation(len(ids))[: rng.integers(300, len(ids) + 1)]
                length = LENGTHS[trial % len(LENGTHS)]
                hits = Hits([checked[length][n] for n in drawn], dataset.n_users)
                flagged[group].append(hits.leak is not None)
                if given.show and flagged[group][-1] != group.startswith("whole"):
                    print(f"{group}, {name}, {len(drawn)} users, top {length}: {hits.found} hits")
    for group, found in flagged.items():
        low, high = wilson(sum(found), len(found))
        print(f"{group}: {sum(found)} of {len(found)} flagged ({abs(low):.0%} to {high:.0%})")


if __name__ == "__main__":
    main()
