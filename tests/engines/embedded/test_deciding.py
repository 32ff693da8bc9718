import json
import os
import subprocess
import sys
from dataclasses import replace
from statistics import fmean

import pytest

from core.domain import CONTENT_FIELDS, PACKAGE_DIR, Item, Persona, Question, Step, Trait
from core.engines.embedded import EmbeddedEngine
from core.profiles import Profiler, ProfileSettings
from core.profiles.decision_path import template_path
from core.tasks import TASKS, make_instance


def persona(*texts, path=(), attached=None):
    return Persona(tuple(Trait(f"t{n}", t) for n, t in enumerate(texts, 1)), path, attached)


def question(items, task="ranking", **more):
    return Question(task, tuple(item.showing(CONTENT_FIELDS) for item in items), "key", **more)


def mean_rank(engine, agent, category):
    items = engine.catalogue.sample[::45]
    order = engine.decide(agent, question(items)).items
    return fmean(order.index(i.id) for i in items if category in i.categories) / len(items)


def test_typed_traits_move_their_subject(films):
    assert mean_rank(films, persona("Loves space adventures"), "Sci-Fi") < 0.15
    assert mean_rank(films, persona("Can't stand horror"), "Horror") > 0.9
    assert 0.35 < mean_rank(films, persona(), "Horror") < 0.65


@pytest.mark.parametrize("text", ["Loves underwater basket weaving", "Hates Zorblax", "Likes jazz"])
@pytest.mark.parametrize("task", TASKS)
def test_a_trait_about_something_absent_changes_nothing(games, small, task, text):
    asked, path = make_instance(small, "u1", task).question, template_path(task)
    plain = games.decide(persona("Likes Party", path=path), asked)
    assert games.decide(persona("Likes Party", text, path=path), asked) == plain


@pytest.mark.parametrize("method", ["none", "recent", "apg"])
@pytest.mark.parametrize("task", TASKS)
def test_position_plays_no_part(games, small, task, method):
    agent = Profiler(small, games).cast("u2", method, task).persona
    asked = make_instance(small, "u2", task).question
    first = games.decide(agent, asked)
    second = games.decide(agent, replace(asked, candidates=asked.candidates[::-1]))
    assert (first.items, first.ratings) == (second.items, second.ratings)


def test_ties_differ_from_question_to_question(games, small):
    asked = question(small.sample[:10])
    firsts = {games.decide(Persona(), replace(asked, key=str(n))).items[0] for n in range(60)}
    assert len(firsts) == 10


def test_an_empty_persona_follows_popularity_where_it_is_shown(games):
    items = tuple(Item(str(count), popularity=count) for count in (3, 90, 20))
    assert games.decide(Persona(), Question("ranking", items, "key")).items == ("90", "20", "3")


GAMES = [
    Item(name.lower(), "", (name,))
    for name in ("Party", "Horror", "Puzzle", "Racing", "Trivia", "Sports")
]


def test_each_step_does_its_own_work(games):
    texts = ("Can't stand horror", "Loves Party", "Likes Puzzle", "Likes Racing")
    agent = persona(*texts, path=template_path("discrimination"))
    steps = games.decide(agent, question(GAMES, "discrimination", picks=1)).steps
    assert {item.id for item in GAMES} - set(steps[0].items) == {"horror"}
    assert "Horror" in steps[0].why
    assert set(steps[1].items) == {"party", "puzzle", "racing"}
    assert steps[2].items[0] == "party"
    assert steps[3].items == ("party",)


def test_a_step_sees_only_its_own_traits(games):
    path = template_path("ranking")
    late = persona("Loves Party", path=path, attached={"settle": ("t1",)})
    steps = games.decide(late, question(GAMES)).steps
    unmoved = games.decide(Persona(path=path), question(GAMES)).steps
    assert unmoved[0].items[0] != "party"
    assert steps[:2] == unmoved[:2]
    assert steps[2].items[0] == "party"


def test_rating_steps_add_taste_then_crowd_then_style(games):
    agent = persona("Loves Party", "A harsh rater", path=template_path("rating"))
    items = (Item("a", "", ("Party",), rating=3.0), Item("b", "", ("Racing",), rating=4.8))
    asked = Question("rating", items, "key", scale=games.catalogue.scale)
    fit, particulars, style, final = (s.ratings for s in games.decide(agent, asked).steps)
    assert fit["a"] > fit["b"]
    assert particulars["a"] < fit["a"] and particulars["b"] > fit["b"]
    assert style["a"] < particulars["a"]
    assert set(final.values()) <= {1, 2, 3, 4, 5}


def test_a_typed_level_is_felt_beside_a_measured_one(games):
    measured = "A harsh rater: averages 2.5, 1.0 below the crowd"
    asked = Question("rating", (Item("a", rating=3.5),), "key", scale=games.catalogue.scale)
    both = persona(measured, "Gives everything 5 stars")
    assert games.scores(both, asked)["a"] > games.scores(persona(measured), asked)["a"]


@pytest.mark.parametrize("task", TASKS)
def test_generated_and_unknown_paths(games, small, task):
    planned = Profiler(small, games, ProfileSettings(path="generated")).path(task)
    last = template_path(task)[-1].output
    unknown = (Step("x", "Ponder", "Think.", "order"), Step("y", "Say", "Answer.", last))
    asked = make_instance(small, "u3", task).question
    for path in (planned, unknown):
        decision = games.decide(persona("Loves Party", "Avoids Horror", path=path), asked)
        assert [output.step for output in decision.steps] == [step.id for step in path]
        assert all(output.why for output in decision.steps)
        assert len(decision.items or decision.ratings) == (asked.picks or len(asked.candidates))


SCRIPT = """
import json, sys
from core.datasets import Dataset
from core.domain import Persona, Trait
from core.engines.embedded import EmbeddedEngine
from core.profiles import Profiler
from core.tasks import TASKS, make_instance
data = Dataset.open(sys.argv[1], name="small")
engine = EmbeddedEngine(data)
traits = (*Profiler(data, engine).profile("u4").traits, Trait("x", "Loves sorcery and dragons"))
scores = engine.scores(Persona(traits), make_instance(data, "u4", "ranking").question)
print(json.dumps([[trait.text for trait in traits], scores]))
"""


def test_a_new_process_gives_the_same_answers(games, small):
    traits = (*Profiler(small, games).profile("u4").traits, Trait("x", "Loves sorcery and dragons"))
    scores = games.scores(Persona(traits), make_instance(small, "u4", "ranking").question)
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, str(small.folder)],
        cwd=PACKAGE_DIR,
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert json.loads(output) == [[trait.text for trait in traits], scores]


def test_vocabulary_alone_is_another_engine_and_still_reads(movielens, films):
    engine = EmbeddedEngine(movielens, embeddings=False)
    assert engine.name == "embedded-vocabulary"
    assert engine.identity != films.identity
    assert mean_rank(engine, persona("Loves science fiction"), "Sci-Fi") < 0.15
    assert mean_rank(engine, persona("Loves space adventures"), "Sci-Fi") < 0.25
