"""What every engine must do. The prompted ones do it over HTTP, through each SDK."""

from dataclasses import replace

import pytest

from core.domain import EngineSpec, Persona, Trait
from core.engines import TaskContext, make_engine
from core.profiles import template_path
from core.tasks import FAMILY, TASKS, make_instance
from tests.doubles.connections import quick_session
from tests.doubles.server import ScriptedServer

FINAL = {"discrimination": "set", "ranking": "order", "rating": "number"}


@pytest.fixture(scope="module", params=["embedded", "openai", "anthropic", "compatible"])
def engine(request, small):
    with ScriptedServer() as server, pytest.MonkeyPatch.context() as patch:
        specs = {"embedded": EngineSpec(), "compatible": server.spec()}
        spec = specs.get(request.param) or EngineSpec(f"{request.param}:scripted")
        for name, value in server.environment().items():
            patch.setenv(name, value)
        session = quick_session()
        if spec.prompted:
            # Each test's own environment is emptied, so the client is made now, while it is set.
            make_engine(spec, small, session).perturb(Trait("t0", "Enjoys tests"))
        yield make_engine(spec, small, session)


@pytest.fixture(scope="module")
def user(small):
    return small.user_ids([int(small.train_counts.argmax())])[0]


@pytest.fixture(scope="module")
def window(small, user):
    return small.history(user).window(15)


@pytest.fixture(scope="module")
def raw(engine, window):
    return [trait for n in (1, 2) for trait in engine.extract(window, number=n, seed=0)]


@pytest.fixture(scope="module")
def family(small, user):
    return TaskContext("family", FAMILY, make_instance(small, user, "discrimination"))


@pytest.fixture(scope="module")
def traits(engine, raw, window, family):
    return engine.consolidate(raw, window, family, limit=12).traits


def assert_answers(decision, question):
    ids = [item.id for item in question.candidates]
    assert not decision.invalid
    if question.task == "rating":
        assert sorted(decision.ratings) == sorted(ids)
        assert all(question.scale.snap(r) == r for r in decision.ratings.values())
    else:
        assert (
            len(decision.items) == len({*decision.items} & {*ids}) == (question.picks or len(ids))
        )


def test_it_names_itself_and_maps_in_order(engine):
    assert engine.name.startswith("embedded") == engine.deterministic
    assert engine.identity
    assert engine.map(lambda a: engine.map(lambda b: a * b, [1, 2]), [3, 4]) == [[3, 6], [4, 8]]


def test_a_pass_gives_numbered_traits_that_cite_the_window(engine, window):
    pool = engine.extract(window, number=2, seed=0)
    assert [trait.id for trait in pool] == [f"r2.{n + 1}" for n in range(max(len(pool), 1))]
    for trait in pool:
        assert trait.text.strip()
        assert set() < set(trait.evidence) <= {event.item.id for event in window}
        assert bool(trait.calls) != engine.deterministic
    assert engine.extract(window, number=2, seed=0) == pool


def test_one_unrated_event_is_enough_to_work_with(engine, window, family):
    lone = [replace(window[0], rating=None, time=None)]
    pool = engine.extract(lone, number=1, seed=0)
    merged = engine.consolidate(pool, lone, family, limit=12)
    assert {item for trait in merged.traits for item in trait.evidence} <= {lone[0].item.id}


@pytest.mark.parametrize("limit", [2, 12])
def test_consolidation_accounts_for_every_raw_trait_once(engine, raw, window, family, limit):
    merged = engine.consolidate(raw, window, family, limit=limit)
    assert 0 < len(merged.traits) <= limit
    assert [t.id for t in merged.traits] == [f"t{n + 1}" for n in range(len(merged.traits))]
    placed = [source for trait in merged.traits for source in trait.merged_from]
    assert sorted(placed + [d.id for d in merged.dropped]) == sorted(t.id for t in raw)
    assert all(trait.merged_from and trait.evidence for trait in merged.traits)
    assert all(dropped.reason for dropped in merged.dropped)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("guidance", ["empty", "traits", "template", "planned", "policy"])
def test_every_kind_of_persona_answers_every_task(engine, small, user, traits, task, guidance):
    instance, path = make_instance(small, user, task), template_path(task)
    if guidance == "planned":
        path = engine.plan_path(TaskContext(task, TASKS[task].description, instance))
        assert len({step.id for step in path}) == len(path) > 1
        assert path[-1].output == FINAL[task]
    persona = {
        "empty": Persona(),
        "traits": Persona(traits),
        "policy": Persona(traits, path, {path[0].id: ("t1",)}),
    }.get(guidance, Persona(traits, path))
    decision = engine.decide(persona, instance.question)
    assert_answers(decision, instance.question)
    assert [output.step for output in decision.steps] == [step.id for step in persona.path]
    ids = {item.id for item in instance.question.candidates}
    for step, output in zip(persona.path, decision.steps, strict=True):
        assert {*output.items, *output.ratings} <= ids
        assert bool(output.ratings) == (step.output == "number")
    if persona.path:
        last = decision.steps[-1]
        assert (last.items, last.ratings) == (decision.items, decision.ratings)
    assert engine.decide(persona, instance.question) == decision


def test_a_perturbed_trait_reverses_the_decision(engine, small, user):
    question = make_instance(small, user, "ranking").question
    category = question.candidates[-1].categories[0]
    trait = Trait("t1", f"Enjoys {category}")
    variant = replace(trait, text=engine.perturb(trait).text)
    before, after = (engine.decide(Persona((t,)), question).items for t in (trait, variant))
    members = [item.id for item in question.candidates if category in item.categories]
    assert sum(map(before.index, members)) < sum(map(after.index, members))


def test_items_with_no_visible_field_can_still_be_decided(engine, small, user, traits):
    question = make_instance(small, user, "discrimination", fields=(), size=6).question
    assert_answers(engine.decide(Persona(traits), question), question)


def test_the_forms_have_their_published_shape(engine, small, window):
    lines = dict(t.text.split(": ", 1) for t in engine.fill_form("recagent", window, seed=0))
    assert list(lines) == ["Personality", "Interests", "Roles"]
    assert set(lines["Interests"].split(", ")) <= set(small.top_categories[:8])
    tastes = engine.fill_form("agent4rec", window, seed=0)
    assert 1 <= len(tastes) <= 6
    assert all(taste.text.startswith("I ") and taste.evidence for taste in tastes)
