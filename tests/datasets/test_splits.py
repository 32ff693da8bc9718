"""Splits by user, by date, by the log's own files or column, and none."""

import pandas as pd
import pytest

from core import EngineSpec, EvaluationSpec, TraitscopeError, planted, split_tables
from core.datasets import ImportOptions
from core.datasets.importing.importer import open_sources
from core.datasets.importing.split_options import split_options
from core.datasets.split import Split
from core.runs.cohort import Population

LOG = pd.DataFrame(
    [
        ("ann", "a", 5, "2024-01-01", "train"),
        ("ann", "b", 1, "2024-01-02", "test"),
        ("ann", "c", 4, "2024-03-01", "train"),
        ("ann", "a", 2, "2024-03-02", "test"),
        ("bob", "b", 3, "2024-01-31", "train"),
        ("bob", "-d", 4, "2024-02-01", "test"),
        ("cat", "a", 1, "2024-03-05", "test"),
    ],
    columns=["user", "item", "rating", "time", "fold"],
)


def pairs(table):
    return sorted(table["user"] + table["item"])


def test_a_date_keeps_the_future_out_of_training(workspace):
    data = workspace.datasets.add(LOG, name="d", split="2024-02-01")
    train, held_out, _ = split_tables(data)
    assert pairs(train) == ["anna", "annb", "bobb"]
    assert pairs(held_out) == ["annc", "bob-d", "cata"]
    assert data.items(["a"])["a"].rating == 5  # her later 2 for it changes nothing
    tested = Population.of(data, "everyone").tested(["ann"])
    assert (tested.split, tested.newcomers) == (Split("date", "2024-02-01"), 1)


def test_whatever_happens_after_the_date_changes_no_profile(workspace):
    made = planted(users=30, items=200)
    start = pd.to_datetime(made.events["time"].median(), unit="s").floor("D")
    later = made.events["time"] >= start.timestamp()
    other = made.events.assign(rating=made.events["rating"].mask(later, 1))
    other.loc[later, "item"] = other.loc[later, "item"].to_numpy()[::-1]
    found = []
    for name, events in (("one", made.events), ("other", other)):
        data = workspace.datasets.add(events, made.items, name=name, split=str(start.date()))
        user = data.user_ids([data.train_counts.argmax()])[0]
        found.append(workspace.lab(data).profiler(EngineSpec()).profile(user).traits)
    assert found[0] == found[1] != ()


@pytest.mark.parametrize("given", ["column", "files", "flag"])
def test_the_logs_own_split_is_kept_unless_another_is_asked_for(workspace, tmp_path, given):
    sources = [LOG]
    if given == "flag":
        sources = [LOG.assign(is_train=LOG["fold"] == "train").drop(columns="fold")]
    if given == "files":
        for part, rows in LOG.groupby("fold"):
            rows.drop(columns="fold").to_csv(tmp_path / f"shop_{part}.csv", index=False)
        sources = sorted(tmp_path.glob("*.csv"))
    kept = workspace.datasets.add(*sources, name="kept")
    assert pairs(split_tables(kept).train) == ["anna", "annc", "bobb"]
    assert pairs(split_tables(kept).held_out) == ["annb", "bob-d", "cata"]
    again = workspace.datasets.add(*sources, name="again", split="user")
    assert (again.split, kept.split.is_marked) == (Split(), True)
    assert again.fingerprint != kept.fingerprint


def test_an_export_imports_as_the_same_dataset_and_overwrites_nothing_else(
    cli, workspace, tmp_path
):
    items = pd.DataFrame({"item": ["a", "b", "c", "-d"], "title": ["Ale", "Bun", "Cod", "Dal"]})
    data = workspace.datasets.add(LOG, items, name="d", split="2024-02-01")
    out = tmp_path / "out"
    assert cli("datasets", "export", "d", "--out", out).code == 0
    assert "'-d" in (out / "held_out.csv").read_text()
    assert workspace.datasets.add(out, name="back").fingerprint == data.fingerprint
    (out / "train.csv").write_text("mine")
    assert cli("datasets", "export", "d", "--out", out).code == 2
    assert (out / "train.csv").read_text() == "mine"


def test_with_no_split_profiles_know_everything_and_nothing_is_scored(workspace):
    data = workspace.datasets.add(LOG, name="d", split="none")
    assert len(workspace.lab(data).profiler(EngineSpec()).window("ann")) == 3
    with pytest.raises(TraitscopeError, match="holds out no events"):
        workspace.run(EvaluationSpec(), data)


@pytest.mark.parametrize(
    ("split", "words"),
    [
        ("2030-01-01", "nothing to test on. The log runs from 2024-01-01 to 2024-03-05"),
        ("01/02/2024", "year first"),
        ("stage", "is not user, none, a date"),
        ("item", "must say train or test"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(workspace, split, words):
    with pytest.raises(TraitscopeError, match=words):
        workspace.datasets.add(LOG, name="d", split=split)


def test_the_form_counts_whom_each_split_leaves_to_test():
    options = ImportOptions()
    found = split_options(open_sources([LOG], options), options)
    assert (found.users, found.by_user, found.by_own) == (3, 2, 2)
    assert found.by_date(Split("date", "2024-02-15")) == 1


def test_a_new_user_displaces_at_most_one_of_a_cohort(workspace):
    events = planted(users=60, items=200).events
    newcomer = events[events["user"] == "u1"].assign(user="u0")
    logs = {"before": events, "after": pd.concat([events, newcomer])}
    before, after = (
        set(Population.of(workspace.datasets.add(log, name=name), "everyone").draw(30))
        for name, log in logs.items()
    )
    assert len(before - after) <= 1


def test_a_cohort_can_be_those_active_or_new_since_a_date(workspace):
    data = workspace.datasets.add(LOG, name="d", split="none")
    assert set(Population.of(data, "active:2024-03-01").draw(9)) == {"ann", "cat"}
    assert set(Population.of(data, "new:2024-01-15").draw(9)) == {"bob", "cat"}
    assert "--cohort new:2024-01-15" in EvaluationSpec(cohort="new:2024-01-15").command("d")


def test_with_nothing_held_out_users_are_still_grouped_and_asked_about_items(cli, workspace):
    made = planted(users=8, items=100)
    workspace.datasets.add(made.events, made.items, name="whole", split="none")
    grouped = cli("segments", "--dataset", "whole", "--json").json
    assert (len(grouped["points"]), grouped["test"]) == (8, None)
    asked = cli("explain", "--dataset", "whole", "--user", "u1", "--items", "g1,g2", "--json")
    assert sorted(asked.json["items"]) == ["g1", "g2"]
