"""Wish lists, and explanations of decisions in which most candidates tie."""

import pytest

from core.agents.explaining import explain_decision
from core.domain import Item, Persona, Question, Trait
from core.engines.embedded import EmbeddedEngine
from core.experiments.explanation.own_candidates import wish_list
from core.profiles import ProfileSettings


@pytest.fixture(scope="module")
def engine(movielens):
    return EmbeddedEngine(movielens, embeddings=False)


def persona(*texts):
    return Persona(tuple(Trait(f"t{n}", text) for n, text in enumerate(texts)))


def test_a_wish_list_follows_the_words_and_holds_nothing_already_seen(engine, movielens):
    def wishes(*texts):
        return wish_list(engine, movielens, "15", persona(*texts), ProfileSettings())

    found = wishes("Loves Horror", "Can't stand Musical")
    assert len(found.most) == len(found.least) == 10
    assert all("Horror" in item.categories for item in found.most)
    assert all("Musical" in item.categories for item in found.least)
    seen = {event.item.id for event in movielens.history("15").train}
    assert not seen & {item.id for item in found.most + found.least}
    assert wishes().most == wishes().least == []


def test_a_trait_is_never_blamed_for_undoing_its_own_candidates_luck(engine):
    genres = ["Action"] * 5 + ["Drama"] * 5
    items = tuple(Item(str(n), categories=(genre,)) for n, genre in enumerate(genres))
    for key in map(str, range(10)):
        made = explain_decision(engine, persona("Loves Action"), Question("ranking", items, key))
        assert made.baseline is None
        assert [one.value > 0 for one in made.contributions] == [True] * 5 + [False] * 5
