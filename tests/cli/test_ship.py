"""From a raw log to a gated verdict, through the command line."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

from core import Workspace, planted

QUICK = ("--dataset", "shop", "--method", "recent", "--users", 20, "--no-control", "--pages", 2)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A workspace with the dataset `shop`, and the folder of its exported split."""
    folder = tmp_path_factory.mktemp("ship")
    made = planted(users=200, items=300)
    space = Workspace(folder / "home")
    space.datasets.add(made.events, made.items, name="shop")
    space.datasets.export("shop", folder)
    return folder


@pytest.fixture
def simulate(cli, shop, monkeypatch):
    monkeypatch.setenv("TRAITSCOPE_HOME", str(shop / "home"))
    monkeypatch.chdir(shop)
    return lambda arms, *more: cli("simulate", "--arms", arms, *QUICK, *more, "--json")


def neighbours(folder, name, *, whole=False, filtered=True, length=10, flip=False):
    """Write the lists of an item-kNN ranker that was fitted on the exported files."""
    parts = ["train", "held_out"] if whole else ["train"]
    events = pd.concat(pd.read_csv(folder / f"{part}.csv") for part in parts)
    chosen = pd.crosstab(events["user"], events["item"])
    unit = chosen / np.sqrt(chosen.sum())
    scores = chosen @ (unit.T @ unit) ** 2
    if filtered:
        scores = scores.mask(chosen > 0)
    top = scores.stack().dropna().sort_values(ascending=False).groupby("user").head(length)
    (-top if flip else top).rename("score").to_csv(folder / name)
    return name


def test_an_honest_ranker_is_judged_on_every_user_and_passes_the_gate(simulate, shop):
    done = simulate(f"{neighbours(shop, 'knn.csv')},random", "--baseline", "random", "--gate")
    [decision] = done.json["decisions"]
    assert done.code == 0
    assert (decision["arm"], decision["baseline"], decision["verdict"]) == (
        "knn",
        "random",
        "better",
    )
    assert 0 < decision["low"] < decision["lift"] < decision["high"]
    offline = {(row["arm"], row["metric"]): row for row in done.json["offline"]}
    assert {row["users"] for row in offline.values()} == {200}
    assert {metric for _, metric in offline} == {"recall", "ndcg", "variety", "novelty"}
    means = [offline[arm, "ndcg"]["mean"] for arm in ("knn", "random")]
    assert decision["lift"] == pytest.approx(100 * (means[0] / means[1] - 1), abs=0.01)

    scores = pd.read_csv(shop / "knn.csv").pivot(index="user", columns="item", values="score")
    held_out = pd.read_csv(shop / "held_out.csv")
    truth = pd.crosstab(held_out["user"], held_out["item"])
    truth, scores = (table.fillna(0) for table in truth.align(scores))
    assert means[0] == pytest.approx(ndcg_score(truth, scores, k=10), abs=0.002)


@pytest.mark.parametrize(("filtered", "cause"), [(True, "leave out"), (False, "evidently seen")])
def test_a_ranker_fitted_on_the_whole_log_is_unchecked(simulate, shop, filtered, cause):
    name = neighbours(shop, "whole.csv", whole=True, filtered=filtered, length=60)
    done = simulate(f"popular,{name}", "--gate")
    [decision] = done.json["decisions"]
    assert (done.code, decision["verdict"], decision["lift"]) == (3, "unchecked", None)
    assert cause in decision["why"] and "traitscope datasets export shop" in decision["why"]
    assert cause in done.err
    assert [gap["verdict"] for gap in done.json["reality"]] == ["unchecked"]
    assert "real people" not in done.json["verdict"].lower()


def test_an_honest_ranker_that_lists_known_items_is_not_doubted(simulate, shop):
    done = simulate(f"popular,{neighbours(shop, 'raw.csv', filtered=False, length=60)}")
    assert done.json["decisions"][0]["verdict"] != "unchecked"


def test_mostly_unknown_ids_are_unchecked_and_cut_no_other_list(simulate, shop):
    lists = pd.read_csv(shop / neighbours(shop, "ids.csv"))
    lists.loc[lists.index % 4 > 0, "item"] += "-blue"
    lists.to_csv(shop / "ids.csv", index=False)
    done = simulate("popular,random,ids.csv")
    assert "75% of its ids are unknown" in done.json["decisions"][1]["why"]
    assert done.json["depth"] == 10


def test_a_short_file_ties_with_its_ranker_and_a_reversed_one_loses(simulate, shop):
    arms = [neighbours(shop, "long.csv", length=40), neighbours(shop, "ten.csv")]
    arms.append(neighbours(shop, "reversed.csv", flip=True))
    done = simulate(",".join(arms), "--pages", 5, "--gate")
    short, turned = done.json["decisions"]
    assert (short["verdict"], short["lift"], short["agents"]["lift"]) == ("unclear", 0, 0)
    assert (turned["verdict"], done.code) == ("worse", 3)


def test_an_unknown_baseline_is_refused_with_the_arms(simulate):
    done = simulate("popular,random", "--baseline", "als")
    assert done.code == 2 and "popular, random" in done.err
