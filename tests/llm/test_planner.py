import pytest

from core import EvaluationSpec
from core.domain import EngineSpec
from core.llm import CostEstimate
from core.llm.planner import plan, smallest_gap
from core.profiles import ProfileSettings

MODEL = EngineSpec("openai:gpt-6-luna")
TEN = CostEstimate(calls=1, most_calls=1, cost_low=5, cost_high=10, users=10, eligible=50, runs=5)


def estimated(workspace, dataset, **fields):
    spec = EvaluationSpec(engines=(MODEL,), users=2, **fields)
    return workspace.estimate(spec, dataset)


def test_the_parts_name_methods_and_stages_and_add_up(workspace, small):
    found = estimated(workspace, small, methods=("recagent", "semantic", "apg"), tasks=("ranking",))
    assert {(p.methods, p.stage): (p.calls, p.most_calls) for p in found.parts} == {
        (("semantic", "apg"), "Extract traits"): (6, 6),
        (("semantic", "apg"), "Consolidate"): (2, 2),
        (("recagent",), "Fill in the form"): (2, 2),
        (("apg",), "Negate traits"): (24, 24),
        (("apg",), "Probe"): (64, 96),
        **{((method,), "Decide"): (10, 10) for method in ("recagent", "semantic", "apg")},
    }
    assert sum(part.cost_high for part in found.parts) == pytest.approx(found.cost_high)
    assert (found.users, found.runs, found.notes) == (2, 5, ())


def test_single_probing_is_estimated_as_such(workspace, small):
    single = ProfileSettings(probing="single")
    found = estimated(workspace, small, methods=("apg",), tasks=("ranking",), profile=single)
    assert [(p.calls, p.most_calls) for p in found.parts if p.stage == "Probe"] == [(102, 272)]


def test_rating_runs_that_repeat_a_question_are_pointed_out(workspace, small):
    asked = {"engines": (MODEL,), "methods": ("none",), "tasks": ("rating",), "users": 999}
    assert "same question reshuffled" in workspace.estimate(EvaluationSpec(**asked), small).sentence
    assert not workspace.estimate(EvaluationSpec(**asked, runs=1), small).notes


def test_a_budget_buys_users_up_to_those_that_there_are():
    assert (plan(TEN, 20).users, plan(TEN, 20).most_users) == (20, 40)
    assert "covers all 50 users" in plan(TEN, 500).sentence
    assert "up to 50, which is all that the dataset has" in plan(TEN, 30).sentence
    assert "dataset" not in plan(TEN, 20).sentence
    assert plan(TEN, 0.1).sentence == "$0.10 does not cover one user."
    assert plan(TEN, 1).gap is None
    assert plan(CostEstimate(users=3, cost_low=None, cost_high=None), 30) is None


def test_the_smallest_gap_on_a_case_worked_by_hand():
    # (2.093 + 0.861) * sqrt((0.12² + 0.33² / 5) / 20), with t on 19 degrees of freedom.
    assert smallest_gap(20, 5) == pytest.approx(0.1256, abs=0.0005)
