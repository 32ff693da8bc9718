import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import ndcg_score, root_mean_squared_error, top_k_accuracy_score

from core.domain import Decision, Instance, Item, Question, Scale
from core.tasks import bin_labels, chance_level, fault, js_distance, jsd, rating_bin, score

IDS = "abcdefghij"
STARS = Scale(0.5, 5, 0.5)


def instance(task, positives, ids=IDS, ratings=None):
    picks = len(positives) if task == "discrimination" else 0
    question = Question(task, tuple(map(Item, ids)), "key", picks, STARS if ratings else None)
    return Instance("u", 0, question, tuple(positives), ratings or {})


def test_overlap_is_hits_over_picks():
    found = score(instance("discrimination", "abc"), Decision(tuple("cja")))
    assert found == {"overlap@3:10": pytest.approx(2 / 3)}


@pytest.mark.parametrize(
    ("positive", "expected"),
    [("a", (1, 1, 1)), ("c", (0.5, 0.5, 1)), ("d", (0.4307, 0.4307, 0)), ("g", (0, 1 / 3, 0))],
)
def test_ranking_worked_by_hand(positive, expected):
    found = score(instance("ranking", positive), Decision(tuple(IDS)))
    assert (found["ndcg@5"], found["ndcg@10"], found["hr@3"]) == pytest.approx(expected, abs=1e-4)


@given(st.permutations(IDS), st.sampled_from(IDS))
def test_ranking_agrees_with_scikit_learn(order, positive):
    found = score(instance("ranking", positive), Decision(tuple(order)))
    truth, scores = [[item == positive for item in IDS]], [[-order.index(item) for item in IDS]]
    assert found["ndcg@5"] == pytest.approx(ndcg_score(truth, scores, k=5))
    assert found["ndcg@10"] == pytest.approx(ndcg_score(truth, scores, k=10))
    hit = top_k_accuracy_score([IDS.index(positive)], scores, k=3, labels=range(10))
    assert found["hr@3"] == hit


def test_the_release_form_scores_the_first_two_ranks_alike():
    first, second = (score(instance("ranking", p), Decision(tuple(IDS)), "release") for p in "ab")
    assert first["ndcg@10"] == second["ndcg@10"] == 1


def test_chance_levels():
    assert chance_level("overlap@3:6") == 0.5
    assert chance_level("hr@3") == pytest.approx(0.3)
    assert chance_level("ndcg@10") == pytest.approx(0.454, abs=5e-4)
    assert chance_level("ndcg@10", "release") == pytest.approx(0.525, abs=5e-4)
    assert chance_level("rmse") is None


def test_rmse_by_hand_and_against_scikit_learn():
    truth, said = {"a": 4.0, "b": 2.0, "c": 5.0}, {"c": 4.5, "a": 3.0, "b": 4.0}
    found = score(instance("rating", "abc", "abc", truth), Decision(ratings=said))["rmse"]
    assert found == pytest.approx(math.sqrt((1 + 4 + 0.25) / 3))
    assert found == pytest.approx(root_mean_squared_error([4, 2, 5], [3, 4, 4.5]))


@pytest.mark.parametrize(
    "decision",
    [Decision(invalid="cut off"), *(Decision(tuple(x)) for x in ("ab", "abcd", "aab", "abz"))],
)
def test_a_wrong_shape_of_picks_scores_nothing(decision):
    asked = instance("discrimination", "abc")
    assert fault(asked, decision)
    assert score(asked, decision) == {"overlap@3:10": 0}


def test_unusable_rankings_and_ratings_score_the_worst_possible():
    short = score(instance("ranking", "a"), Decision(tuple("abc")))
    assert short == {"ndcg@5": 0, "ndcg@10": 1 / math.log2(11), "hr@3": 0}
    asked = instance("rating", "ab", "ab", {"a": 4.0, "b": 1.0})
    for ratings in ({"a": 4.0}, {"a": 4.0, "b": math.nan}):
        found = score(asked, Decision(ratings=ratings))["rmse"]
        assert found == pytest.approx(math.sqrt((3.5**2 + 4**2) / 2))


counts = st.lists(st.integers(0, 50), min_size=5, max_size=5).filter(any).map(np.array)


@given(counts, counts)
def test_divergences_agree_with_scipy(first, second):
    distance = np.nan_to_num(jensenshannon(first, second))
    assert js_distance(first, second) == pytest.approx(distance, abs=1e-6)
    assert jsd(first, second) == pytest.approx(distance**2 / math.log(2), abs=1e-9)


def test_divergence_by_hand():
    assert jsd(np.array([5, 0]), np.array([0, 2])) == 1
    assert jsd(np.array([1, 0]), np.array([1, 1])) == pytest.approx(0.3113, abs=1e-4)


def test_halves_round_up_into_five_bins():
    assert [rating_bin(n / 2, STARS) for n in range(1, 11)] == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert [rating_bin(r, Scale(1, 5)) for r in (1, 2.49, 2.5, 5, 9)] == [0, 1, 2, 4, 4]
    assert [rating_bin(r, Scale(-10, 10, 0)) for r in (-10, -6.1, 0, 10)] == [0, 0, 2, 4]
    assert bin_labels(STARS)[3] == "3.5–4"
    assert [name for name in bin_labels(Scale(0, 1)) if name] == ["0", "1"]
