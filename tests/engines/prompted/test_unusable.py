import json

import pytest

from core.domain import InvalidReply, Persona, RawTrait, Trait
from core.profiles import Profiler, template_path
from core.tasks import make_instance
from tests.doubles.server import Say

RAW = [RawTrait("r1.1", "Enjoys jazz"), RawTrait("r2.1", "Enjoys folk")]


def always(server, text):
    server.rule = lambda seen: Say(text)


def items(change):
    return lambda valid: valid | {"items": change(valid["items"])}


def rating(value):
    return lambda valid: valid | {"ratings": valid["ratings"] | {"c2": value}}


@pytest.mark.parametrize(
    ("task", "spoil", "reason"),
    [
        ("ranking", items(lambda ids: [*ids[1:], "c11"]), "not on the list"),
        ("ranking", items(lambda ids: [*range(1, 11)]), "not on the list"),
        ("ranking", items(lambda ids: [*ids[1:], ids[1]]), "repeats c"),
        ("ranking", items(lambda ids: sorted(ids)[1:]), "leaves out c1"),
        ("ranking", items(", ".join), "must be a list"),
        ("discrimination", items(lambda ids: ids[:2]), "2 ids instead of 3"),
        ("discrimination", items(lambda ids: ["c1", "c2", "c3", "c4"]), "4 ids instead of 3"),
        ("rating", rating(5.5), "c2 is not between"),
        ("rating", rating(float("nan")), "c2 is not between"),
        ("rating", rating(True), "c2 is not a number"),
        ("rating", rating(None), "c2 is not a number"),
        ("rating", lambda valid: {"ratings": {"c1": 3}}, "leaves out c2"),
        ("rating", lambda valid: {"ratings": valid["ratings"] | {"C1": 3}}, "repeats an id"),
        ("rating", lambda valid: {"ratings": [3] * 10}, "ids as keys"),
    ],
)
def test_a_bad_answer_is_retried_once_and_then_invalid(
    engine, server, small, user, task, spoil, reason
):
    question = make_instance(small, user, task).question
    server.script.append(Say(spoil))
    mended = engine.decide(Persona(), question)
    assert (mended.invalid, len(mended.calls)) == ("", 2)
    assert reason in server.requests[1].user

    always(server, spoil)
    lost = engine.decide(Persona(), question, repeat="again")
    assert reason in lost.invalid
    assert (lost.items, lost.ratings, len(lost.calls), len(server.requests)) == ((), {}, 2, 4)


def test_a_fault_in_a_middle_step_is_named(engine, server, small, user):
    always(server, lambda valid: valid | {"step_2": {"items": ["c1"]}})
    question = make_instance(small, user, "ranking").question
    decision = engine.decide(Persona((), template_path("ranking")), question)
    assert decision.invalid.startswith('in "step_2", "items" leaves out c2')


def test_harmless_slips_cost_no_retry(engine, server, small, user):
    question = make_instance(small, user, "rating").question
    given = {f"C{n}": "4" for n in range(10, 1, -1)} | {"c1": 2.1}
    reply = json.dumps({"ratings": given, "why": "c1 is dull, unlike c10."})
    always(server, f"<think>Hm.</think>Here:\n```json\n{reply[:-1]},}}\n```")
    decision = engine.decide(Persona(), question)
    first, *_, last = question.candidates
    assert (decision.ratings[first.id], decision.ratings[last.id]) == (2, 4)
    assert decision.why == f"{first.title} is dull, unlike {last.title}."
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "trait",
    [
        {"text": "Enjoys jazz", "evidence": ["e99"]},
        {"text": "Enjoys jazz", "evidence": []},
        {"text": " ", "evidence": ["e1"]},
        "Enjoys jazz",
    ],
)
def test_a_raw_trait_needs_words_and_real_evidence(engine, server, window, trait):
    always(server, json.dumps({"traits": [trait]}))
    with pytest.raises(InvalidReply):
        engine.extract(window, number=1, seed=0)


def test_an_unusable_pass_is_counted_and_reaches_no_later_prompt(engine, server, small, user):
    bad = Say('{"traits": [{"text": "POISON", "evidence": ["e99"]}]}')
    server.script.append(bad)
    server.rule = lambda seen: "could not be used" in seen.user and bad
    profile = Profiler(small, engine).profile(user)
    assert sorted(map(bool, profile.raw_pools)) == [False, True, True]
    assert len(profile.invalid) == 1
    assert "POISON" not in str([seen.body for seen in server.requests])


def consolidation(texts, *fates):
    traits = [{"id": f"t{n}", "text": text} for n, text in enumerate(texts, 1)]
    return json.dumps({"traits": traits, "fates": dict(zip(("r1.1", "r2.1"), fates, strict=False))})


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (consolidation("A", "t1"), "leaves out r2.1"),
        (consolidation("A", "t1", "t2"), "not on the list"),
        (consolidation("A", "vague", "minor"), "merges no raw trait"),
        (consolidation("ABC", "t1", "t2"), "more than 2"),
    ],
)
def test_consolidation_must_place_every_raw_trait(engine, server, window, family, reply, reason):
    always(server, reply)
    with pytest.raises(InvalidReply, match=reason):
        engine.consolidate(RAW, window, family, limit=2)


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        (consolidation(["Invented", "Real"], "t2", "vague"), ("t1", "Real", ("r1.1",))),
        (consolidation(["Twin", "twin"], "t1", "t2"), ("t1", "Twin", ("r1.1", "r2.1"))),
    ],
)
def test_a_trait_without_a_source_or_said_twice_is_left_out(
    engine, server, window, family, reply, kept
):
    always(server, reply)
    [trait] = engine.consolidate(RAW, window, family, limit=2).traits
    assert (trait.id, trait.text, trait.merged_from) == kept


def test_a_variant_must_differ_from_its_trait(engine, server):
    always(server, '{"variant": "enjoys jazz."}')
    with pytest.raises(InvalidReply, match="same as the trait"):
        engine.perturb(Trait("t1", "Enjoys jazz"))


def test_recagents_lists_are_closed(engine, server, window):
    always(server, lambda valid: valid | {"personality": ["grumpy"]})
    with pytest.raises(InvalidReply, match='"personality" names something'):
        engine.fill_form("recagent", window, seed=0)
