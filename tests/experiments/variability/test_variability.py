import numpy as np
import pytest

from core.datasets import from_frames, planted
from core.domain import Scale, Unavailable
from core.experiments.variability.figures import comparison, histogram
from core.experiments.variability.results import AgentRatings, RealRating, VariabilityUnit
from core.experiments.variability.spec import VariabilitySpec
from core.experiments.variability.summary import summarise
from tests.doubles.server import Say

REAL = {"a": [1, 3, 2, 4], "b": [3, 5, 5, 3], "c": [2, 2, 4, 5]}


def unit_of(user, days, given):
    pairs = zip(REAL[user], days, strict=True)
    items = [RealRating(id="", title="", rating=rating, day=day) for rating, day in pairs]
    answer = AgentRatings(engine="e", method="m", ratings=given, invalid=0, skipped="")
    return VariabilityUnit(
        user=user, items=items, profiles=[], policies=[], calls=[], answers=[answer]
    )


def summary_of(simulate, days=(1, 1, 1, 1)):
    units = {user: unit_of(user, days, simulate(ratings)) for user, ratings in REAL.items()}
    summary = summarise(units, Scale(1, 5))
    return summary, {(row.method, row.metric): row.mean for row in summary.results}


def test_an_agent_that_halves_every_deviation():
    summary, found = summary_of(lambda ratings: [(r + np.mean(ratings)) / 2 for r in ratings])
    within = np.mean([np.var(ratings, ddof=1) for ratings in REAL.values()])
    between = np.var([2.5, 4, 3.25], ddof=1) - within / 4
    assert found["real", "within_variance"] == pytest.approx(within)
    assert found["real", "icc"] == pytest.approx(between / (between + within), abs=1e-6)
    assert found["real", "scale_used"] == pytest.approx((3 + 2 + 3) / 3 / 4)
    assert found["real", "at_ends"] == pytest.approx(4 / 12, abs=1e-6)
    assert found["m", "within_sd_error"] == pytest.approx(np.log(2))
    assert found["m", "within_correlation"] == pytest.approx(1)
    assert "0.50 times as much" in summary.verdict


def test_an_agent_is_compared_on_the_items_that_it_rated():
    _, found = summary_of(lambda ratings: [*ratings[:2], None, None])
    assert found["m", "within_sd_error"] == 0


def test_a_constant_agent_has_no_spread_and_no_correlation():
    summary, found = summary_of(lambda ratings: [3] * 4)
    assert found["m", "within_sd_ratio"] == 0
    assert found["m", "within_correlation"] is found["m", "icc"] is None
    assert "unavailable" in [trace.text for trace in comparison(summary).data]
    assert histogram(summary).data


@pytest.mark.parametrize(
    ("days", "users"), [((1, 1, 1, 1), 0), ((None,) * 4, 0), ((1, 1, 2, 2), 0), ((1, 1, 9, 40), 3)]
)
def test_lag_needs_three_distinct_days(days, users):
    summary, found = summary_of(list, days)
    assert summary.lag_users == users
    assert (found["real", "lag1_excess"] is not None) == bool(users)


def test_agents_rate_each_held_out_item_once(workspace, small):
    workspace.datasets.install(small.folder, "small")
    run = workspace.run(VariabilitySpec(methods=("semantic", "chance"), users=4), "small")
    assert run.status == "finished"
    for user, unit in workspace.runs.units(run.id).items():
        held_out = [(e.item.id, e.rating) for e in small.history(user).held_out]
        assert [(item["id"], item["rating"]) for item in unit["items"]] == held_out
        assert all(None not in answer["ratings"] for answer in unit["answers"])
        assert len(unit["profiles"]) == 1
    assert {(row["engine"] == "reference", row["method"]) for row in run.results} == {
        (True, "real"),
        (True, "chance"),
        (False, "semantic"),
    }


def test_the_study_counts_unusable_replies_and_its_estimate_is_right(cli, workspace, small, server):
    workspace.datasets.install(small.folder, "small")
    server.script.extend([Say("no"), Say("no")])
    words = ["study", "variability", "--dataset", "small", "--methods", "none", "--users", 3]
    words += ["--engine", "compatible:scripted", "--base-url", server.url, "--concurrency", 1]
    expected = cli(*words, "--runs", 1, "--dry-run", "--json").json["estimate"]["calls"]
    run = cli(*words, "--runs", 1, "--yes", "--json").json
    assert len(server.requests) == expected + 1 == 4
    icc = next(r for r in run["results"] if (r["method"], r["metric"]) == ("none", "icc"))
    assert (icc["invalid"], icc["users"]) == (1, 2)


def test_a_dataset_without_ratings_is_refused(workspace, tmp_path):
    made = planted(users=5, items=400)
    events = made.events.drop(columns="rating")
    clicks = from_frames(events, made.items, folder=tmp_path / "clicks", name="clicks")
    with pytest.raises(Unavailable, match="has no ratings"):
        workspace.run(VariabilitySpec(), clicks)
