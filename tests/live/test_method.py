"""The method on a real model. At 135M parameters it proves the wiring, never the quality."""

from dataclasses import replace

import pytest

from core.domain import EngineSpec, InvalidReply, Question, Trait
from core.engines import make_engine
from core.llm import Limits, Session
from core.profiles import Profiler, ProfileSettings, agent_of, map_traits, template_path
from core.tasks import TASKS, make_instance
from tests.live.llama import MODEL

USER = "1"  # twenty ratings: no MovieLens history is shorter
SETTINGS = ProfileSettings(window=3, passes=2, max_traits=2, probes=1, rule="any-change")
CANDIDATES = 3


def cut_down(question, items):
    shown = tuple(item.showing(["title"]) for item in items[:CANDIDATES])
    return replace(question, candidates=shown)


def test_a_real_history_goes_through_every_stage_and_task(llama_url, movielens):
    session = Session(limits=Limits(concurrency=1))
    engine = make_engine(EngineSpec(f"compatible:{MODEL}", llama_url, 250), movielens, session)
    assert session.list_models("compatible", llama_url) == [MODEL]

    profile = Profiler(movielens, engine, SETTINGS).profile(USER)
    assert all(profile.raw_pools)
    assert 1 <= len(profile.traits) <= 2
    assert all(set() < set(trait.evidence) <= set(profile.window) for trait in profile.traits)

    # The model is too small to write a trait that it can negate. Ratings need more room.
    profile = replace(profile, traits=(Trait("t1", "Enjoys comedies"),))
    engine = make_engine(EngineSpec(f"compatible:{MODEL}", llama_url, 500), movielens, session)
    trained = [event.item for event in movielens.history(USER).train]
    for task in TASKS:
        asked = make_instance(movielens, USER, task, picks=1, size=CANDIDATES).question
        probe = cut_down(Question(task, (), "probe", asked.picks, asked.scale), trained)
        first, *_, last = template_path(task)
        policy = map_traits(engine, profile.traits, (first, last), [probe], SETTINGS)
        assert any(tested.probes for tested in policy.counterfactuals), task

        question = cut_down(asked, asked.candidates)
        decision = engine.decide(agent_of(profile, policy).persona, question)
        assert [output.step for output in decision.steps] == [first.id, last.id], decision.invalid
        answered = {*decision.items, *decision.ratings}
        assert answered <= {item.id for item in question.candidates}
        assert len(answered) == (question.picks or CANDIDATES)

    for call in session.log.calls.values():
        assert call.sent["response_format"]["type"] == "json_schema"
        assert call.counted


def test_anthropics_route_gives_real_unusable_replies(llama_url, movielens, monkeypatch):
    """llama.cpp ignores the schema there, and no answer fits in two tokens."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", llama_url.removesuffix("/v1"))
    session = Session(keys={"ANTHROPIC_API_KEY": "unused"})
    engine = make_engine(EngineSpec(f"anthropic:{MODEL}", max_tokens=2), movielens, session)
    with pytest.raises(InvalidReply, match="cut off") as raised:
        engine.perturb(Trait("t1", "Enjoys comedies"))
    assert [session.log.get(key).output_tokens for key in raised.value.calls] == [2, 2]
