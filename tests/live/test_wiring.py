"""Calls to a real model. At 135M parameters it proves the wiring, never the quality.

They are one file so that they share one server: the suite's workers each take whole files.
"""

from dataclasses import replace

import pytest

from core.agents.explaining import explain_decision
from core.domain import EngineSpec, InvalidReply, Memory, Persona, Profile, Trait
from core.engines import Judge, TaskContext, make_engine
from core.experiments.psydybench.norms import all_states
from core.experiments.psydybench.spec import DynamicsSpec
from core.llm import Limits, ModelSession
from core.profiles import ProfileSettings, map_traits, template_path
from core.profiles.extraction import consolidate, extract
from core.tasks import TASKS, make_instance
from tests.live.llama import MODEL

USER = "1"
CANDIDATES = 2  # the time of a call grows with the square of its prompt's length
PROBED = "discrimination"  # a probe is a decision, so one task shows that probing works
# The model is too small to write a trait that it can negate.
TRAITS = (Trait("t1", "Enjoys comedies"),)


@pytest.fixture
def engine_with(llama_url, movielens):
    """Makes an engine with a cap on replies. Every call must have been held to its schema."""
    session = ModelSession(limits=Limits(concurrency=1))
    assert session.list_models("compatible", llama_url) == [MODEL]
    yield lambda cap: make_engine(
        EngineSpec(f"compatible:{MODEL}", llama_url, cap), movielens, session
    )
    for call in session.log.calls.values():
        assert call.sent["response_format"]["type"] == "json_schema"
        assert call.counted


def cut_down(dataset, task):
    instance = make_instance(dataset, USER, task, picks=1, size=CANDIDATES)
    shown = tuple(item.showing(["title"]) for item in instance.question.candidates)
    return replace(instance, question=replace(instance.question, candidates=shown))


def test_a_real_history_becomes_a_profile(engine_with, movielens):
    engine, train = engine_with(250), movielens.history(USER).train
    window = [replace(event, item=event.item.showing(["title"])) for event in train[-2:]]
    pools, invalid = extract(engine, window, passes=1, seed=0)
    assert all(pools)
    assert not invalid

    context = TaskContext("family", "Pick a film.", cut_down(movielens, PROBED))
    [trait] = consolidate(engine, pools, window, context, limit=1).traits
    assert set() < set(trait.evidence) <= {event.item.id for event in window}


@pytest.mark.parametrize("task", TASKS)
def test_each_task_is_decided_step_by_step(engine_with, movielens, task):
    engine = engine_with(500 if task == "rating" else 250)
    question = cut_down(movielens, task).question
    first, *_, last = template_path(task)
    if task == PROBED:
        settings = ProfileSettings(probes=1, rule="any-change")
        policy = map_traits(engine, TRAITS, (first, last), [question], settings)
        assert [tested.probes for tested in policy.counterfactuals] == [1]
        [decision] = policy.before
    else:
        decision = engine.decide(Persona(TRAITS, (first, last)), question)
    assert [output.step for output in decision.steps] == [first.id, last.id], decision.invalid
    answered = {*decision.items, *decision.ratings}
    assert answered <= {item.id for item in question.candidates}
    assert len(answered) == (question.picks or CANDIDATES)


def test_a_page_is_browsed(engine_with, movielens):
    page = cut_down(movielens, PROBED).question.candidates
    reaction = engine_with(250).browse(Persona(TRAITS), page, Memory(), key="visit")
    assert not reaction.invalid
    assert set(reaction.picks) <= {item.id for item in page}
    assert 0 <= reaction.score <= 1


def test_a_decision_is_explained(engine_with, movielens, monkeypatch):
    monkeypatch.setattr("core.agents.explaining.shapley._MOST_PAIRS", 3)  # 6 calls, not 32
    question = cut_down(movielens, PROBED).question
    made = explain_decision(engine_with(250), Persona(TRAITS), question)
    assert (made.exact, made.invalid) == (False, 0)
    assert [one.item for one in made.contributions] == [item.id for item in question.candidates]
    assert sum(one.value for one in made.contributions) == pytest.approx(0, abs=1e-3)


def test_a_judge_rules_on_a_trait(llama_url, movielens):
    session = ModelSession(limits=Limits(concurrency=1))
    judge = Judge(movielens, session.model(EngineSpec(f"compatible:{MODEL}", llama_url, 250)))
    history = [replace(e, item=e.item.showing(["title"])) for e in movielens.history(USER).train]
    profile = Profile("p", USER, "apg", movielens.fingerprint, "embedded", TRAITS)
    answer = judge.check(profile, history[-2:])
    assert list(answer.value) == ["t1"]
    assert session.log.get(answer.calls[0]).sent["response_format"]["type"] == "json_schema"


def test_anthropics_route_gives_real_unusable_replies(llama_url, movielens, monkeypatch):
    """llama.cpp ignores the schema there, and no answer fits in two tokens."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", llama_url.removesuffix("/v1"))
    session = ModelSession(keys={"ANTHROPIC_API_KEY": "unused"})
    engine = make_engine(EngineSpec(f"anthropic:{MODEL}", max_tokens=2), movielens, session)
    with pytest.raises(InvalidReply, match="cut off") as raised:
        engine.perturb(Trait("t1", "Enjoys comedies"))
    assert [session.log.get(key).output_tokens for key in raised.value.calls] == [2, 2]


def test_a_personas_day_is_rated_scored_and_stored(workspace, llama_url):
    engine = EngineSpec("compatible:tiny", llama_url)
    spec = DynamicsSpec(personas=1, days=1, engines=(engine,), short_texts=True)
    run = workspace.run(spec, limits=Limits(concurrency=1))

    assert run.status == "finished", run.message
    [unit] = workspace.runs.units(run.id).values()
    [rating] = unit["ratings"]
    values, states = rating["values"], all_states()
    assert len(values) == 4
    assert all(states[name].low <= value <= states[name].high for name, value in values.items())
    card = run.summary["raters"][0]
    assert (card["engine"], card["invalid"]) == ("compatible:tiny", 0)
    assert card["states"][0]["mean"]["mean"] == pytest.approx(values["work_engagement"])
    assert run.usage["output_tokens"] > 0

    again = workspace.run(spec)
    assert again.usage["calls"] == 0
    assert again.summary == run.summary
