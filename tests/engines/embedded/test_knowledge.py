"""Traits that name titles, and the item vectors by which the agent looks them up."""

from dataclasses import replace

import numpy as np
import pytest

from core.datasets.storage import layout
from core.domain import CONTENT_FIELDS, Event, Item, Persona, Question, RawTrait, Trait
from core.engines.embedded import EmbeddedEngine
from core.profiles import Profiler, ProfileSettings
from core.reading import describe_event, negate
from core.tasks import make_instance

TOYS = "Drawn to Animation like “Aladdin” and “The Lion King”"


def scores(engine, text, *items, fields=CONTENT_FIELDS):
    find = engine.reader.matcher.knowledge.find
    shown = [(find(i) if isinstance(i, str) else i).showing(fields) for i in items]
    asked = Question("ranking", tuple(shown), "key")
    return list(engine.scores(Persona((Trait("t1", text),)), asked).values())


def test_titles_are_looked_up_for_every_method(films):
    fargo = films.reader.matcher.knowledge.find("Fargo")
    for text in (
        "Drawn to items like “Fargo”",
        "I enjoy Crime, because of items like “Fargo”",
        describe_event(Event(fargo, 4.0), films.catalogue.scale),
    ):
        near, far = scores(films, text, "L.A. Confidential", "Bad Boys II", fields=["title"])
        assert near > far, text


def test_negating_such_a_trait_turns_it_round(films):
    for text, sign in ((TOYS, 1), (negate(TOYS), -1)):
        near, far = scores(films, text, "Beauty and the Beast", "Memento")
        assert sign * (near - far) > 0.5


def test_with_titles_hidden_the_knowledge_is_off(films, movielens):
    text = "Drawn to items like “Aladdin”"
    assert scores(films, text, "The Lion King", "Memento", fields=["categories", "year"]) == [0, 0]
    profile = Profiler(movielens, films, ProfileSettings(hide_titles=True)).profile("5")
    assert not any("“" in trait.text for trait in profile.traits)


def test_a_little_known_items_mean_rating_counts_for_less(films, movielens):
    obscure = next(item for item in movielens.sample if item.popularity == 1)
    famous = films.reader.matcher.knowledge.find("Fargo")
    shown = tuple(replace(i, rating=5.0).showing(["title", "rating"]) for i in (obscure, famous))
    asked = Question("rating", shown, "key", scale=movielens.scale)
    ratings = films.decide(Persona(()), asked).ratings
    assert ratings[obscure.id] < ratings[famous.id]


def test_likeness_discounts_a_crowded_item_but_never_the_title_itself(films, movielens):
    knowledge = films.reader.matcher.knowledge
    items = sorted(movielens.sample, key=lambda item: -item.popularity)[:60]
    names = [knowledge.name(item) for item in items]
    alike = np.array([knowledge.likeness(name, items) for name in names if name])
    cosines = np.array(
        [[knowledge.named(n) @ knowledge.vector(i) for i in items] for n in names if n]
    )
    assert alike.max(axis=1) == pytest.approx(1, abs=1e-4)
    assert alike.mean() < 0.95 * cosines.clip(0, 1).mean()


def test_content_stands_in_for_a_new_item(films):
    cartoon = Item("a", "Zzyzx", ("Animation", "Children", "Musical"), 1994)
    slasher = Item("b", "Qwfp", ("Horror",), 1981)
    near, far = scores(films, "Drawn to items like “Aladdin”", cartoon, slasher)
    assert near > far + 0.3


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("matrix", "The Matrix"),
        ("Terminator 2", "Terminator 2: Judgment Day"),
        ("Close Encounters of…", "Close Encounters of the Third Kind"),
        ("Termin", None),
        ("…", None),
    ],
)
def test_a_title_may_be_shortened(films, name, title):
    found = films.reader.matcher.knowledge.find(name)
    assert (found and found.title) == title


def test_a_remake_is_not_its_original(films, movielens):
    knowledge = films.reader.matcher.knowledge
    original, remake = sorted(
        (item for item in movielens.sample if item.title == "Psycho"), key=lambda item: item.year
    )
    assert knowledge.vector(original) @ knowledge.vector(remake) < 0.9
    assert (knowledge.name(original), knowledge.name(remake)) == ("Psycho", "")


def test_sets_of_titles_merge_and_the_reason_names_them(films):
    find = films.reader.matcher.knowledge.find
    window = [Event(find(title)) for title in ("Aladdin", "The Lion King", "Pocahontas")]
    texts = [TOYS, "Seeks out items like “Aladdin”", "Seeks out items like “Memento”"]
    raw = [RawTrait(f"r1.{n}", text) for n, text in enumerate(texts, 1)]
    merged = films.consolidate(raw, window, None, limit=12)
    assert [trait.merged_from for trait in merged.traits] == [("r1.1", "r1.2")]
    assert [dropped.reason for dropped in merged.dropped] == ["Nothing in the window is like it."]
    asked = Question("ranking", (find("Memento"), find("Beauty and the Beast")), "key")
    assert "like “Aladdin”" in films.decide(Persona(merged.traits), asked).why


def test_a_neighbourhood_is_and_its_category_are_named_once(films):
    find = films.reader.matcher.knowledge.find
    asked = Question("ranking", (find("Memento"), find("Beauty and the Beast")), "key")
    assert films.decide(Persona((Trait("t1", TOYS),)), asked).why.count("Animation like") == 1
    window = [Event(find(title)) for title in ("Aladdin", "The Lion King", "Pocahontas")]
    [titles] = films.consolidate([RawTrait("r1.1", TOYS)], window, None, limit=12).traits
    category = films.reader.read(titles.text).tastes[0].subject.categories[0]
    raw = [RawTrait("r1.1", TOYS), RawTrait("r1.2", f"Likes {category}")]
    [merged] = films.consolidate(raw, window, None, limit=12).traits
    assert (merged.text, merged.merged_from) == (titles.text, ("r1.1", "r1.2"))


def test_a_run_files_part_of_the_data_decides_as_the_whole_does(games, small, tmp_path):
    part = small.subset(["u4"], tmp_path / "part")
    traits, asked = (
        Profiler(small, games).profile("u4").traits,
        make_instance(small, "u4", "ranking"),
    )
    engine = EmbeddedEngine(part)
    assert Profiler(part, engine).profile("u4").traits == traits
    assert engine.scores(Persona(traits), asked.question) == games.scores(
        Persona(traits), asked.question
    )


def test_a_part_without_vectors_still_decides_under_another_identity(games, small, tmp_path):
    part = small.subset(["u4"], tmp_path / "part")
    for name in layout.LEARNT:
        (part.folder / name).unlink()
    engine, asked = EmbeddedEngine(part), make_instance(small, "u4", "ranking").question
    assert engine.identity != games.identity
    assert Profiler(part, engine).profile("u4").traits
    assert any(engine.scores(Persona(Profiler(small, games).profile("u4").traits), asked).values())


def test_an_era_is_never_just_the_date_of_the_last_visit(films, movielens):
    def eras(window):
        raw = [trait for n in (1, 2, 3) for trait in films.extract(window, number=n, seed=0)]
        tastes = [taste for trait in raw for taste in films.reader.read(trait.text).tastes]
        return [t.subject.years for t in tastes if t.subject.years and t.subject.years[1] > 1992]

    items = [item for item in movielens.sample if item.year in (1993, 1994, 1995)][:15]
    in_1996 = [Event(item, time=8.4e8) for item in items]
    assert not eras(in_1996)
    assert eras([replace(event, time=1.45e9) for event in in_1996])
