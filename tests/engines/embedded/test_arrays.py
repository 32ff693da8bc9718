"""Deciding in arrays gives exactly what deciding one at a time does, on random cases."""

from dataclasses import replace

import numpy as np
import pytest

from core.agents.explaining import explain_decision
from core.domain import Instance, Persona, Question, Scale, Step, Trait, rng_for
from core.engines import decides_in_arrays
from core.engines.embedded import EmbeddedEngine
from core.profiles import ProfileSettings, before_and_after, map_traits, template_path

STEP_NAMES = ("Rule out", "Style", "Details", "Weigh", "Main tastes", "Shortlist", "Other")
ATTITUDES = ("Loves", "Often picks", "Has tried", "Rarely picks", "Can't stand", "Dislikes")
STYLES = (
    "A harsh rater",
    "A generous rater: averages 4.2, 0.6 above the crowd",
    "Rates in whole numbers",
    "Uses the whole rating scale",
    "Keeps ratings in a narrow band",
    "Never gives more than 3 stars",
    "Nothing that means anything",
)
SCALES = (Scale(0.5, 5, 0.5), Scale(1, 5), Scale(-10, 10, 0))
FIELDS = (("title", "categories", "year"), ("categories", "rating", "popularity"))


class OneAtATime(EmbeddedEngine):
    def decide(self, persona, question, *, repeat=""):
        return super().decide(persona, question)


@pytest.fixture(scope="module")
def engines(movielens):
    return EmbeddedEngine(movielens, embeddings=False), OneAtATime(movielens, embeddings=False)


def one_of(options, rng):
    return options[rng.integers(len(options))]


def random_traits(catalogue, rng, most):
    def text():
        item = one_of(catalogue.sample, rng)
        genre = one_of(catalogue.top_categories[:6], rng)
        texts = (
            f"{one_of(ATTITUDES, rng)} {genre}",
            f"{one_of(ATTITUDES, rng)} {genre}",
            f"{one_of(ATTITUDES, rng)} releases from the 1990s, but not {genre}",
            f"Drawn to {genre} like “{item.title}”",
            f"{one_of(('Loved', 'Was let down by'), rng)} “{item.title}”",
            f"Rated “{item.title}” 5 out of 5 (in {genre})",
            one_of(STYLES, rng),
            one_of(STYLES, rng),
        )
        return one_of(texts, rng)

    return tuple(Trait(f"t{n}", text()) for n in range(rng.integers(1, most + 1)))


def random_questions(catalogue, task, rng, count):
    """They differ in length, in the number of picks and in what they show."""
    scale = one_of(SCALES, rng) if task == "rating" else None
    questions = []
    for _ in range(count):
        drawn = rng.choice(len(catalogue.sample), one_of((1, 4, 10, 10, 10), rng), replace=False)
        fields = one_of(FIELDS, rng)
        items = tuple(catalogue.sample[n].showing(fields) for n in drawn)
        picks = one_of((1, 3, 3), rng) if task == "discrimination" else 0
        questions.append(Question(task, items, str(rng.random()), picks, scale))
    return questions


def random_path(task, rng):
    usual = template_path(task)
    if rng.random() < 0.3:
        return usual
    steps = [
        Step(f"s{n}", one_of(STEP_NAMES, rng), "", one_of(("set", "set", "order", "number"), rng))
        for n in range(rng.integers(5))
    ]
    return (*steps, usual[-1])


def without_examples(policy):
    tested = tuple(replace(one, trials=()) for one in policy.counterfactuals)
    return replace(policy, before=(), counterfactuals=tested)


@pytest.mark.parametrize("task", ["discrimination", "ranking", "rating"])
def test_probing_in_arrays_gives_the_same_policy(engines, movielens, task):
    verdicts = set()
    for seed in range(40):
        rng = rng_for("policy", task, seed)
        traits = random_traits(movielens, rng, most=10)
        case = traits, random_path(task, rng), random_questions(movielens, task, rng, 6)
        in_arrays, one_by_one = (map_traits(engine, *case, ProfileSettings()) for engine in engines)
        assert in_arrays == without_examples(one_by_one), seed
        verdicts |= {counterfactual.verdict for counterfactual in in_arrays.counterfactuals}
    assert verdicts == {"verified", "no effect"}


@pytest.mark.parametrize("task", ["discrimination", "ranking", "rating"])
def test_explaining_in_arrays_gives_the_same_explanation(engines, movielens, task, monkeypatch):
    monkeypatch.setattr("core.agents.what_if.LOTS", 2)
    exact = set()
    for seed in range(15):
        rng = rng_for("explanation", task, seed)
        persona = Persona(random_traits(movielens, rng, most=11))
        if seed % 3:
            persona = replace(persona, path=random_path(task, rng))
        if seed % 3 == 2:
            attached = {
                step.id: tuple(trait.id for trait in persona.traits if rng.random() < 0.5)
                for step in persona.path
            }
            persona = replace(persona, attached=attached)
        [question] = random_questions(movielens, task, rng, 1)
        ratings = {item.id: 3.0 for item in question.candidates}
        instance = Instance("", 0, question, (question.candidates[0].id,), ratings)
        asked = instance if seed < 3 else question  # the search for flips is slow
        in_arrays, one_by_one = (explain_decision(engine, persona, asked) for engine in engines)
        assert in_arrays == one_by_one, seed
        exact.add(in_arrays.exact)
    assert exact == {True, False}


@pytest.mark.parametrize("task", ["discrimination", "ranking", "rating"])
def test_answering_in_arrays_gives_the_same_answers(engines, movielens, task):
    for seed in range(30):
        rng = rng_for("answers", task, seed)
        path = random_path(task, rng) if seed % 2 else ()
        persona = Persona(random_traits(movielens, rng, most=12), path)
        questions = random_questions(movielens, task, rng, 5)
        in_arrays = engines[0].outcomes([persona], questions).decisions(0, questions)
        one_by_one = [engines[1].decide(persona, question) for question in questions]
        assert in_arrays == [replace(one, steps=(), why="") for one in one_by_one], seed


def test_a_cells_before_and_after_can_be_asked_again(engines, movielens):
    rng = rng_for("asked again")
    traits = random_traits(movielens, rng, most=10)
    case = traits, template_path("ranking"), random_questions(movielens, "ranking", rng, 6)
    policy, with_examples = (map_traits(engine, *case, ProfileSettings()) for engine in engines)
    assert policy.attributions
    for cell in policy.attributions:
        [tested] = (one for one in with_examples.counterfactuals if one.trait == cell.trait)
        [after] = (trial.after for trial in tested.trials if trial.probe == cell.example)
        stored = [with_examples.before[cell.example], after]
        assert before_and_after(engines[0], traits, policy, cell) == stored


def test_a_shorter_question_is_padded(engines, movielens):
    items = movielens.sample[:3]
    questions = [Question("ranking", items, "long"), Question("ranking", items[:2], "short")]
    [answers] = engines[0].outcomes([Persona()], questions).answers
    assert np.isnan(answers).tolist() == [[False, False, False], [False, False, True]]


def test_an_engine_that_decides_in_its_own_way_is_asked_one_at_a_time(engines):
    class Wrapper:
        def __getattr__(self, name):
            return getattr(engines[0], name)

    assert [decides_in_arrays(engine) for engine in (*engines, Wrapper())] == [True, False, False]
