import numpy as np
import pytest
from scipy import stats

from core.domain import Scale
from core.runs.scoring.scores import Cell, Key, Rows, Totals
from core.runs.scoring.summary import pair_rows
from core.runs.scoring.verdict import pair_sentence
from core.stats.intervals import holm, lift_of, mean_of
from core.tasks import Setting

THREE = Setting("discrimination", 3)


def overlaps(scores):
    """From each user's score."""
    return Totals(
        THREE, rows=Rows(list(map(str, scores)), np.array([[1.0, x] for x in scores.values()]))
    )


def ratings(rng, truth, spread):
    """Totals for users who rate `truth` (bins, user × item), and an agent that errs by `spread`."""
    said = np.clip(np.round(truth + rng.normal(size=truth.shape) * spread), 0, 4).astype(int)
    rows = {
        str(user): np.array([len(t), ((t - s) ** 2).sum(), *np.bincount(5 * t + s, minlength=25)])
        for user, (t, s) in enumerate(zip(truth, said, strict=True))
    }
    return Totals(Setting("rating"), Scale(1, 5), Rows(list(rows), np.array(list(rows.values()))))


def pairs(**totals):
    group = {Key("e", name, "", THREE): Cell(t, t) for name, t in totals.items()}
    return pair_rows("overlap@3:10", group)


def test_the_interval_and_the_paired_test_agree_with_scipy():
    first, second = np.random.default_rng(0).random((2, 25))
    outside = stats.ttest_rel(first, second)
    gap = overlaps(dict(enumerate(first))).minus(overlaps(dict(enumerate(second))), THREE.label)
    assert gap.p == pytest.approx(outside.pvalue)
    assert gap.interval == pytest.approx(tuple(outside.confidence_interval()))


def test_holm_worked_by_hand():
    adjusted, levels = zip(*holm([0.04, 0.01, 0.03, 0.005]), strict=True)
    assert adjusted == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert levels == pytest.approx([0.05, 0.05 / 3, 0.025, 0.0125])


def test_two_equal_methods_are_called_different_about_one_time_in_twenty():
    rng, called = np.random.default_rng(1), 0
    for _ in range(1000):
        ease = rng.uniform(0.2, 0.9, 20)
        a, b = (overlaps(dict(enumerate(rng.binomial(15, ease) / 15))) for _ in range(2))
        called += pairs(a=a, b=b)[0].real
    assert 35 <= called <= 65


def test_holm_keeps_that_rate_for_a_family_of_equal_methods():
    rng, called = np.random.default_rng(2), 0
    for _ in range(300):
        ease = rng.uniform(0.2, 0.9, 20)
        equal = {name: overlaps(dict(enumerate(rng.binomial(15, ease) / 15))) for name in "abcde"}
        called += any(pair.real for pair in pairs(**equal))
    assert called <= 21


def test_the_bootstrap_is_calibrated_for_pooled_metrics():
    rng, called, covered = np.random.default_rng(3), {"rmse": 0, "jsd": 0}, 0

    def people(count):
        truth = np.clip(
            np.round(rng.normal(rng.normal(2.6, 0.5, (count, 1)), 1, (count, 10))), 0, 4
        )
        return truth.astype(int), rng.uniform(0.5, 1.5, (count, 1))

    true_rmse = ratings(rng, *people(5000)).value("rmse")
    for _ in range(300):
        users = people(25)
        a, b = ratings(rng, *users), ratings(rng, *users)
        for metric in called:
            called[metric] += a.minus(b, metric).p <= 0.05
        low, high = a.interval("rmse")
        covered += low <= true_rmse <= high
    assert 7 <= called["rmse"] <= 24
    assert called["jsd"] <= 24
    assert 276 <= covered <= 296


def test_a_method_that_lacks_users_is_compared_on_the_shared_ones():
    full = overlaps({user: 0.9 if user < 10 else 0.1 for user in range(30)})
    part = overlaps({user: 0.7 + 0.01 * (user % 3) for user in range(10)})
    [pair] = pairs(part=part, full=full)
    assert (pair.method, pair.users, pair.real) == ("full", 10, True)
    said = pair_sentence(pair, theirs=0.5)
    assert said == "full beats part by 19 points (95% interval 18 to 20), a large gap."
    assert pairs(a=overlaps({1: 0.5}), b=overlaps({2: 0.5})) == []


def test_the_users_needed_would_show_the_gap_four_times_in_five():
    gaps = 0.03 + 0.12 * stats.zscore(np.arange(20), ddof=1)
    [pair] = pairs(
        a=overlaps(dict(enumerate(0.5 + gaps))), b=overlaps(dict.fromkeys(range(20), 0.5))
    )
    assert pair_sentence(pair, 0.5).endswith("told apart with 20 users; that would take about 130.")
    trials = np.random.default_rng(4).normal(0.03, 0.12, (2000, pair.needed))
    assert (stats.ttest_1samp(trials, 0, axis=1).pvalue <= 0.05).mean() == pytest.approx(
        0.8, abs=0.03
    )


def test_nothing_is_claimed_from_one_user_or_from_no_spread():
    assert overlaps({1: 0.6}).interval(THREE.label) == (0, 1)
    exact = stats.binomtest(10, 10).proportion_ci()
    assert overlaps(dict.fromkeys(range(10), 1.0)).interval(THREE.label) == pytest.approx(exact)
    [lone] = pairs(a=overlaps({1: 1.0}), b=overlaps({1: 0.0}))
    assert pair_sentence(lone, 0.5) == "a and b can't be told apart with 1 user."
    [same] = pairs(a=overlaps({1: 0.2, 2: 0.7}), b=overlaps({1: 0.2, 2: 0.7}))
    assert pair_sentence(same, 0.5) == "a and b score the same on this measure."
    assert mean_of([1 / 3] * 3).p == 0.25


def test_a_lifts_interval_covers_the_truth_for_all_candidates_at_once():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(400):
        level = rng.gamma(2, size=150)
        base, *candidates = rng.poisson(level * np.array([[1], [1], [1.2], [1.5], [0.5]]))
        lifts = (lift_of(own, base, tests=4) for own in candidates)
        truths = zip(lifts, (0, 0.2, 0.5, -0.5), strict=True)
        covered += all(low <= truth <= high for (_, low, high), truth in truths)
    assert 0.93 <= covered / 400 <= 0.98


def test_there_is_no_lift_over_next_to_nothing():
    assert lift_of(np.ones(50), np.eye(50)[0]) is None
