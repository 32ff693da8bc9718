"""Whether the simulation gets right what is known, and says so when it is wrong."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.known_arms import flatterer, of_quality
from core.datasets import from_frames, planted
from core.experiments.simulation.job import SimulationJob
from core.experiments.simulation.results import SimulationUnit
from core.experiments.simulation.spec import SimulationSpec
from core.experiments.simulation.summary import agreement
from core.experiments.simulation.tables import score_text
from core.experiments.simulation.verdict import headline
from core.runs.context import RunContext
from tests.laid_out import printed_sections

MADE = planted(users=40, items=400)


def means(summary, metric):
    return [row.mean for row in summary.results if row.metric == metric]


def test_arms_of_known_quality_come_out_in_order_and_better_ones_keep_users(tested):
    arms = {f"q{share}": of_quality(MADE, share) for share in (0, 0.5, 1)}
    summary, _ = tested(arms, pages=5, users=20, control=True)
    for metric in ("satisfaction", "pick_rate", "pages"):
        assert np.diff(means(summary, metric)).min() > 0, metric
    assert summary.reality[1].verdict == "agrees"
    assert summary.verdict.startswith("Ship q1: it beats q0")
    assert {row.method for row in summary.control.results} == {"none"}
    assert sum(len(segment.users) for segment in summary.by_segment.segments) == 20
    sections = printed_sections(SimulationSpec(), summary, ["By segment"])
    assert "Satisfaction by segment" in [section.title for section in sections]


def test_an_arm_that_pleases_only_the_agent_is_not_shipped(tested, space):
    summary, _ = tested({"als": "als", "rigged": flatterer(space.lab("small"))}, users=25)
    [decision] = summary.decisions
    assert (decision.verdict, decision.agents.direction) == ("unclear", 1)
    assert "only a live test can confirm" in decision.why
    assert "real people" not in summary.verdict.lower()


def test_the_same_items_satisfy_less_with_the_best_last(tested, space):
    favourites = flatterer(space.lab("small"))

    def best_first(user, picks, count):
        ranking = favourites(user, picks, count)
        return [*ranking[:2], *ranking[-3:]]

    arms = {"first": best_first, "last": lambda *asked: best_first(*asked)[::-1]}
    summary, _ = tested(arms, users=25, pages=1)
    assert summary.decisions[0].agents.direction == -1


def test_an_arm_has_no_gap_with_itself(tested):
    summary, _ = tested(["popular", "popular"], users=20, pages=1)
    [gap] = summary.reality
    assert (gap.other, gap.simulated, gap.real) == ("popular (2)", 0, 0)
    assert gap.verdict == "no difference"


def test_equal_arms_are_called_different_one_time_in_twenty():
    trials = np.random.default_rng(0).normal(size=(2000, 20))
    called = np.mean([agreement(gaps, [0, 0]) == "simulated only" for gaps in trials])
    assert called == pytest.approx(0.05, abs=0.012)


@pytest.mark.parametrize(
    ("simulated", "real", "verdict"),
    [
        ([1, 1.1] * 5, [2, 3] * 5, "agrees"),
        ([1, 1.1] * 5, [-2, -3] * 5, "disagrees"),
        ([1, -1] * 5, [2, 3] * 5, "real only"),
        ([1, -1] * 10, [1, -1] * 10, "no difference"),
        ([1, 1], [1, 1], "unchecked"),  # two users who agree prove nothing
        ([1, 1.1] * 5, [1], "unchecked"),
    ],
)
def test_verdicts(simulated, real, verdict):
    assert agreement(simulated, real) == verdict


def test_the_truth_is_averaged_over_what_was_served_and_reaches_no_agent(tested, space, small):
    users = small.user_ids(range(3))
    fresh = {u: [e.item.id for e in small.history(u).held_out][:4] for u in users}
    rows = [("ab"[n // 2], u, item, n) for u in users for n, item in enumerate(fresh[u])]
    arms = pd.DataFrame(rows, columns=["arm", "user", "item", "rank"])
    truth = pd.DataFrame([(u, fresh[u][n], r) for u in users for n, r in enumerate((5, 4, 1))])
    truth.columns = ["user", "item", "rating"]
    first, _ = tested([arms], truth=truth, pages=1, page_size=2)
    second, _ = tested([arms], truth=truth.assign(rating=6 - truth["rating"]), pages=1, page_size=2)
    assert (first.reality[0].real, second.reality[0].real) == (3.5, -3.5)
    assert "covers 9 of the 12 served (75%)" in first.caveat
    assert first.results == second.results


def test_held_out_events_change_only_the_real_side(small, tmp_path):
    held_out = {
        (u, e.item.id) for u in MADE.events["user"].unique() for e in small.history(u).held_out
    }
    later = [
        pair in held_out for pair in zip(MADE.events["user"], MADE.events["item"], strict=True)
    ]
    events = MADE.events.assign(rating=MADE.events["rating"].mask(later, 1.0))
    changed = from_frames(events, MADE.items, folder=tmp_path / "changed")
    spec = SimulationSpec(arms=["als", "item-knn"], method="recent", users=1, control=False)
    units = [SimulationJob(spec, RunContext(data)).work("u1") for data in (small, changed)]
    assert units[0].trials == units[1].trials
    assert units[0].readiness == units[1].readiness


def test_memory_carries_across_rounds_and_nothing_is_shown_twice(tested, space, small):
    summary, run = tested(["random", "als"], users=4, rounds=2)
    assert {row.round for row in summary.rounds} == {1, 2}
    passed_over_whole = False
    for unit in map(SimulationUnit.model_validate, space.runs.units(run.id).values()):
        known = {event.item.id for event in small.history(unit.user).train}
        for trial in unit.trials.values():
            shown = [item for session in trial.sessions for item in session.shown]
            assert len(set(shown) - known) == len(shown)
            passed_over_whole |= any(not p.reaction.picks for p in trial.sessions[0].pages)
    assert passed_over_whole


def test_too_few_users_is_its_own_answer(tested):
    summary, _ = tested(["popular", "item-knn"], users=3, pages=1)
    assert [gap.verdict for gap in summary.reality] == ["unchecked"]
    assert headline(summary) == "With 3 users, there are too few to tell these recommenders apart."
    pages = next(score for score in summary.results if score.metric == "pages")
    assert score_text(pages) == "1.00 (all 3 alike)"
