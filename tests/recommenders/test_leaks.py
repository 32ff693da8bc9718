"""Where a ranker's hits give away that it saw the held-out events."""

import numpy as np
import pytest

from benchmarks.arm_checks import best, event_matrix, item_knn
from core.recommenders.leaks import CheckedList, Hits, check_list


def leak(likely=0, unlikely=0, rare=0):
    """So many hits among 1,000 likely items, 950 unlikely ones and 50 that are also rare."""
    sizes = {"likely": 1_000, "unlikely": 950, "rare": 50}
    found = (likely, unlikely, rare)
    hits = np.concatenate([np.arange(n) < f for n, f in zip(sizes.values(), found, strict=True)])
    place = np.arange(2_000)
    popularity = np.where(place < 1_950, 100, 1)
    checked = CheckedList(hits, np.where(place < 1_000, 0.1, 0.01), popularity, recalled=0)
    return Hits([checked], users=5_000).leak


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ({"likely": 100, "unlikely": 10}, None),
        ({"likely": 300, "unlikely": 50, "rare": 3}, None),
        ({}, "filtered"),
        ({"likely": 700}, "seen"),
        ({"likely": 200, "unlikely": 110}, "seen"),
        ({"likely": 200, "rare": 15}, "seen"),
    ],
)
def test_too_few_or_too_many_hits_give_a_leak_away(hits, expected):
    assert leak(**hits) == expected


@pytest.mark.parametrize(("whole", "expected"), [(False, None), (True, "seen")])
def test_a_ranker_that_leaves_out_only_training_items(movielens, whole, expected):
    users = np.arange(300)
    scores = item_knn(event_matrix(movielens, whole), users)
    scores[event_matrix(movielens, whole=False)[users].nonzero()] = -np.inf
    lists = zip(movielens.user_ids(users), best(scores), strict=True)
    checked = [check_list(movielens, user, items) for user, items in lists]
    assert Hits(checked, movielens.n_users).leak == expected
