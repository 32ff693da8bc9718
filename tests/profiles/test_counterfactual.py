from collections import Counter

import numpy as np
import pytest

from core.domain import Scale, Step, StepOutput, Trait
from core.profiles import ProfileSettings, map_traits, template_path
from core.profiles.mapping.change import change
from core.profiles.mapping.placebo import placebo_p
from tests.doubles.noisy import NoisyAgent, probes

TEXTS = ["likes a", "likes b", "likes c", "idle d", "idle e", "idle f"]
TRAITS = [Trait(text, text) for text in TEXTS]


def experiment(agent, task="ranking", seed=0, **settings):
    questions = probes(task, 8, seed)
    single = ProfileSettings(probing="single", **settings)
    return map_traits(agent, TRAITS, template_path(task), questions, single)


def verified_shares(task, trials, **settings):
    verified = Counter(
        tested.trait.split()[0]
        for seed in range(trials)
        for tested in experiment(NoisyAgent(), task, seed, **settings).counterfactuals
        if tested.verdict == "verified"
    )
    return verified["likes"] / (3 * trials), verified["idle"] / (3 * trials)


@pytest.mark.parametrize("task", ["ranking", "discrimination"])
def test_the_placebo_verifies_real_traits_and_few_idle_ones(task):
    real, idle = verified_shares(task, 40)
    assert real >= 0.8
    assert idle <= 0.06


def test_the_any_change_rule_accepts_idle_traits_of_a_noisy_agent():
    real, idle = verified_shares("ranking", 10, rule="any-change")
    assert real == 1
    assert idle > 0.8


def test_a_deterministic_engine_needs_no_reruns_and_prunes_idle_traits():
    agent = NoisyAgent(noise=0)
    policy = experiment(agent)
    assert agent.asked == 8 * (len(TRAITS) + 1)
    assert [c.verdict for c in policy.counterfactuals] == ["verified"] * 3 + ["no effect"] * 3
    assert all(ids == tuple(TEXTS[:3]) for ids in policy.attached.values())


def test_the_first_step_that_moves_is_the_direct_one():
    policy = experiment(NoisyAgent(noise=0, from_step=2))
    cells = [cell for cell in policy.attributions if cell.trait == "likes a"]
    assert [cell.changed for cell in cells] == [0, 0, 1, 1]
    assert [cell.direct for cell in cells] == [0, 0, 1, 0]
    assert [bool(ids) for ids in policy.attached.values()] == [False, False, True, True]


def test_an_inconclusive_trait_earns_more_probes_and_is_never_pruned():
    policy = experiment(NoisyAgent())
    unsure = [c for c in policy.counterfactuals if c.verdict == "inconclusive"]
    assert unsure
    assert {c.probes for c in unsure} == {8}
    assert all(c.trait in ids for c in unsure for ids in policy.attached.values())


def test_unusable_replies_are_counted_and_left_out():
    policy = experiment(NoisyAgent(broken=4))
    assert policy.invalid > 0
    assert not any(t.after.invalid for c in policy.counterfactuals for t in c.trials)


def test_the_permutation_test_on_a_case_worked_by_hand():
    # In each of two probes the last of three runs is the only outlier: 1 assignment of 3 × 3.
    distances = np.array([[0, 0, 1], [0, 0, 1], [1, 1, 0]], float)[..., None]
    assert placebo_p([distances] * 2, np.random.default_rng(0)) == pytest.approx(1 / 9)
    assert placebo_p([np.zeros((3, 3, 1))], np.random.default_rng(0)) == 1


@pytest.mark.parametrize(
    ("output", "first", "second", "expected"),
    [("set", "abc", "cba", 0), ("set", "abc", "abd", 0.5), ("order", "abc", "bac", 1 / 3)],
)
def test_changes_of_sets_and_orders(output, first, second, expected):
    a, b = StepOutput("s", tuple(first)), StepOutput("s", tuple(second))
    assert change(Step("s", "", "", output), a, b, None) == pytest.approx(expected)


@pytest.mark.parametrize(("rating", "expected"), [(3.25, 0), (4, 0.25)])
def test_a_rating_must_move_by_more_than_a_quarter_star(rating, expected):
    a, b = StepOutput("s", ratings={"x": 3}), StepOutput("s", ratings={"x": rating})
    assert change(Step("s", "", "", "number"), a, b, Scale(1, 5)) == expected
