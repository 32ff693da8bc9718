"""Segments through the command line, the report and the pages, and the Users page."""

from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.charts.timeline import timeline
from core.datasets import from_frames, planted
from core.domain import Event, History, Item
from core.experiments.segments.finding import find_users
from core.reports.stored import run_report

APP = Path(__file__).parents[2] / "app.py"
WORLD = planted(users=36, items=300, kinds=3)
QUICK = ("--dataset", "games", "--runs", 1, "--json")


@pytest.fixture
def games(workspace, tmp_path):
    made = from_frames(WORLD.events, WORLD.items, folder=tmp_path / "games", name="games")
    return workspace.datasets.install(made.folder, "games")


def words_on(page, **params):
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.query_params.update({"dataset": "games", **params})
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception
    assert not app.error
    return " ".join(element.proto.body for element in app.get("html"))


def test_a_segment_is_shown_reported_and_run_on(cli, workspace, games):
    found = cli("segments", "--method", "semantic", "--users", 35, *QUICK).json
    segment = found["segments"][0]
    assert sum(len(each["users"]) for each in found["segments"]) == 35
    assert segment["score"]["low"] < segment["score"]["mean"] < segment["score"]["high"]
    assert "3 clear segments" in words_on("segments")
    assert f"is in the segment “{segment['name']}”" in words_on("users", user=segment["users"][0])
    [outsider] = set(WORLD.kinds) - {point["user"] for point in found["points"]}
    assert "is closest to the segment" in words_on("users", user=outsider)

    html = run_report(workspace, found["id"], title="Our <b>players", conclusion="Ship it.\nSoon.")
    assert "<h1>Our &lt;b&gt;players</h1>" in html
    assert html.index("<p>Ship it.</p>") < html.index("<h2>Segments</h2>")

    cohort = f"segment:{found['id']}:s1"
    design = ("--methods", "recent", "--tasks", "discrimination", *QUICK)
    evaluated = cli("evaluate", "--cohort", cohort, *design).json
    assert set(workspace.runs.units(evaluated["id"])) == set(segment["users"])
    assert cohort in evaluated["command"]
    assert "These 35 users" in words_on("segments", run=evaluated["id"])  # not one, regrouped
    again = cli("segments", "--run", evaluated["id"], "--json").json
    assert (again["method"], len(again["points"])) == ("recent", len(segment["users"]))
    assert "s1" in cli("evaluate", "--cohort", f"{cohort}9", *design).err


def test_users_are_found_by_id_taste_and_item(workspace, games):
    reader = workspace.lab(games).reader

    def found(query):
        return list(find_users(games, query, reader)[0]["User"])

    assert found("3") == ["u3", "u13", "u23", *(f"u{n}" for n in range(30, 37))]
    assert set(found("likes strategy")) == {user for user, kind in WORLD.kinds.items() if kind == 0}
    item = games.history("u7").train[0].item
    assert set(found(item.title.upper())) >= {"u7"}
    assert found("no such thing") == []
    assert found("User u7") == ["u7"]
    table, total = find_users(games, "", reader, limit=5)
    assert (len(table), total) == (5, 36)


def test_a_long_history_is_thinned_and_says_so():
    events = (Event(Item("i"), 3.0),) * 5015
    earlier = timeline(History("u", events, ()), 15, None).data[0]
    assert (len(earlier.x), earlier.name) == (1000, "Earlier (5,000, 1 in 5 shown)")


def test_a_user_with_too_few_test_events_is_grouped_but_not_scored(cli, workspace, tmp_path):
    newcomer = WORLD.events[WORLD.events["user"] == "u1"].head(8).assign(user="new")
    events = pd.concat([WORLD.events, newcomer])
    made = from_frames(events, WORLD.items, folder=tmp_path / "games", name="games")
    workspace.datasets.install(made.folder, "games")
    found = cli("segments", "--method", "semantic", "--users", 37, "--picks", 3, *QUICK).json
    assert (len(found["points"]), found["test"]["picks"]) == (37, 3)
    assert [point["user"] for point in found["points"] if point["score"] is None] == ["new"]
