import numpy as np
import pytest
from scipy.sparse import csr_array

from core.recommenders.built_in import BUILT_IN_ARMS, FittedArm
from core.recommenders.neighbours import neighbours
from core.recommenders.serving import Server


@pytest.mark.parametrize("name", BUILT_IN_ARMS)
def test_an_arm_is_seeded_and_serves_nothing_known(small, name):
    ranked = FittedArm(name, small, 0)("u1", [], 30)
    assert len(set(ranked) - {event.item.id for event in small.history("u1").train}) == 30
    assert FittedArm(name, small, 0)("u1", [], 10) == ranked[:10]


@pytest.mark.parametrize("name", ["item-knn", "content", "als"])
def test_an_arm_that_can_learn_folds_picks_in(small, name):
    arm = FittedArm(name, small, 0)
    *before, a, b, c = arm("u1", [], 300)
    assert arm("u1", [a, b, c], 30) != before[:30]


@pytest.mark.parametrize("name", BUILT_IN_ARMS)
def test_lists_made_in_bulk_are_those_that_are_served(small, name):
    arm = FittedArm(name, small, 0)
    users = ["u1", "u2", "u3"]
    lists = [[item.id for item in small.items_at(own)] for own in arm.top(users, 8)]
    assert lists == [arm(user, [], 8) for user in users]


def test_the_item_knn_arm_scores_as_the_reference_does(small):
    train, fitted = small.item_positions("u1")[0], neighbours(small)
    known = csr_array(np.isin(np.arange(small.n_items), train)[None].astype(float))
    assert np.allclose(fitted.all_scores(known)[0, :50], fitted.scores(train, list(range(50))))


def test_a_recommender_that_ignores_the_history_is_asked_for_more(small):
    known = [event.item.id for event in small.history("u1").train]
    fresh = [item.id for item in small.sample if item.id not in known]
    server = Server(small, lambda user, picks, count: [*known, *fresh][:count], "u1")
    assert [item.id for item in server.page(3, shown=fresh[:1])] == fresh[1:4]
    assert server.skipped == {"known": set(known)}
