"""What a step of the embedded engine shows is what it did."""

import pytest

from core.domain import EngineSpec, Persona, Trait
from core.profiles import ProfileSettings
from core.reading import TraitReader, negate
from core.reading.style import Style
from core.runs.context import RunContext
from core.tasks import make_instance

WHOLE = "Rates in whole numbers"


@pytest.fixture(scope="module")
def context(movielens):
    return RunContext(movielens)


@pytest.fixture(scope="module")
def rate(context, movielens):
    """Decide with each trait attached to the steps that are numbered beside it."""
    path = context.profiler(EngineSpec(), ProfileSettings()).cast("411", "unmapped", "rating")
    path, question = path.persona.path, make_instance(movielens, "411", "rating").question

    def decide(steps):
        attached = {s.id: tuple(t for t in steps if n in steps[t]) for n, s in enumerate(path, 1)}
        persona = Persona(tuple(Trait(text, text) for text in steps), path, attached)
        return context.engine(EngineSpec()).decide(persona, question)

    return decide


def test_whoever_rates_in_whole_numbers_is_given_whole_numbers(context, movielens):
    profiler, checked = context.profiler(EngineSpec(), ProfileSettings()), 0
    for user in [*movielens.user_ids(range(20)), "411"]:
        if any(WHOLE in trait.text for trait in profiler.profile(user).traits):
            persona = profiler.cast(user, "apg", "rating").persona
            question = make_instance(movielens, user, "rating").question
            ratings = context.engine(EngineSpec()).decide(persona, question).ratings
            assert all(rating == round(rating) for rating in ratings.values()), user
            checked += 1
    assert checked >= 6


def test_a_style_counts_the_same_at_whichever_step_it_is_met(rate):
    early = rate({"Uses the whole rating scale": [3], "A harsh rater": [3]})
    late = rate({"Uses the whole rating scale": [3], "A harsh rater": [4]})
    assert late.ratings == early.ratings != rate({"Uses the whole rating scale": [3]}).ratings
    assert "Lowered" in late.why and "Lowered" not in early.why


def test_whole_numbers_act_in_the_rounding_alone(rate):
    assert rate({WHOLE: [3, 4]}).steps[:3] == rate({}).steps[:3]
    harsh = rate({WHOLE: [4], "Rates 5 below the crowd": [3]})
    assert set(harsh.ratings.values()) == {1}  # not the scale's lowest, 0.5


def test_a_reason_quotes_no_trait_that_its_step_does_not_show(rate):
    why = rate({WHOLE: [], "A harsh rater": []}).why
    assert why == "Adjusted for lower-priority traits. Rounded to the scale."


def test_a_favourite_is_put_down_only_to_traits_of_its_step(context, movielens):
    engine, question = (
        context.engine(EngineSpec()),
        make_instance(movielens, "411", "ranking").question,
    )
    path = (
        context.profiler(EngineSpec(), ProfileSettings())
        .cast("411", "unmapped", "ranking")
        .persona.path
    )
    category = question.candidates[0].categories[0]
    traits = (Trait("t1", f"Loves {category}"),)
    shown, hidden = (
        engine.decide(Persona(traits, path, attached), question).why
        for attached in ({path[-1].id: ("t1",)}, {})
    )
    assert shown.endswith(f"for {category}.")
    assert hidden.endswith("on traits that are not attached to this step.")


def test_the_opposite_of_whole_numbers_is_a_way_of_rating_and_no_taste(movielens):
    reading = TraitReader(movielens, embeddings=False).read(negate(WHOLE))
    assert (reading.tastes, reading.style) == ((), Style(fine=True))
