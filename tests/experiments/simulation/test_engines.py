"""Browsing on a model, and on an engine that knows only the `Engine` protocol."""

import json

import pytest

from core.agents.browsing import Appraiser, RuleBrowser, calibrate, yardstick
from core.agents.explaining import explain_decision
from core.domain import CONTENT_FIELDS, Decision, EngineSpec, Memory, Persona
from core.experiments.simulation.replay import Replay
from core.experiments.simulation.results import SimulationUnit
from core.experiments.simulation.spec import SimulationSpec
from core.llm import Limits
from tests.doubles.server import Say

REPLY = {"why": "c1 is mine.", "picks": [{"id": "c1", "rating": 4}], "mood": "More!", "score": 7}


def replying(**changes):
    return lambda seen: Say(json.dumps(REPLY | {"next": "continue"} | changes))


@pytest.fixture
def on_model(server, workspace, small):
    workspace.datasets.install(small.folder, "small")
    sizes = {"users": 2, "pages": 2, "rounds": 2, "control": False}
    engines = {"engine": server.spec(), "profile_engine": EngineSpec()}
    return SimulationSpec(arms=["popular", "random"], method="recent", **sizes, **engines)


def test_a_model_takes_one_call_a_page_is_capped_and_resumes(on_model, server, workspace):
    server.rule = replying()
    estimate = workspace.estimate(on_model, "small")
    assert (estimate.calls, estimate.most_calls) == (8, 16)
    stopped = workspace.run(on_model, "small", limits=Limits(max_calls=5))
    assert (stopped.status, len(server.requests)) == ("stopped", 5)
    assert workspace.estimate_rest(stopped.id).most_calls >= 11
    run = workspace.resume(stopped.id, limits=Limits(no_cap=True))
    assert (run.status, len(server.requests)) == ("finished", 16)
    scores = {row["metric"]: row["mean"] for row in run.results}
    assert (scores["satisfaction"], scores["picks"], scores["pages"]) == (0.7, 2, 2)
    prompts = [seen.system + seen.user for seen in server.requests]
    assert sum("scored the visit 7.0" in text for text in prompts) == 8
    assert sum('"your_rating": 4' in text for text in prompts) == 12
    assert not any("popular" in text or "random" in text for text in prompts)


def test_a_model_may_pick_nothing_and_leave(on_model, server, workspace):
    server.rule = replying(picks=[], next="leave")
    scores = {row["metric"]: row["mean"] for row in workspace.run(on_model, "small").results}
    assert (scores["picks"], scores["pages"]) == (0, 1)


def test_an_unusable_reply_is_counted_and_scores_nothing(on_model, server, workspace, small):
    title = small.items_at([small.popularity.argmax()])[0].title
    good, bad = replying(), replying(score=11)
    server.rule = lambda seen: (bad if f'"title": "{title}"' in seen.user else good)(seen)
    run = workspace.run(on_model, "small")
    assert any("ended in an unusable reply" in note for note in run.summary["notes"])
    assert {row["mean"] for row in run.results if row["metric"] == "satisfaction"} == {0.7}
    assert run.unusable


class Newest:
    """Likes new items. It has no scores and no way of browsing."""

    def map(self, work, inputs):
        return list(map(work, inputs))

    def extract(self, window, *, number, seed):
        return ()

    def decide(self, persona, question, *, repeat=""):
        if question.scale:
            return Decision(ratings={item.id: 3.0 for item in question.candidates})
        ordered = sorted(question.candidates, key=lambda item: -item.year)
        return Decision(tuple(item.id for item in ordered), why="It is new.")


def test_any_engine_browses_through_its_decisions_and_leaves_for_what_it_saw(small):
    others = yardstick(small, CONTENT_FIELDS)
    appraiser = Appraiser(Newest(), small, others, Persona(), Persona())
    browser = RuleBrowser(appraiser, calibrate(Newest(), small, CONTENT_FIELDS))
    by_age = sorted(others, key=lambda item: item.year)
    old, new = browser(by_age[:5], Memory()), browser(by_age[-5:], Memory())
    assert (len(old.picks), len(new.picks), new.why, new.stays) == (0, 5, "It is new.", True)
    assert old.score < new.score


def test_a_picks_contributions_add_up_to_what_the_profile_did_for_it(tested, space, small):
    _, run = tested(["content", "random"], users=3, profile={"max_traits": 4})
    spec, engine = SimulationSpec(**run.spec), space.lab("small").engine(EngineSpec())
    units = map(SimulationUnit.model_validate, space.runs.units(run.id).values())
    replays = [Replay(spec, small, unit) for unit in units]
    replay, page, memory = next(
        (r, *seen) for r in replays for seen in r.pages("content", 1) if seen[0].picked
    )
    revisit, pick = replay.revisit(engine, page, memory), page.reaction.picks[0]
    assert revisit.repeatable
    found = explain_decision(revisit.through(engine), replay.unit.persona, revisit.question)
    gain = revisit.decision.ratings[pick] - found.baseline.ratings[pick]
    assert sum(c.value for c in found.of_item(pick)) == pytest.approx(gain, abs=0.02)
