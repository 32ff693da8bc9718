"""Where a method fails."""

import numpy as np
import pandas as pd
import pytest

from core import EvaluationSpec, TraitscopeError, Workspace, run_report, where_it_fails
from core.datasets import from_frames
from core.experiments.evaluation.slices import cuts
from core.experiments.evaluation.slices.breakdown import break_down
from core.experiments.evaluation.slices.losses import losses
from core.experiments.evaluation.slices.sections import verdict
from core.runs.scoring.results import EvaluationUnit
from core.runs.scoring.scores import tally

METRIC = "overlap@3:10"


@pytest.fixture(scope="module")
def stored(tmp_path_factory, small):
    space = Workspace(tmp_path_factory.mktemp("slices"))
    space.datasets.install(small.folder, "small")
    run = space.run(EvaluationSpec(methods=["agent4rec"], users=40, runs=2), "small")
    units = [EvaluationUnit.model_validate(unit) for unit in space.runs.units(run.id).values()]
    return space, run, units


def key_of(cells, method, metric):
    return next(k for k in cells if k.method == method and metric in k.setting.metrics)


def failing(unit, fails):
    """The unit of an agent that finds every real item, except where `fails(user, item)`."""
    answers = {}
    for number, asked in enumerate(unit.instances):
        if asked.task == "discrimination":
            found = [item for item in asked.positives if not fails(unit.user, item)]
            found += [item for item in asked.candidates if item not in asked.positives]
            answers[number] = [asked.candidates.index(i) for i in found[: len(asked.positives)]]
    return unit.model_copy(
        update={"plays": [unit.plays[0].model_copy(update={"answers": answers})]}
    )


@pytest.mark.parametrize("by", [cuts.SEGMENT, cuts.CATEGORY, cuts.POPULARITY, cuts.HISTORY])
def test_a_planted_weak_slice_comes_first(stored, small, by):
    weak = [unit.user for unit in stored[2][::4]]
    short = np.quantile(small.train_counts, 1 / 3)
    fails = {
        cuts.SEGMENT: lambda user, item: user in weak,
        cuts.CATEGORY: lambda user, item: "Party" in small.items([item])[item].categories,
        cuts.POPULARITY: lambda user, item: small.items([item])[item].popularity <= 2,
        cuts.HISTORY: lambda user, item: len(small.history(user).train) <= short,
    }[by]
    units = [failing(unit, fails) for unit in stored[2]]
    key = key_of(tally(units), "agent4rec", METRIC)
    found = break_down(units, small, key, METRIC, segments={"Weak": weak}, window=15)
    first = found.slices[0]
    assert (first.by, first.real, first.worse) == (by, True, True)
    assert first.low <= first.mean <= first.high < first.rest
    assert f"does worst on {first.whom}" in verdict(found)


@pytest.mark.parametrize("metric", [METRIC, "ndcg@10", "rmse"])
def test_the_slices_agree_with_the_runs_own_score(stored, metric):
    space, run, units = stored
    found, cells = where_it_fails(space, run.id, metric=metric), tally(units)
    totals = cells[key_of(cells, "agent4rec", metric)].every
    assert found.mean == pytest.approx(totals.value(metric))
    assert {one.by for one in found.slices} == set(cuts.CUTS)
    for one in found.slices:
        if one.by in (cuts.SEGMENT, cuts.HISTORY, cuts.DRIFT):
            assert one.mean == pytest.approx(totals.value(metric, one.users))


@pytest.mark.parametrize(("metric", "sign"), [(METRIC, 1), ("rmse", -1)])
def test_the_worst_loss_is_first(stored, metric, sign):
    cells = tally(stored[2])
    lost = losses(cells, *(key_of(cells, m, metric) for m in ("chance", "agent4rec")), metric)
    assert lost["behind"].is_monotonic_decreasing
    assert sign * (lost["other"][0] - lost["score"][0]) > 0


def test_the_report_says_where_it_fails(stored):
    space, run, _ = stored
    report = run_report(space, run.id)
    assert "Where it fails" in report
    assert "On whom does it lose most?" in report
    with pytest.raises(TraitscopeError, match="jsd"):
        where_it_fails(space, run.id, metric="jsd")


def test_taste_drift_is_nothing_for_who_stays_and_all_for_who_leaves(tmp_path):
    items = pd.DataFrame({"item": list("abcdef"), "categories": [["Tea"]] * 5 + [["Soap"]]})
    events = pd.DataFrame({"user": ["stays"] * 5 + ["leaves"] * 5, "item": list("abcdeabcdf")})
    data = from_frames(events, items, folder=tmp_path / "data", name="shop")
    assert [cuts.taste_drift(data, user, 15) for user in ("stays", "leaves")] == [0, 1]


def test_a_slice_too_small_to_test_is_named(stored, small):
    key, few = key_of(tally(stored[2]), "agent4rec", METRIC), [u.user for u in stored[2][:3]]
    found = break_down(stored[2], small, key, METRIC, segments={"Few": few}, window=15)
    assert "fewer than 5 users in the slice or outside it: “Few”" in found.notes[-1]
