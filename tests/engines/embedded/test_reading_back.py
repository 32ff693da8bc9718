"""The engine reads each trait that it writes as it meant it, whatever a catalogue calls things."""

import pandas as pd
import pytest

from core.datasets import from_frames
from core.domain import rng_for
from core.engines.embedded import EmbeddedEngine, baselines, consolidation, extraction, phrasing
from core.profiles import Profiler
from core.reading.opinions import read_opinion

# Names that run into each other, or that hold words of the grammar.
WORDS = ("Eyes", "Eye", "Makeup", "Bath", "Body", "Love", "Not", "Kids", "Cheap", "1990s", "Like")
WORDS += ("Never", "Over", "Used", "Stars", "No. 7", "Without", "Hate", "Crime", "Rated", "Él")
JOINTS = (" ", " ", " & ", " and ", ", ", " but ", ": ", ' "', " with ", " like ")


def awkward_shop(seed, folder):
    rng = rng_for("reading back", seed)

    def name(most):
        first, *rest = rng.choice(WORDS, rng.integers(1, most + 1))
        return str(first + "".join(rng.choice(JOINTS) + word for word in rest))

    categories, brands = ([name(2) for _ in range(12)] for _ in range(2))
    items = pd.DataFrame(
        {
            "item": range(120),
            "title": [name(9) for _ in range(120)],
            "categories": [[categories[n // 10], rng.choice(categories)] for n in range(120)],
            "brand": [brands[(n + 5) // 10 % 12] for n in range(120)],
            "year": [1900 + n for n in range(120)],
            "price": [1.5 + n for n in range(120)],
        }
    )
    rows = [
        (user, (user * 7 + step) % 120, rng.integers(1, 6))
        for user in range(40)
        for step in rng.permutation(30)[:18]
    ]
    return from_frames(pd.DataFrame(rows, columns=["user", "item", "rating"]), items, folder=folder)


@pytest.fixture
def meant(monkeypatch):
    """The findings behind each sentence that the engine writes."""
    written = {}

    def recorded(write):
        def writing(findings, *more):
            written[text := write(findings, *more)] = list(findings)
            return text

        return writing

    for module in (extraction, consolidation):
        monkeypatch.setattr(module, "sentence", recorded(phrasing.sentence))
    monkeypatch.setattr(baselines, "_taste", recorded(baselines._taste))
    return written


def check(engine, users, meant):
    profiler, checked = Profiler(engine.catalogue, engine), 0
    for user in engine.catalogue.user_ids(range(users)):
        profile = profiler.profile(user)
        raw = [trait for pool in profile.raw_pools for trait in pool]
        for trait in (*raw, *profile.traits, *profiler.profile(user, "agent4rec").traits):
            reading = engine.reader.read(trait.text)
            if read_opinion(trait.text):
                named = (
                    engine.reader.matcher.knowledge.find(t.subject.example) for t in reading.tastes
                )
                assert tuple(item.id for item in named) == trait.evidence, trait.text
                continue
            if trait.text not in meant:
                assert reading.style, trait.text
                continue
            findings, checked = meant[trait.text], checked + 1
            rationale = ", because of " in trait.text
            tastes = [t for t in reading.tastes if not (rationale and t.subject.example)]
            assert {t.subject for t in tastes} == {f.subject for f in findings}, trait.text
            first = findings[0]
            for said, found in (
                (tastes[0].affinity, first.affinity),
                (tastes[-1].liking, first.liking),
            ):
                assert said * found > 0 or not found or first.affinity * first.liking < 0, (
                    trait.text
                )
    assert checked > 10 * users


@pytest.mark.parametrize("seed", range(6))
def test_on_catalogues_of_awkward_names(tmp_path, meant, seed):
    check(EmbeddedEngine(awkward_shop(seed, tmp_path / "d"), embeddings=False), 8, meant)


def test_on_films(films, meant):
    check(films, 12, meant)


def test_two_listed_categories_are_not_a_third(tmp_path):
    names = ["Eyes", "Makeup", "Eye Makeup", "Bath & Body"]
    items = pd.DataFrame({"item": range(4), "categories": [[name] for name in names]})
    events = pd.DataFrame({"user": [*range(4)] * 2, "item": [0, 1, 2, 3, 3, 2, 1, 0]})
    reader = EmbeddedEngine(from_frames(events, items, folder=tmp_path / "d")).reader
    tastes = reader.read("Likes Eyes and Makeup, and bath and body").tastes
    assert [taste.subject.categories[0] for taste in tastes] == ["Eyes", "Makeup", "Bath & Body"]
