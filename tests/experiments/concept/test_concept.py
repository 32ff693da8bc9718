"""A concept test, on a shop whose three kinds of customer are known."""

import shlex

import numpy as np
import pandas as pd
import pytest

from core import ConceptSpec, NewItem, Workspace, export_run, import_run, run_report
from core.datasets import from_frames
from core.domain import EngineSpec
from core.experiments.concept.results import ConceptSummary
from core.experiments.concept.unseen import Unseen, identity
from core.profiles import METHODS
from tests.doubles.connections import server  # noqa: F401
from tests.doubles.server import Say

KINDS = ("Tea", "Soap", "Yarn", "Tools", "Seeds")
TEA = NewItem(title="Morning Blend", categories=("tea",))
SMALL = {"users": 4, "rounds": 1, "explained": 2, "back_test": 2}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """It has no ratings. A user's id starts with the category that they buy."""
    rng = np.random.default_rng(0)
    items = [
        (f"{k}{n}", f"Lot {100 * a + n}x", [k]) for a, k in enumerate(KINDS) for n in range(30)
    ]
    events = [
        (f"{kind}-{user}", f"{kind}{n}")
        for kind in KINDS
        for user in range(12)
        for n in [*rng.permutation(24)[:14], *(24 + rng.permutation(6)[:6])]
    ]
    folder = tmp_path_factory.mktemp("shop")
    data = from_frames(
        pd.DataFrame(events, columns=["user", "item"]),
        pd.DataFrame(items, columns=["item", "title", "categories"]),
        folder=folder / "data",
        name="shop",
    )
    space = Workspace(folder / "home")
    space.datasets.install(data.folder, "shop")
    return space


@pytest.fixture(scope="module")
def run(shop):
    return shop.run(ConceptSpec(items=[TEA], method="recagent", rounds=1, back_test=12), "shop")


def test_the_segment_that_buys_tea_chooses_a_new_tea_for_that_reason(run):
    summary = ConceptSummary.model_validate(run.summary)
    keenest, *others = summary.by_segment(TEA.name)
    assert {user[:3] for user in summary.segments[keenest.segment]} == {"Tea"}
    assert keenest.differs
    assert keenest.low > summary.overall[0].share > others[-1].share
    assert "tea" in summary.traits[0].taste.lower()
    assert summary.traits[0].places > 0
    assert summary.back_test.agreement == "good"
    assert "Do not rely" not in summary.verdict


def test_nobody_is_asked_about_an_item_in_their_training_events(shop, run):
    data, units = shop.dataset_of(run), shop.runs.units(run.id)
    tried = {item for unit in units.values() for item in unit["trials"]}
    trained = {user: {event.item.id for event in data.history(user).train} for user in units}
    assert any(tried & own for own in trained.values())
    for user, unit in units.items():
        assert set(unit["trials"]) == tried - trained[user]


def test_nothing_learnt_about_a_hidden_item_reaches_the_engine(shop, monkeypatch):
    data = shop.datasets.open("shop")
    learnt = data.item_vectors()
    item = learnt.item(0)

    def vector(hidden):
        engine = shop.lab(data).engine(EngineSpec(), Unseen(data, hidden))
        return engine.reader.matcher.knowledge.vector(item.showing(["title", "categories"]))

    known, new = vector([]), vector([identity(item)])
    monkeypatch.setattr(learnt, "vectors", np.vstack([-learnt.vectors[:1], learnt.vectors[1:]]))
    assert not np.allclose(vector([]), known)
    assert np.array_equal(vector([identity(item)]), new)


def test_the_back_test_uses_the_engine_that_lacks_its_items(shop):
    job = shop.job(ConceptSpec(items=[TEA], **SMALL | {"users": 30}), "shop")
    for item, offer in job._trial_offers.items():
        assert job._trial_engine.reader.matcher.knowledge.find(item.title) is None
        assert {c.popularity for c in (offer.item, *offer.rivals)} == {None}
    assert job._trial_offers


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_a_share(shop, method):
    made = shop.run(ConceptSpec(items=[TEA], method=method, **SMALL), "shop")
    assert (made.status, made.results[0]["users"]) == ("finished", 4)
    assert "Do not rely" in run_report(shop, made.id)


def test_what_the_dataset_cannot_use_is_said(shop):
    items = [NewItem(title="lot 1x", categories=("Cheese",), price=3)]
    notes = " ".join(shop.run(ConceptSpec(items=items, **SMALL), "shop").summary["notes"])
    for said in ("rivals show none: price", "No real item is in Cheese", "already has “lot 1x”"):
        assert said in notes


def test_a_colleague_can_read_the_exported_run(shop, run, workspace, tmp_path):
    export_run(shop, run.id, tmp_path / "run.zip")
    assert import_run(workspace, tmp_path / "run.zip").run.summary == run.summary
    assert "Can this be trusted?" in run_report(workspace, run.id)


@pytest.fixture
def command(shop, workspace, tmp_path):
    workspace.datasets.install(shop.datasets.open("shop").folder, "shop")
    (tmp_path / "new.csv").write_text("title,category\nMorning Blend,Tea\nRed Wool,Yarn\n")
    sizes = "--users 4 --rounds 1 --explained 1 --back-test 2 --method agent4rec --dataset shop"
    return ["concept", tmp_path / "new.csv", *sizes.split()]


def test_the_command_that_a_run_prints_does_it_again(cli, command):
    first = cli(*command, "--json").json
    assert {"item", "segment", "share", "low", "high"} <= set(first["results"][0])
    assert cli(*shlex.split(first["command"])[1:], "--json").json["results"] == first["results"]
    printed = cli("runs", "show", first["id"]).out
    assert "Red Wool" in printed and "% to " in printed and "False" not in printed


def test_on_a_model_it_is_estimated_capped_and_resumed(cli, command, server):  # noqa: F811
    command += ["--engine", "compatible:scripted", "--base-url", server.url, "--json"]
    estimate = cli(*command, "--dry-run").json["estimate"]
    stopped = cli(*command, "--yes", "--max-calls", 6)
    assert (stopped.code, len(server.requests)) == (1, 6)
    resumed = cli("runs", "resume", stopped.json["id"], "--yes", "--max-calls", 999, "--json").json
    assert (resumed["status"], resumed["usage"]["calls"]) == ("finished", len(server.requests))
    assert estimate["calls"] <= len(server.requests) <= estimate["most_calls"]
    assert resumed["results"][0]["engine"] == "compatible:scripted"


def test_an_unusable_reply_is_counted_and_is_in_no_share(cli, command, server):  # noqa: F811
    server.rule = lambda seen: Say("no idea") if "Red Wool" in seen.user else None
    command += ["--engine", "compatible:scripted", "--base-url", server.url, "--json"]
    made = cli(*command, "--yes", "--explained", 0).json
    assert made["unusable"] == 4
    assert {row["item"] for row in made["results"]} == {"Morning Blend"}
    assert "No agent gave a usable answer on “Red Wool”." in made["notes"]
