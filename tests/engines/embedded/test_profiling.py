import re
from dataclasses import replace
from statistics import fmean

import pandas as pd
import pytest

from core.datasets import from_frames, planted
from core.domain import Event, Item, Persona, RawTrait
from core.engines.embedded import EmbeddedEngine
from core.profiles import Profiler, ProfileSettings
from core.reading.negation import negate
from core.tasks import make_instance


@pytest.fixture(scope="module")
def profiler(small, games):
    return Profiler(small, games)


@pytest.fixture(scope="module")
def recovered(profiler, games):
    """For each strong planted taste, its user and the trait that states it, if any does."""
    tastes = planted(users=40, items=400).tastes.query("strong")
    return [
        (
            row.user,
            next((t for t in profiler.profile(row.user).traits if states(games, t, row)), None),
        )
        for row in tastes.itertuples()
    ]


def states(engine, trait, row):
    return any(
        row.value in (*taste.subject.categories, taste.subject.brand, taste.subject.phrase)
        and taste.subject.kind != "pair"
        and taste.affinity * row.weight > 0.1
        for taste in engine.reader.read(trait.text).tastes
    )


def test_strong_planted_tastes_are_recovered(recovered):
    assert fmean(trait is not None for _, trait in recovered) >= 0.85


def test_negating_a_planted_taste_changes_decisions(recovered, profiler, games, small):
    for user, trait in [pair for pair in recovered if pair[1]][:12]:
        traits = profiler.profile(user).traits
        turned = tuple(replace(t, text=negate(t.text)) if t == trait else t for t in traits)
        # Enough questions that some candidate has even a rare title word.
        asked = [make_instance(small, user, "ranking", run=run).question for run in range(15)]
        before, after = (
            [games.decide(Persona(t), q).items for q in asked] for t in (traits, turned)
        )
        assert before != after, trait.text


@pytest.mark.parametrize("method", ["recent", "recagent", "agent4rec", "semantic"])
def test_every_method_beats_chance(profiler, games, small, method):
    hits = []
    for user in small.user_ids(range(30)):
        agent = profiler.cast(user, method, "discrimination").persona
        for run in range(4):
            case = make_instance(small, user, "discrimination", run=run)
            hits.append(len({*games.decide(agent, case.question).items} & {*case.positives}) / 3)
    assert fmean(hits) > (0.34 if method == "recagent" else 0.45)


def test_pools_differ_and_cite_the_window(films, movielens):
    profiler = Profiler(movielens, films)
    for user in ("5", "40", "212"):
        profile = profiler.profile(user)
        raw = [trait for pool in profile.raw_pools for trait in pool]
        subjects = [{films.reader.read(t.text).subject for t in pool} for pool in profile.raw_pools]
        assert all(6 <= len(pool) <= 13 for pool in profile.raw_pools)
        assert not subjects[0] == subjects[1] == subjects[2]
        read = {*profile.window, *profile.standouts}
        assert all(t.evidence and {*t.evidence} <= read for t in [*raw, *profile.traits])
        placed = [i for t in profile.traits for i in t.merged_from] + [
            d.id for d in profile.dropped
        ]
        assert sorted(placed) == sorted(trait.id for trait in raw)
        assert any(len(trait.merged_from) > 1 for trait in profile.traits)


def test_paraphrases_merge_and_evidence_settles_contradictions(games):
    window = [Event(Item(str(n), "", ("Party",)), 4.0) for n in range(8)]
    texts = ["Loves party games", "Is drawn to Party", "Hates Party", "Likes opera", "The"]
    raw = [RawTrait(f"r1.{n}", text) for n, text in enumerate(texts, 1)]
    merged = games.consolidate(raw, window, None, limit=12)
    assert [(t.text, t.merged_from) for t in merged.traits] == [
        ("Strongly drawn to Party", ("r1.1", "r1.2"))
    ]
    assert [d.reason.split()[0] for d in merged.dropped] == ["Contradicted", "Nothing", "Names"]


@pytest.mark.parametrize("limit", [1, 4])
def test_the_limit_holds(small, games, limit):
    profile = Profiler(small, games, ProfileSettings(max_traits=limit)).profile("u1")
    assert len(profile.traits) == limit
    assert not games.reader.read(profile.traits[0].text).style


