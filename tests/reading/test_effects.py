"""What typed limits and styles do to the embedded engine's answers."""

import pytest

from core.domain import Item, Persona, Question, Trait
from core.engines.embedded import EmbeddedEngine

MEASURED = "A generous rater: averages 4.2, 0.4 above the crowd"
ITEMS = (Item("low", price=40.0, rating=1.5), Item("high", price=6.0, rating=4.8))


@pytest.fixture(scope="module")
def ratings(small):
    engine = EmbeddedEngine(small)

    def rate(*texts):
        persona = Persona(tuple(Trait(f"t{n}", text) for n, text in enumerate(texts, 1)))
        return engine.decide(persona, Question("rating", ITEMS, "key", scale=small.scale)).ratings

    return rate


def test_a_rater_keeps_to_their_limits(ratings):
    assert ratings(MEASURED)["high"] > 3
    assert ratings(MEASURED, "Never gives more than 3 stars")["high"] == 3
    assert set(ratings("A harsh rater", "Never rates anything below 5").values()) == {5}
    assert ratings(MEASURED, "Never gives less than 70") == ratings(MEASURED)


def test_changing_one_word_of_a_style_lowers_the_ratings(ratings):
    before, after = ratings(MEASURED), ratings(MEASURED.replace("generous", "harsh"))
    assert all(after[item] < before[item] for item in before)
