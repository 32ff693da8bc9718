"""A dataset of one person, from the engine to the pages."""

import re
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.agents.what_if import what_if
from core.datasets import from_frames
from core.domain import RawTrait, Unavailable
from core.engines import make_engine
from core.engines.embedded.consolidation import consolidate
from core.engines.embedded.engine import EmbeddedEngine
from core.engines.embedded.own_history import statistics_of
from core.profiles import Profiler, ProfileSettings
from core.tasks import make_instance
from core.tasks.unscored import unscored_instance
from tests.doubles.connections import quick_session, server  # noqa: F401

APP = str(Path(__file__).parents[1] / "app.py")
CROWD = re.compile(r"crowd|popular|other (users|people)|everyone|average user|mean.rating", re.I)
RATINGS = {"Mystery": 5, "Comedy": 4, "Horror": 2}


def films(held_out_rating=None):
    """Three in five are comedies. The last 12 of the 60 are held out."""
    genres = ["Mystery", "Comedy", "Comedy", "Horror", "Comedy"] * 12
    ratings = [RATINGS[genre] for genre in genres]
    return pd.DataFrame(
        {
            "user": "me",
            "item": [f"f{n}" for n in range(60)],
            "rating": ratings[:48] + ([held_out_rating] * 12 if held_out_rating else ratings[48:]),
            "time": [1.6e9 + 604_800 * n for n in range(60)],
            "title": [f"Reel{n}" for n in range(60)],
            "categories": [[genre] for genre in genres],
        }
    )


def episodes():
    shows = ["Salt Engine"] * 20 + ["Winter Garden"] * 10
    titles = [f"{show}: Season 1: Part {n}" for n, show in enumerate(shows)]
    return pd.DataFrame({"user": "me", "item": titles, "title": titles})


def profiler_of(log, folder, settings=None):
    dataset = from_frames(log, log, folder=folder, name="me")
    return Profiler(dataset, EmbeddedEngine(dataset, embeddings=False), settings)


def texts(profiler):
    return [trait.text for trait in profiler.profile("me").traits]


@pytest.fixture(scope="module")
def rater(tmp_path_factory):
    return profiler_of(films(), tmp_path_factory.mktemp("me") / "data")


@pytest.fixture
def mine(workspace):
    workspace.datasets.add(films(), name="films")
    workspace.datasets.add(episodes(), name="shows")


def test_tastes_come_from_how_often_and_how_well(rater):
    said = "\n".join(texts(rater))
    assert "Strongly drawn to Comedy" in said
    assert re.search(r"Horror.*(rates them very low)|Strongly dislikes Horror", said)
    assert "Especially enjoys Mystery like “Reel45”, “Reel40” and “Reel35”" in said
    assert "rater: averages 3.8 out of 5" in said
    assert not CROWD.search(said) and not re.search("Rarely|never", said)


def test_without_ratings_a_series_is_a_taste(tmp_path):
    said = texts(profiler_of(episodes(), tmp_path / "data"))
    assert "titles with “Salt Engine”" in said[0] and "Season" not in " ".join(said)


def test_a_middling_rating_is_no_dislike(tmp_path):
    said = texts(profiler_of(films().replace({"rating": {2: 3}}), tmp_path / "data"))
    assert not [text for text in said if text.startswith("Dislikes") and "Reel" in text]


def test_picking_a_genre_but_rating_it_low_agrees_with_disliking_it(tmp_path):
    log = films()
    log = log[(log.rating > 2) | (log.index % 10 == 3)]  # too few horror films for a habit
    profiler = profiler_of(log, tmp_path / "data")
    reader = profiler.engine.reader
    raw = [
        RawTrait("r1", "Occasionally goes for Horror, but rates them very low"),
        RawTrait("r2", "Occasionally goes for Horror, and rates them very highly"),
    ]
    merged = consolidate(raw, statistics_of(profiler.window("me"), reader), reader, 5)
    assert [trait.text for trait in merged.traits] == ["Strongly dislikes Horror"]
    assert [drop.reason[:12] for drop in merged.dropped] == ["Contradicted"]


def test_one_event_is_too_few_for_an_unscored_question(tmp_path):
    dataset = profiler_of(episodes()[:1], tmp_path / "data").dataset
    with pytest.raises(Unavailable, match="This person has only one event"):
        unscored_instance(dataset, "me", 0, 0, ())


