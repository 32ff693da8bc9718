"""Profiles know what a person likes, on a log in which choosing says nothing about liking."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.profiles import praises_a_dislike, with_additions
from benchmarks.validation import cohort, event_table, with_events
from core import EngineSpec, EvaluationSpec, ProfileSettings, export_run, import_run
from core.datasets import from_frames
from core.domain import Memory, Page, Persona, Reaction, Trait
from core.engines import make_engine
from core.reading import negate
from core.reading.opinions import read_opinion
from core.tasks import make_instance
from core.workspace import Workspace
from tests.doubles.connections import quick_session, sdk, server  # noqa: F401

EMBEDDED = EngineSpec("embedded")


@pytest.fixture(scope="module")
def camps(tmp_path_factory):
    """Even users like the even items and odd users the odd ones, but all choose at random."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(80):
        for time, item in enumerate(rng.choice(60, 40, replace=False)):
            usual = 4.4 if item % 2 == user % 2 else 1.6
            rating = np.clip(round(rng.normal(usual, 0.6)), 1, 5)
            rows.append((f"u{user}", f"i{item}", rating, 1e9 + time))
    items = pd.DataFrame({"item": [f"i{n}" for n in range(60)]})
    items["title"] = [f"Tale {n}" for n in range(60)]
    events = pd.DataFrame(rows, columns=["user", "item", "rating", "time"])
    return from_frames(events, items, folder=tmp_path_factory.mktemp("camps") / "data")


def profiler(workspace, dataset, **settings):
    return workspace.lab(dataset).profiler(EMBEDDED, ProfileSettings(**settings))


def test_standouts_are_the_best_and_worst_earlier_training_events(workspace, camps):
    train = camps.history("u0").train
    window = profiler(workspace, camps).window("u0")
    assert window[6:] == train[-15:]
    assert all(event.standout for event in window[:6])
    assert {replace(event, standout=False) for event in window[:6]} <= set(train[:-15])
    ratings = sorted(event.rating for event in window[:6])
    assert ratings[2] <= 2 and ratings[3] >= 4


@pytest.mark.parametrize("method", ["recent", "recagent", "agent4rec", "apg"])
def test_every_method_gets_the_same_standouts_or_none(workspace, camps, method):
    usual = profiler(workspace, camps)
    assert usual.profile("u0", method).standouts == tuple(e.item.id for e in usual.window("u0")[:6])
    assert profiler(workspace, camps, standouts=0).profile("u0", method).standouts == ()


def test_held_out_ratings_change_no_profile(workspace, camps, tmp_path):
    events = event_table(camps)
    events.loc[~events.pop("train"), "rating"] = 1
    altered = with_events(camps, events, tmp_path / "altered")
    first, second = (profiler(workspace, data).profile("u0") for data in (camps, altered))
    assert (first.traits, first.standouts) == (second.traits, second.standouts)


def test_without_feedback_there_are_no_standouts_and_no_opinions(workspace, camps, tmp_path):
    events = event_table(camps).drop(columns=["train", "rating"])
    bare = from_frames(events, folder=tmp_path / "bare")
    profile = profiler(workspace, bare).profile("u0")
    assert profile.standouts == ()
    assert not any(read_opinion(trait.text) for trait in profile.traits)


def test_negating_a_loved_title_turns_the_ratings_of_its_neighbours(workspace, camps):
    engine = profiler(workspace, camps).engine
    asked = make_instance(camps, "u0", "rating").question
    question = replace(asked, candidates=tuple(camps.items(["i4", "i5"]).values()))

    def even_less_odd(text):
        ratings = engine.decide(Persona((Trait("t1", text),)), question).ratings
        return ratings["i4"] - ratings["i5"]

    loved = "Loved “Tale 0” and “Tale 2”"
    assert negate(loved) == "Was let down by “Tale 0” and “Tale 2”"
    assert even_less_odd(loved) >= 1
    assert even_less_odd(negate(loved)) <= -1
    assert even_less_odd("Loved “Tale 1” and “Tale 3”") <= -1


def test_an_evaluation_reports_what_is_personal_beside_the_tuned_reference(workspace, camps):
    spec = EvaluationSpec(methods=("none", "semantic"), tasks=("rating",), users=20, runs=1)
    summary = workspace.run(spec, workspace.datasets.install(camps.folder, "camps")).summary
    personal = {row["method"]: row for row in summary["personal"]}
    assert personal["semantic"]["low"] > 0.7
    assert personal["tuned"]["low"] > 0.7
    assert personal["none"]["low"] < 0.2
    assert "A tuned recommender" in summary["verdict"]


def test_the_knowledge_of_liking_travels_with_a_run_file(workspace, camps, tmp_path):
    data = workspace.datasets.install(camps.folder, "camps")
    run = workspace.run(EvaluationSpec(methods=("semantic",), tasks=("rating",), users=2), data)
    export_run(workspace, run.id, tmp_path / "run.zip")
    other = Workspace(tmp_path / "other")
    import_run(other, tmp_path / "run.zip")
    part = other.datasets.open("camps")
    assert part.partial
    assert np.array_equal(part.liking_vectors(["i0", "i1"]), data.liking_vectors(["i0", "i1"]))
    assert part.liking_vectors(["i0"]).any()


def test_a_model_is_told_of_standouts_and_of_the_whole_history(workspace, small, server):  # noqa: F811
    user = small.user_ids([int(small.train_counts.argmax())])[0]
    window = profiler(workspace, small).window(user)
    make_engine(server.spec(), small, quick_session()).extract(window, number=1, seed=0)
    [seen] = server.requests
    assert seen.user.count('"earlier": true') == sum(event.standout for event in window) > 0
    assert "only a part of the history" in seen.user
    assert f'"category": "all", "events": {small.train_counts.max()}' in seen.user


def test_a_browsing_model_remembers_an_items_first_categories(small, server):  # noqa: F811
    seen, shown = small.items_at([0, 1])
    seen = replace(seen, categories=("One", "Two", "Three", "Four", "Five"))
    memory = Memory(pages=(Page((seen,), Reaction(stays=True)),))
    engine = make_engine(server.spec(), small, quick_session())
    engine.browse(Persona(), [shown], memory, key="k")
    assert "(One, Two, Three, Four, Five)" in server.requests[0].user


def test_real_profiles_praise_no_dislike_say_each_taste_once_and_hold_still(
    workspace, movielens, tmp_path
):
    users = ["15", *cohort(movielens, 19)]
    lab = workspace.lab(movielens)
    before = [lab.profiler(EMBEDDED).profile(user) for user in users]
    for profile in before:
        assert not praises_a_dislike(profile, movielens, lab.reader)
        chosen = []
        for trait in profile.traits:
            tastes = [t for t in lab.reader.read(trait.text).tastes if t.affinity > 0.05]
            named = {taste.subject.categories for taste in tastes} - {()}
            chosen += named
            if len(named) == 1 and tastes[0].subject.example:
                [[category]] = named
                assert all(
                    category in item.categories for item in movielens.items(trait.evidence).values()
                )
        assert len(chosen) == len(set(chosen)), profile.traits

    grown = profiler(workspace, with_additions(movielens, users, tmp_path / "grown", seed=0))
    texts = [{trait.text for trait in profile.traits} for profile in before]
    after = [{trait.text for trait in grown.profile(user).traits} for user in users]
    assert sum(old == new for old, new in zip(texts, after, strict=True)) >= 18
