"""Explanations, against an engine whose answers can be worked out by hand."""

import pytest

from core.agents.explaining import explain_decision, explanation_workload
from core.agents.explaining.verdict import Explained
from core.agents.what_if import what_if
from core.domain import (
    Decision,
    EngineSpec,
    Instance,
    Item,
    Persona,
    Question,
    Scale,
    Trait,
    rng_for,
)

ITEMS = tuple(Item(name) for name in "abcd")
RATE = Question("rating", ITEMS, "key", scale=Scale(1, 5))
PICK = Question("discrimination", ITEMS, "key", picks=1)
RANK = Question("ranking", ITEMS, "key")


class Adder:
    """ "Likes b" adds a point to b, however many traits say so; other words on b take one away."""

    name = "adder"

    def __init__(self, noise=0.0, unusable=0.0):
        self.deterministic, self.noise, self.unusable, self.calls = not noise, noise, unusable, 0

    def map(self, work, inputs):
        return [work(value) for value in inputs]

    def decide(self, persona, question, *, repeat=""):
        self.calls += 1
        texts = {trait.text for trait in persona.traits}
        rng = rng_for(sorted(texts), repeat, question.key)
        if rng.random() < self.unusable:
            return Decision(invalid="no answer")
        points = {item.id: 3 + self.noise * rng.normal() for item in ITEMS}
        for text in texts:
            if (item := text.split()[-1]) in points:
                points[item] += 1 if text.startswith("Likes") else -1
        if question.scale:
            return Decision(ratings=points)
        return Decision(tuple(sorted(points, key=lambda i: -points[i]))[: question.picks or None])


def persona(*texts, idle=0):
    texts += tuple(f"Idle {n}" for n in range(idle))
    return Persona(tuple(Trait(f"t{n}", text) for n, text in enumerate(texts, 1)))


def values(explanation, item):
    return {c.trait: c.value for c in explanation.of_item(item) if c.value}


@pytest.mark.parametrize("idle", [0, 9], ids=["exact", "sampled"])
def test_traits_that_say_the_same_share_the_credit(idle):
    made = explain_decision(Adder(), persona("Likes b", "Likes b", "Hates c", idle=idle), RATE)
    assert made.exact == (not idle)
    assert values(made, "b") == {"t1": 0.5, "t2": 0.5}
    assert values(made, "c") == {"t3": -1}
    assert values(made, "a") == {}


@pytest.mark.parametrize("idle", [0, 9], ids=["exact", "sampled"])
def test_places_add_up_to_what_the_profile_changes(idle):
    made = explain_decision(Adder(), persona("Likes d", "Hates a", "Likes c", idle=idle), RANK)
    assert made.baseline.items == tuple("abcd")  # and with the profile: c, d, b, a
    gained = {item: sum(values(made, item).values()) for item in "abcd"}
    assert gained == pytest.approx({"a": -3, "b": -1, "c": 2, "d": 2}, abs=1e-3)


def test_a_flip_is_the_smallest_edit_and_works_in_a_what_if():
    engine, agent = Adder(), persona("Likes b", "Likes b", "Hates c")
    made = explain_decision(engine, agent, Instance("u", 0, PICK, ("a",)))
    assert made.mistakes == ["a", "b"]
    for flip in made.flips:
        assert len(flip.changes) == 1  # switching off one of the two is not enough; negating is
        assert engine.decide(what_if(agent, flip.changes), PICK).items == ("a",)
    assert len(made.flips) == 2


def test_a_mistake_that_no_edit_mends_is_said_to_be_one():
    engine, agent, instance = Adder(), persona("Likes b"), Instance("u", 0, PICK, ("d",))
    made = explain_decision(engine, agent, instance)
    words = Explained(instance, agent, engine.decide(agent, PICK), made)
    assert words.remedy("d").startswith("No small edit was found")
    assert words.remedy("b").startswith("Switch off “Likes b”, and it is no longer picked.")
    assert words.remedy("c") == ""
    assert words.headline().endswith("It picked “Item b”, helped most by the trait “Likes b”.")


def test_an_empty_profile_has_nothing_to_explain():
    made = explain_decision(Adder(), Persona(), Instance("u", 0, PICK, ("d",)))
    assert (made.contributions, made.flips) == ([], [])


def test_a_noisy_engines_intervals_cover_the_truth():
    covered = []
    for n in range(30):
        question = Question("rating", ITEMS, f"key {n}", scale=Scale(1, 5))
        made = explain_decision(Adder(noise=0.3), persona("Likes b", idle=9), question)
        covered += [
            c.low <= ((c.trait, c.item) == ("t1", "b")) <= c.high for c in made.contributions
        ]
    assert 0.92 <= sum(covered) / len(covered) <= 0.98


def test_unusable_replies_are_counted_and_calls_stay_within_the_estimate():
    engine, agent = Adder(noise=0.01, unusable=0.1), persona("Likes b", idle=5)
    instance, decision = Instance("u", 0, PICK, ("d",)), Decision(("b",))
    made = explain_decision(engine, agent, instance, decision)
    [load] = explanation_workload(EngineSpec("openai:any"), agent, instance, decision)
    assert made.invalid > 0
    assert made.of_item("b")[0].trait == "t1"
    assert load.calls / 2 < engine.calls == made.decisions <= load.most


def test_the_headline_prefers_a_reason_about_the_item_and_admits_a_tie():
    items = (ITEMS[0], Item("b", categories=("b",)), *ITEMS[2:])
    likes = persona("Likes b", "Likes d")
    for question, said in (
        (Question("discrimination", items, "key", picks=2), "picked “Item b”"),
        (RATE, "rated “Item b” joint highest"),
    ):
        decision, made = Adder().decide(likes, question), explain_decision(Adder(), likes, question)
        words = Explained(Instance("u", 0, question, ()), likes, decision, made)
        assert said in words.headline()
