"""How the evidence from people and the agents' opinion add up to a verdict."""

import pytest

from core.experiments.simulation.decisions import decide
from core.experiments.simulation.results import Comparison, Lift, Offline
from core.experiments.simulation.spec import SimulationSpec


def decided(log, agents, unfelt=None):
    spec = SimulationSpec(arms=["popular", "als"])
    comparison = Comparison(
        arm="als", overall=Lift(users=500, direction=log), groups={}, unfelt=unfelt or {}
    )
    offline = Offline(
        depth=10, users=500, covered=500, scores=[], faults=[], comparisons=[comparison]
    )
    [decision] = decide(spec, offline, {"als": Lift(users=50, direction=agents)}, {})
    return decision


@pytest.mark.parametrize(
    ("log", "agents", "verdict", "needs_live_test"),
    [
        (1, 1, "better", False),
        (1, 0, "better", False),
        (1, -1, "unclear", True),
        (0, 1, "unclear", True),
        (0, 0, "unclear", False),
        (-1, 1, "worse", True),
        (-1, -1, "worse", False),
    ],
)
def test_agents_can_hold_a_candidate_back_but_never_carry_one(
    log, agents, verdict, needs_live_test
):
    decision = decided(log, agents)
    assert decision.verdict == verdict
    assert ("live test" in decision.why) == needs_live_test


def test_a_gap_that_agents_cannot_feel_is_named():
    assert "Its items are more varied" in decided(0, 0, {"variety": 1}).why