def shop(tmp_path, **columns):
    """Sixty items, of which the user `fan` has the first ten."""
    items = pd.DataFrame({"item": [f"i{n}" for n in range(60)], **columns})
    rows = [("fan", n) for n in range(10)]
    rows += [(f"u{u}", (n * 7 + u) % 60) for u in range(30) for n in range(10)]
    events = pd.DataFrame([(u, f"i{n}", 1e9 + t) for t, (u, n) in enumerate(rows)])
    data = from_frames(
        events.set_axis(["user", "item", "time"], axis=1), items, folder=tmp_path / "d"
    )
    engine = EmbeddedEngine(data)
    return engine, Profiler(data, engine).profile("fan").traits


@pytest.mark.parametrize(
    "name", ["Never Too Late", "e.l.f. Cosmetics", "100% Pure", "Love, or Not"]
)
def test_awkward_names_read_back(tmp_path, name):
    engine, traits = shop(tmp_path, brand=[name if n < 12 else f"Make{n % 7}" for n in range(60)])
    assert [
        (t.subject.brand, t.affinity > 0) for t in engine.reader.read(traits[0].text).tastes
    ] == [(name, True)]


def test_units_and_boilerplate_are_not_tastes(tmp_path):
    titles = [f"Best Argan Shampoo {n} gal Kit" if n < 12 else f"Razor {n}" for n in range(60)]
    _, traits = shop(tmp_path, title=titles, categories=[[f"Aisle{n % 5}"] for n in range(60)])
    said = " ".join(trait.text for trait in traits if " like " not in trait.text)
    assert "Argan Shampoo" in said
    assert "gal" not in said and "Kit" not in said


def test_formats_and_sales_wording_are_not_tastes(tmp_path):
    own = "Silk Fusion, Sulfate-Free, {} in a box to be used by all of us, Miracle Cure"
    _, traits = shop(
        tmp_path,
        title=[own.format(n) if n < 12 else f"Razor {n}" for n in range(60)],
        categories=[["Soap", "Kindle eBooks"] if n < 12 else [f"Aisle{n % 5}"] for n in range(60)],
    )
    said = " | ".join(trait.text.partition(" like ")[0] for trait in traits)
    assert "Soap" in said
    assert "Kindle" not in said and "Miracle" not in said


def test_no_trait_repeats_another_or_reads_a_feeling_into_an_absence(tmp_path):
    _, traits = shop(
        tmp_path,
        title=[f"Dove Sensitive Lotion {n}" if n < 12 else f"Razor {n}" for n in range(60)],
        brand=["Dove" if n < 12 else f"Make{n % 7}" for n in range(60)],
        categories=[
            ["Irons", "Flat Irons"][: 2 - (n > 4)] if n < 12 else ["Soap"] for n in range(60)
        ],
    )
    said = " | ".join(trait.text for trait in traits if " like " not in trait.text)
    assert (said.count("Dove"), said.count("Irons")) == (1, 1)
    assert re.search("(Rarely|Almost never) picks Soap", said)


def test_a_catalogue_of_bare_ids_gives_an_empty_profile(tmp_path):
    assert shop(tmp_path)[1] == ()


def test_titles_alone_still_give_a_profile(tmp_path):
    topics = ["Vampire Kiss", "Tax Law", "Sourdough Baking", "Roman History", "Python Programming"]
    engine, traits = shop(tmp_path, title=[f"{topics[n // 12]} {n}" for n in range(60)])
    asked = replace(
        make_instance(engine.catalogue, "fan", "ranking").question,
        candidates=(Item("a", "Dracula's Bride"), Item("b", "Accounting Rules")),
    )
    scores = engine.scores(Persona(traits), asked)
    assert scores["a"] > scores["b"]
    form = engine.fill_form("recagent", engine.catalogue.history("fan").window(15), seed=0)
    scores = engine.scores(Persona(form), asked)
    assert scores["a"] > scores["b"]


def test_a_category_named_after_people_is_called_a_category(films, movielens):
    window = movielens.history("420").window(15)
    texts = [raw.text for raw in films.extract(window, number=1, seed=0) if "Children" in raw.text]
    assert texts and all(re.search(r"the .*Children.* category", text) for text in texts)
    assert all("Children" in films.reader.read(text).tastes[0].subject.categories for text in texts)


def test_forms_keep_to_their_description(profiler, small):
    form = dict(t.text.split(": ") for t in profiler.profile("u1", "recagent").traits)
    assert list(form) == ["Personality", "Interests", "Roles"]
    assert set(form["Interests"].split(", ")) <= set(small.top_categories[:8])
    tastes = profiler.profile("u1", "agent4rec").traits
    assert len(tastes) == 6
    assert all(t.text.startswith("I ") for t in tastes)
    assert all(" like “" in t.text for t in tastes[:4] if " never " not in t.text)
