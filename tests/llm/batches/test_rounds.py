"""A batched run gives what an unbatched one does, at half price and in few rounds."""

import itertools

import pytest

from core.domain import EngineSpec, TraitscopeError
from core.experiments.audit.spec import AuditSpec
from core.experiments.concept.spec import ConceptSpec, NewItem
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.psydybench.spec import DynamicsSpec
from core.experiments.simulation.spec import SimulationSpec
from core.experiments.variability.spec import VariabilitySpec
from core.llm import Limits
from core.llm.batches.anthropic import AnthropicBatches
from core.llm.batches.openai import OpenAIBatches
from core.profiles import ProfileSettings
from tests.experiments.simulation.test_engines import replying
from tests.llm.batches.conftest import BATCH, furnished, six_calls

PROFILE = ProfileSettings(passes=2, max_traits=2, probes=1, max_probes=1)


def bodies(server):
    return sorted((seen.body for seen in server.requests), key=lambda b: str(sorted(b.items())))


def costs(space, run):
    return {call["key"]: call["cost"] for call in space.calls.of_run(run.id)}


def test_the_same_calls_give_the_same_results_at_half_price(space, server, sdk, small, tmp_path):
    spec = EvaluationSpec(
        engines=(sdk,),
        methods=("none", "agent4rec", "apg"),
        tasks=("ranking",),
        users=2,
        runs=1,
        profile=PROFILE,
    )
    full, half = (space.estimate(spec, "small", batch=batch) for batch in (False, True))
    assert (half.cost_low, half.cost_high) == (full.cost_low / 2, full.cost_high / 2)
    assert "about 5 rounds of up to 24 hours" in half.sentence

    batched = space.run(spec, "small", limits=BATCH)
    sent = bodies(server)
    assert [seen.batched for seen in server.requests] == [False] + [True] * (len(sent) - 1)
    assert (batched.status, len(server.desk.batches)) == ("finished", half.rounds)
    assert (batched.usage["calls"], batched.usage["cached"]) == (len(sent), 0)
    assert batched.most_cost == half.cost_high

    server.requests.clear()
    other = furnished(tmp_path / "other", small)
    ordinary = other.run(spec, "small")
    assert (batched.summary, batched.command) == (ordinary.summary, ordinary.command)
    assert sent == bodies(server)
    paid, usual = costs(space, batched), costs(other, ordinary)
    assert sorted(paid[key] / usual[key] for key in usual) == [0.5] * (len(sent) - 1) + [1]


ITEMS = (NewItem(title="A new one"), NewItem(title="Another"))
KINDS = {
    "variability": lambda engine: VariabilitySpec(
        engines=(engine,), methods=("none", "recent", "agent4rec"), users=1, runs=2
    ),
    "concept": lambda engine: ConceptSpec(
        items=ITEMS, engine=engine, method="agent4rec", users=2, rounds=1, back_test=2
    ),
    "simulate": lambda engine: SimulationSpec(
        engine=engine, arms=("random", "popular"), method="recent", users=1, pages=2
    ),
    "audit": lambda engine: AuditSpec(
        engine=engine, judge=engine, users=1, seeds=1, tasks=("ranking",), profile=PROFILE
    ),
    "dynamics": lambda engine: DynamicsSpec(
        engines=(engine,), profile_engine=engine, personas=2, days=2
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_run_keeps_to_its_estimate_of_rounds(space, server, desk, openai, kind):
    server.rule = replying() if kind == "simulate" else None
    spec, data = KINDS[kind](openai), None if kind == "dynamics" else "small"
    rounds = space.estimate(spec, data, batch=True).rounds
    assert space.run(spec, data, limits=BATCH).status == "finished"
    assert 1 <= len(desk.batches) <= rounds <= 4


def test_the_providers_limits_split_a_round(space, desk, openai, monkeypatch):
    monkeypatch.setattr(OpenAIBatches, "most_calls", 2)
    space.run(six_calls(openai), "small", limits=BATCH)
    assert [len(batch.lines) for batch in desk.batches] == [2, 2, 1]
    assert desk.steps[:6] == ["upload", "create"] * 3  # all are sent before any is waited for

    desk.batches.clear()
    monkeypatch.setattr(AnthropicBatches, "most_bytes", len(desk.files["file-0"]) * 0.8)
    space.run(six_calls(EngineSpec("anthropic:scripted")), "small", limits=BATCH)
    assert [len(batch.lines) for batch in desk.batches] == [1] * 5


def test_a_short_queue_is_filled_a_part_at_a_time(space, desk, openai):
    desk.queue = 3
    run = space.run(six_calls(openai), "small", limits=Limits(max_calls=6, batch=True))
    assert run.status == "finished"
    assert [len(batch.lines) for batch in desk.batches] == [5, 5, 2, 3]


def test_an_engine_without_batches_is_refused_before_anything_is_stored(space, server, openai):
    for engines in [(EngineSpec(),), (openai, server.spec())]:
        spec = six_calls(openai).model_copy(update={"engines": engines})
        with pytest.raises(TraitscopeError, match=f"'{engines[-1].name}' has no batch API"):
            space.run(spec, "small", limits=BATCH)
    assert (space.runs.list(), server.requests) == ([], [])


def test_a_users_own_method_gets_its_replies_at_once(space, server, openai):
    def asking(user, history, model):
        return model.ask(f"Describe user {user}.")

    spec = EvaluationSpec(engines=(openai,), methods=(asking,), tasks=("ranking",), users=2, runs=1)
    assert space.run(spec, "small", limits=BATCH).status == "finished"
    assert [seen.batched for seen in server.requests] == [False, False, True, True]


def test_a_function_that_never_repeats_itself_is_stopped(space, server, desk, openai, small):
    items, turns = [item.id for item in small.sample], itertools.count()

    def restless(user, picks, count):
        return items[next(turns) :]

    spec = SimulationSpec(engine=openai, arms=(restless, "random"), method="none", users=2, pages=1)
    server.rule = replying()
    run = space.run(spec, "small", limits=BATCH)
    assert (run.status, len(desk.batches)) == ("stopped", 2)
    assert "--no-batch" in run.message