def test_all_training_events_are_read_unless_a_window_is_given(rater):
    assert len(rater.window("me")) == 48
    assert len(Profiler(rater.dataset, rater.engine, ProfileSettings(window=15)).window("me")) == 15


def test_no_rating_of_theirs_reaches_a_question(rater, tmp_path):
    other = profiler_of(films(held_out_rating=2), tmp_path / "data")
    assert texts(other) == texts(rater)
    probes = rater.policy(rater.profile("me"), "rating").probes
    for question in (*probes, make_instance(rater.dataset, "me", "rating").question):
        assert {(item.rating, item.popularity) for item in question.candidates} == {(None, None)}
        assert len(question.candidates) == 10


def test_a_part_of_a_larger_dataset_is_not_one_person(small, tmp_path):
    part = small.subset(small.user_ids([0]), tmp_path / "part")
    assert not part.one_person and "popularity" in part.fields


def test_calling_them_harsh_lowers_the_ratings(rater):
    persona = rater.cast("me", "semantic", "rating").persona
    [level] = (trait for trait in persona.traits if "rater" in trait.text)
    harsh = what_if(persona, {level.id: re.sub(r"An? \w+", "A harsh", level.text)}, [])
    question = make_instance(rater.dataset, "me", "rating").question
    before, after = (rater.engine.decide(p, question).ratings.values() for p in (persona, harsh))
    assert sum(after) < sum(before)


def test_a_model_hears_of_no_crowd(rater, server):  # noqa: F811
    engine = make_engine(server.spec(), rater.dataset, quick_session())
    profiler = Profiler(rater.dataset, engine, ProfileSettings(path="generated"))
    question = make_instance(rater.dataset, "me", "rating").question
    for method in ("recagent", "agent4rec", "unmapped"):
        engine.decide(profiler.cast("me", method, "rating").persona, question)
    assert len(server.requests) > 8
    assert not [found for s in server.requests for found in CROWD.findall(s.system + s.user)]


def test_an_evaluation_has_their_average_and_no_interval(mine, cli):
    run = cli("evaluate", "--dataset", "films", "--methods", "semantic", "--json").json
    errors = {row["method"]: row for row in run["results"] if row["metric"] == "rmse"}
    assert set(errors) == {"semantic", "chance", "own-average"} and not run["pairs"]
    assert errors["semantic"]["mean"] < errors["own-average"]["mean"]
    assert {(row["low"], row["high"]) for row in run["results"]} == {(None, None)}
    assert "12 of this person's test ratings" in run["verdict"]
    short = cli(
        "evaluate", "--dataset", "films", "--methods", "none", "--window", 15, "--json"
    ).json
    assert "--window 48" in run["command"] and "--window 15" in short["command"]


def test_commands_need_no_user_or_say_what_they_lack(mine, cli):
    for dataset in ("films", "shows"):
        for command in ("profile", "explain"):
            done = cli(command, "--dataset", dataset)
            assert done.code == 0 and "One person's history" in done.out
            assert not CROWD.search(done.out)
    for words in (["segments"], ["study", "position"], ["evaluate", "--tasks", "ranking"]):
        refused = cli(*words, "--dataset", "films")
        assert refused.code == 2 and "one person's history" in refused.err


def test_without_ratings_nothing_can_be_scored(mine, cli):
    refused = cli("evaluate", "--dataset", "shows")
    assert refused.code == 2 and "rating task" not in refused.err
    assert re.search(r"(?s)Nothing can be scored.*no ratings.*profile.*explain", refused.err)


@pytest.mark.parametrize("dataset", ["films", "shows"])
def test_the_pages_work_or_explain(mine, dataset):
    for page in ("users", "decisions", "evaluate", "segments", "data"):
        app = AppTest.from_file(APP, default_timeout=60).switch_page(f"pages/{page}.py")
        app.query_params["dataset"] = dataset
        app.run()
        assert not app.exception and not app.error
        shown = " ".join(element.proto.body for element in app.get("html"))
        assert "ts-lead" in shown and not CROWD.search(
            re.sub(r"(?s)<(style|script).*?</\1>", "", shown)
        )
