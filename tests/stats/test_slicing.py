import numpy as np
import pytest

from core.stats.intervals import mean_of
from core.stats.slicing import WeightedScores

USERS = np.repeat(np.arange(60), 4)


def trial(seed, weaker_by=0.0):
    """Slices of users, small and large, and slices of items. Most scores are hits."""
    rng = np.random.default_rng(seed)
    of_users = [
        (rng.random(60) < share)[USERS] | (USERS == 0) for share in (0.1, 0.2, 0.3, 0.5) * 2
    ]
    slices = np.array([rng.random(240) < share for share in (0.3, 0.1, 0.5) * 2] + of_users)
    hits = rng.random(240) < rng.beta(8, 2, 60)[USERS] - weaker_by * slices[0]
    scores = WeightedScores(USERS, hits.astype(float), np.ones(240))
    return scores.corrected_p(slices, rng, 99) <= 0.05


def test_with_nothing_planted_about_one_trial_in_twenty_flags_a_slice():
    assert 0.03 <= np.mean([trial(seed).any() for seed in range(600)]) <= 0.07


def test_a_planted_slice_is_found():
    assert np.mean([trial(seed, 0.4)[0] for seed in range(40)]) >= 0.9


def test_repeating_a_users_score_adds_no_certainty():
    own = np.random.default_rng(0).random(60)
    mean = WeightedScores(USERS, own[USERS], np.ones(240)).mean(np.ones(240, bool))
    assert mean.interval == pytest.approx(mean_of(own).interval)


def test_equal_scores_flag_nothing():
    scores = WeightedScores(USERS, np.full(240, 0.1), np.ones(240) / 3)
    assert scores.corrected_p(np.array([USERS < 9]), np.random.default_rng(0)) == [1.0]
