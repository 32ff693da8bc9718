import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.dynamics_scoring import disagreement, plain_bootstrap
from core.experiments.psydybench.norms import states
from core.experiments.psydybench.personas.population import seed_population
from core.experiments.psydybench.raters.references import reference_ratings
from core.experiments.psydybench.rating_files import score_ratings
from core.experiments.psydybench.results import DynamicsSummary
from core.experiments.psydybench.scoring.scorecard import score_checked
from core.experiments.psydybench.scoring.search import best_prompt, objective

NAMES = [state.name for state in states()]
RESAMPLED_COUNTS = ("equivalent_of_8", "pairs_equivalent_of_6")


def verdicts(card, statistic):
    return {check.verdict for check in card.checks if check.statistic == statistic}


def reference_card(name, population):
    return score_checked(reference_ratings(name, population), population.personas, population.days)


@pytest.mark.parametrize("model", ["gemma-2-27b", "gemma-3-27b", "gemma-3-4b", "llama-3.3-70b"])
def test_published_scoring_gives_the_authors_numbers(cli, shared_datasets, model):
    folder = shared_datasets / "psydybench"
    tables = "--population", folder / "personas.csv", "--indicators", folder / "days.csv"
    ratings = folder / "ratings" / f"{model}.csv"
    scores = cli("dynamics", "score", ratings, *tables, "--scoring", "published", "--json").json[
        "scores"
    ]
    for key, value in pd.read_csv(folder / "expected.csv", index_col="model").loc[model].items():
        slack = 0.05 if key.endswith("pct") else 0.006 if key == "mean_ar1" else 0.001
        assert scores[key] == pytest.approx(value, abs=1 if key in RESAMPLED_COUNTS else slack), key


def test_corrected_scoring_reverses_the_two_leading_gemmas(shared_datasets):
    folder = shared_datasets / "psydybench" / "ratings"
    errors = [
        score_ratings(folder / f"gemma-{n}-27b.csv")["scores"]["variance_error"] for n in (2, 3)
    ]
    assert errors == pytest.approx([0.132, 0.080], abs=0.001)


def test_the_human_norm_rater_is_human_only_under_corrected_scoring(population):
    card = reference_card("human-norms", population)
    assert card.scores["variance_error"] < 0.05
    assert card.scores["variance_error_published"] > 0.12
    assert verdicts(card, "icc") == verdicts(card, "within_sd") == {"equivalent"}
    assert card.scores["L2"] == 1


def test_white_noise_fails_the_icc_and_its_lag_is_all_bias(population):
    card = reference_card("white-noise", population)
    scores = card.scores
    assert verdicts(card, "icc") == {"different"}
    assert scores["L2"] == 0
    assert scores["mean_ar1"] == pytest.approx(-0.2, abs=0.03)
    assert scores["mean_ar1_excess"] == pytest.approx(0, abs=0.03)
    assert scores["magnitude"] == pytest.approx(scores["magnitude_noise"], abs=0.004)
    assert scores["trait_dir_baseline_pct"] == 90
    assert scores["within_dir_baseline_pct"] == pytest.approx(62.7, abs=0.05)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("scoring", ["corrected", "published"])
def test_the_constant_rater_fails_without_a_crash(population, scoring):
    ratings = reference_ratings("constant", population)
    summary = score_ratings(ratings, population.personas, population.days, scoring=scoring)
    [card] = DynamicsSummary.model_validate(summary).raters
    assert card.scores["levels_passed"] == 0
    assert card.scores["variance_error"] is None
    assert verdicts(card, "icc") == verdicts(card, "within_sd") == {"different"}
    assert "never vary" in summary["verdict"]
    json.dumps(summary, allow_nan=False)


def test_the_permutation_null_finds_real_carry_over(few):
    _, ratings = few
    drifting = ratings.assign(work_engagement=1.5 + 0.7 * ratings["day"])
    row = score_checked(drifting, resamples=0).states[0]
    assert row.lag.mean > row.lag_null + 0.5
    assert row.lag_p == 0.005


def test_estimates_and_intervals_match_a_plain_bootstrap(few):
    population, ratings = few
    assert disagreement(plain_bootstrap(ratings, population, 8), ratings, population) < 1e-5


def test_missing_days_are_weighted_and_never_bridged():
    ratings = pd.DataFrame(
        [("a", 1, 2), ("a", 2, 4), ("a", 4, 6), ("b", 1, 5), ("b", 2, 7), ("c", 1, 1)],
        columns=["persona_id", "day", "work_engagement"],
    )
    [card] = DynamicsSummary.model_validate(score_ratings(ratings)).raters
    [row] = card.states
    within = (8 + 2) / (2 + 1)
    between = np.var([4, 6, 1], ddof=1) - within * np.mean([1 / 3, 1 / 2, 1])
    assert row.within_sd.mean == pytest.approx(within**0.5)
    assert row.icc.mean == pytest.approx(between / (between + within), abs=1e-6)
    assert row.lag.mean == 0  # the one pair is a's days 1 and 2: deviations −2 and 0
    assert any("2 of 3 personas have fewer than 3" in note for note in card.notes)


def test_repeats_give_consistency_and_do_not_shrink_the_variance(few):
    _, ratings = few
    noise = np.random.default_rng(0).normal(0, 0.1, (len(ratings), 4))
    second = ratings.assign(**(ratings[NAMES] + noise), repeat=2)
    scores = score_checked(pd.concat([second, ratings.assign(repeat=1)]), resamples=20).scores
    assert scores["variance_error"] == score_checked(ratings, resamples=0).scores["variance_error"]
    assert 0.98 < scores["repeat_icc"] < 1


def test_cultures_compare_national_means_with_hofstede():
    population = seed_population(60, 3, cultures=True)
    ratings = reference_ratings("white-noise", population)
    distance = {"USA": 40, "Germany": 35, "Japan": 54, "Brazil": 69, "India": 77, "China": 80}
    nations = population.personas["nation"].repeat(3).to_numpy()
    ratings["psych_safety"] = [4 - distance[nation] / 40 for nation in nations]
    found = score_checked(ratings, population.personas, resamples=20).cultures
    assert found.directions[0].mean == pytest.approx(-1)
    # Safety is constant within a nation, so its correlations there are undefined.
    others = ratings[[name for name in NAMES if name != "psych_safety"]]
    by_nation = np.array(
        [g.corr().to_numpy()[np.triu_indices(3, 1)] for _, g in others.groupby(nations)]
    )
    expected = np.abs(by_nation - by_nation.mean(axis=0)).mean()
    assert found.invariance.mean == pytest.approx(expected, abs=1e-6)


def test_the_search_objective_by_hand():
    flat = {"persona_id": "a", "day": [1, 2]} | {s.name: s.mean for s in states()}
    assert objective(pd.DataFrame(flat))["a"] == pytest.approx(0.5 / np.e + 0.1 + 0.2 * 0.5)
    human = pd.DataFrame(
        flat | {s.name: [s.mean - s.within_sd, s.mean + s.within_sd] for s in states()}
    )
    reach = np.mean([4 * s.within_sd / s.width for s in states()])
    assert objective(human)["a"] == pytest.approx(0.5 + 0.2 * reach + 0.1)
    failed = human.assign(**dict.fromkeys(NAMES, np.nan))
    assert best_prompt({"failed": failed, "flat": pd.DataFrame(flat), "human": human}) == "human"
