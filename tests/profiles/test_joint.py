from functools import partial
from statistics import median

import numpy as np
import pytest
from pydantic import ValidationError

from core.domain import Trait
from core.profiles import ProfileSettings, both_ways, map_traits, template_path
from core.profiles.mapping import statistic
from core.profiles.mapping.design import draw_design
from tests.doubles.noisy import NoisyAgent, probes, probing_trials
from tests.doubles.tangled import TangledAgent

TRAITS = [Trait(text, text) for text in ("likes a", "likes b", "idle c", "idle d")]


def experiment(agent, traits=TRAITS, **settings):
    chosen = ProfileSettings(probing="joint", **settings)
    return map_traits(agent, traits, template_path("ranking"), probes("ranking", 3, 0), chosen)


@pytest.mark.parametrize("interacting, real", [(False, 6), (True, 6), (True, 9)])
def test_real_traits_are_verified_and_few_idle_ones_in_about_32_calls(interacting, real):
    agent = partial(NoisyAgent, interacting=interacting)
    verified, calls = probing_trials(agent, real, "ranking", 10, "joint")
    assert verified["likes"] >= 0.85 * 10 * real
    assert verified["idle"] <= 12 - real  # 5% of them, and its sampling error
    assert (median(calls), max(calls) <= 48) == (32, True)


def test_a_change_of_the_statistic_raises_its_version():
    idle = [cell.p for cell in experiment(NoisyAgent(interacting=True)).attributions[8:]]
    by_version = {1: [0.741, 0.59, 0.832, 0.601, 0.95, 0.101, 0.297, 0.203]}
    assert idle == pytest.approx(by_version[statistic.VERSION], abs=0.003)


def test_traits_whose_effect_reverses_with_anothers_are_verified():
    agent = TangledAgent(lambda signs, pulls: signs.prod() * pulls[0, 0])
    assert [c.verdict for c in experiment(agent).counterfactuals[:2]] == ["verified"] * 2


@pytest.mark.parametrize("traits", [1, 12, 50])
def test_the_design_is_balanced(traits):
    design = draw_design(traits, np.random.default_rng(0))
    assert not design.sum(axis=0).any()
    assert np.abs(design.sum(axis=1)).max() <= max(3, traits / 2)


def test_a_trait_is_attached_from_the_step_where_it_acts():
    policy = experiment(NoisyAgent(noise=0, from_step=2))
    cells = [cell for cell in policy.attributions if cell.trait == "likes a"]
    assert [cell.direct for cell in cells] == [0, 0, 1, 0]
    assert [cell.effect > cell.placebo for cell in cells] == [False, False, True, True]
    assert ["likes a" in ids for ids in policy.attached.values()] == [False, False, True, True]


def test_a_trait_is_pruned_only_if_nothing_is_left_to_explain():
    still = experiment(NoisyAgent(noise=0), TRAITS[1:])
    assert [c.verdict for c in still.counterfactuals] == ["verified", "no effect", "no effect"]
    assert all("idle c" in ids for ids in experiment(NoisyAgent()).attached.values())


def test_unusable_replies_are_counted_and_left_out():
    policy = experiment(NoisyAgent(broken=4))
    assert policy.invalid and policy.counterfactuals[0].verdict == "verified"
    nothing = experiment(NoisyAgent(broken=1))
    assert (nothing.invalid, nothing.attributions) == (32, ())
    assert all(len(ids) == len(TRAITS) for ids in nothing.attached.values())


def test_a_cell_gives_the_calls_that_it_was_measured_on():
    agent = NoisyAgent(noise=0)
    policy = experiment(agent, TRAITS[1:])
    real = next(cell for cell in policy.attributions if cell.changed)
    kept, negated = both_ways(agent, TRAITS[1:], policy, real, seed=0)
    assert (len(kept), len(negated)) == (8, 8)
    assert {output.items for output in kept}.isdisjoint(output.items for output in negated)
    kept, negated = both_ways(agent, TRAITS[1:], policy, policy.attributions[-1], seed=0)
    assert {output.items for output in kept} == {output.items for output in negated}


def test_joint_is_the_default_for_a_model_unless_a_setting_needs_single():
    assert ProfileSettings().is_joint(deterministic=False)
    assert not ProfileSettings().is_joint(deterministic=True)
    assert not ProfileSettings(rule="any-change").is_joint(deterministic=False)
    assert not ProfileSettings(placebo_runs=2).is_joint(deterministic=False)
    with pytest.raises(ValidationError, match="single probing"):
        ProfileSettings(probing="joint", rule="any-change")


def test_policies_stored_before_joint_probing_keep_their_key():
    assert ProfileSettings(probing="single").for_policy(False) == {}
    assert ProfileSettings().for_policy(True) == {}
    assert ProfileSettings().for_policy(False) == {"probing": "joint"}
