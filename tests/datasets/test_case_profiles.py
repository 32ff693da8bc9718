"""What profiles say of logs whose rows are not simply ratings."""

import random
import re

import pytest

from core import Simulator
from core.domain import Levels
from core.engines.prompted.quoting import dataset_facts
from core.reading.engagement import as_levels, as_ratings
from core.reading.grammar.stances import read_stances
from core.reading.negation import negate
from tests.datasets.logs import as_csv
from tests.datasets.test_cases import case


@pytest.fixture
def traits(load):
    return lambda sources, user: Simulator(load(*sources)).agent(user).traits


def test_what_was_rejected_is_no_taste(traits):
    said = traits(case("label-ignored"), "0")
    assert all(s.affinity < 0 for text in said for s in read_stances(text) if "Mystery" in s.about)
    assert said


def test_ratings_under_another_name_show_a_liking(traits):
    said = traits(case("feedback-as-review"), "1")
    assert any(s.polarity > 0 for t in said for s in read_stances(t) if "Comedy" in s.about)


def test_hours_shape_a_profile_and_are_not_called_ratings(traits):
    rng, rows = random.Random(0), [["user", "game", "genre", "hours", "time"]]
    genres = ["Racing", "Strategy", "Puzzle"]
    for user in range(12):
        for n, game in enumerate(rng.sample(range(45), 24)):
            hours = rng.uniform(60, 300) if game % 3 == user % 3 else rng.uniform(0.1, 8)
            rows.append([user, game, genres[game % 3], round(hours, 1), n])
    said = " ".join(traits([as_csv(rows)], "1"))
    assert re.search(r"more time than usual on Strategy|Strategy, \w+ spends (far )?more", said)
    assert not re.search(r"\brat(es?|er|ing)|\bstars?\b|generous|harsh", said)


@pytest.mark.parametrize("measure", ["time", "count", "quantity", "kind"])
@pytest.mark.parametrize(
    "rated",
    [
        "Drawn to Horror, and rates them very highly",
        "Often picks Horror, but rates them low",
        "Strongly dislikes Horror",
        "Especially enjoys Horror",
        "A generous rater: averages 4.2, 0.4 above the crowd",
    ],
)
def test_words_for_levels_read_back_and_can_be_negated(rated, measure):
    text = as_levels(rated, Levels(1, 5, 1, measure, "plays"))
    assert text != rated == as_ratings(text)
    assert negate(text) != text and not re.search(r"\brate", negate(text))


def test_a_model_is_told_that_levels_are_no_ratings(load):
    facts = dataset_facts(load(*case("sorted-by-playtime")))
    assert "levels of hours (1: under" in facts["scale"] and "never of stars" in facts["scale"]
