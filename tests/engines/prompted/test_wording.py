"""What the prompts tell a model about a history, and what they rule out."""

import json
from dataclasses import replace

from core.domain import Event, Item, Persona, RawTrait
from core.profiles.extraction import consolidate
from core.tasks import TASKS, make_instance
from tests.doubles.server import Say

DAY = 86_400
REVIEW = "It arrived on time. " + "Then some more detail. " * 80 + "In the end I sent it back."


def events(days, **feedback):
    items = (Item(f"i{n}", f"Thing {n}", rating=4.0, popularity=7) for n in range(len(days)))
    return [Event(item, time=day * DAY, **feedback) for item, day in zip(items, days, strict=True)]


def asked(server, engine, window, number=1):
    engine.extract(window, number=number, seed=0)
    return server.requests[-1].user


def test_what_a_history_shows_is_announced_and_no_more(server, engine):
    rich = asked(server, engine, events([0, 20, 90], rating=2, review=REVIEW))
    assert '"average rating": 4.0, "times chosen": 7' in rich and "only an item's title," in rich
    assert '"their review" is' in rich and "It arrived" in rich and "I sent it back." in rich
    assert "span 91 days" in rich and "mean_rating" not in rich
    bare = asked(server, engine, events([5, 5, 5]))
    assert "their review" not in bare and "too few days" in bare and "Dislikes" not in bare


def test_each_pass_has_its_own_angle_and_order(server, engine, window):
    prompts = [asked(server, engine, window, number) for number in (1, 2, 3)]
    histories, angles = zip(*(prompt.split("# Your reading") for prompt in prompts), strict=True)
    assert len(set(histories)) == len(set(angles)) == 3


def test_a_compound_trait_splits_and_a_personal_one_is_dropped(server, engine, window, family):
    pool = (RawTrait("r1.1", "Likes A and dislikes B"), RawTrait("r1.2", "Is a nurse"))
    traits = [{"id": "t1", "text": "Likes A"}, {"id": "t2", "text": "Dislikes B"}]
    fates = {"r1.1": ["t1", "t2"], "r1.2": ["personal"]}
    server.script.append(Say(json.dumps({"traits": traits, "fates": fates})))
    merged = consolidate(engine, (pool,), window, family, limit=12)
    assert [trait.merged_from for trait in merged.traits] == [("r1.1",), ("r1.1",)]
    assert [dropped.id for dropped in merged.dropped] == ["r1.2"]


def test_a_decision_is_given_its_tasks_description_and_rates_just_what_is_shown(
    server, engine, small, user
):
    question = make_instance(small, user, "rating").question
    for count in (1, 3):
        shown = replace(question, candidates=question.candidates[:count])
        assert len(engine.decide(Persona(()), shown).ratings) == count
    rated = [seen.schema["$defs"]["ratings"]["required"] for seen in server.requests]
    assert rated == [["c1"], ["c1", "c2", "c3"]]
    assert TASKS["rating"].description in server.requests[0].system


def test_a_reply_that_rates_ids_beyond_those_shown_is_still_read(server, engine, small, user):
    question = make_instance(small, user, "rating").question
    server.script.append(Say(json.dumps({"why": "So.", "ratings": {"c1": 2, "c10": 5}})))
    decision = engine.decide(Persona(()), replace(question, candidates=question.candidates[:1]))
    assert list(decision.ratings.values()) == [2]


def test_the_prompts_rule_out_hints_and_what_only_a_review_shows(server, engine):
    assert "what only trying an item reveals" in asked(server, engine, events([0], review=REVIEW))
    assert "Do not hint at such a fact" in server.requests[-1].system
