from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from core.datasets import from_frames, planted
from core.domain import EngineSpec, Profile, Trait
from core.experiments.segments import clustering
from core.experiments.segments.grouping import UNPLACED, find_segments
from core.experiments.segments.naming import Difference, names
from core.experiments.segments.tastes import Feature
from core.runs.context import RunContext

WORLD = planted(users=90, items=400, kinds=6)


def profiled(events, folder, method="apg"):
    context = RunContext(from_frames(events, WORLD.items, folder=folder / "data", name="games"))
    profiler = context.profiler(EngineSpec())
    return {user: profiler.profile(user, method) for user in WORLD.kinds}, context.reader


@pytest.fixture(scope="module")
def players(tmp_path_factory):
    return profiled(WORLD.events, tmp_path_factory.mktemp("players"))


def purity(grouping):
    kinds = (Counter(WORLD.kinds[user] for user in s.users) for s in grouping.segments)
    return sum(max(count.values()) for count in kinds) / len(WORLD.kinds)


def test_planted_kinds_are_recovered_and_named(players):
    grouping = find_segments(*players)
    assert purity(grouping) >= 0.9
    assert grouping.structure.verdict == "clear"
    assert "Strategy" in grouping.segment_of["u1"].name
    assert "Drawn to Strategy" in grouping.segment_of["u1"].traits
    assert grouping.assign({"new": players[0]["u1"]}) == {"new": grouping.segment_of["u1"].id}


def test_users_outside_the_fitted_sample_join_their_kind(players, monkeypatch):
    monkeypatch.setattr("core.experiments.segments.grouping._FITTED", 60)
    grouping = find_segments(*players)
    assert len(grouping.segment_of) == 90 and purity(grouping) >= 0.85


def test_shuffled_tastes_have_no_structure(tmp_path):
    users = np.random.default_rng(0).permutation(WORLD.events["user"].to_numpy())
    profiles, reader = profiled(WORLD.events.assign(user=users), tmp_path)
    assert find_segments(profiles, reader).structure.verdict == "none"


def test_free_wording_is_grouped_and_the_rest_is_set_aside(players):
    wordings = ["I adore a good puzzle game", "Keen on puzzles", "Can't resist racing games"] * 8
    profiles = {
        str(n): Profile(str(n), str(n), "mine", "", "supplied", (Trait("t1", text),))
        for n, text in enumerate([*wordings, "A generous rater"])
    }
    profiles["empty"] = replace(profiles["0"], traits=())
    found = find_segments(profiles, players[1]).segments
    assert [(s.name, len(s.users)) for s in found[:2]] == [("Puzzle fans", 16), ("Racing fans", 8)]
    assert (found[2].id, found[2].users) == (UNPLACED, ["24", "empty"])


@pytest.mark.parametrize("users", [0, 1, 5])
def test_a_few_users_are_not_split(players, users):
    grouping = find_segments(dict(list(players[0].items())[:users]), players[1])
    assert grouping.structure.verdict == "untested"
    assert len(grouping.positions()) == len(grouping.segment_of) == users


def test_names_are_short_and_differ():
    def likes(*features):
        return [Difference(Feature(*feature), 0.3, 0.9, 0.1) for feature in features]

    brushes = likes(("category", "Brushes & Applicators"), ("category", "Tools"))
    nails = likes(("brand", "OPI"), ("category", "Nail Polish"))
    assert names([brushes, nails, [], []], "shoppers") == [
        "Brushes & Applicators shoppers",
        "OPI Nail Polish shoppers",
        "Mixed tastes",
        "Mixed tastes 2",
    ]


def test_users_outside_the_maps_sample_lie_with_their_like(monkeypatch):
    monkeypatch.setattr(clustering, "_LAID_OUT", 40)
    groups = np.arange(120) // 40
    tastes = np.eye(6)[groups] + np.random.default_rng(0).normal(0, 0.05, (120, 6))
    places = clustering.lay_out(tastes)
    centres = np.array([places[groups == group].mean(axis=0) for group in range(3)])
    assert clustering.nearest(places, centres).tolist() == groups.tolist()


def test_a_brand_names_a_segment_only_if_most_members_buy_it():
    def named(share):
        return names([[Difference(Feature("brand", "Acme"), 0.3, share, 0.05)]], "shoppers")

    assert (named(7 / 16), named(12 / 16)) == (["Mixed tastes"], ["Acme loyalists"])
