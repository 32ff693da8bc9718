"""Scoring 300 × 6 with 1,000 resamples, against a plain pandas loop over the same resamples.

    python -m benchmarks.dynamics_scoring [--loops 1000]

The loop computes fewer statistics than the scorer does. Its time is scaled up from `--loops`
resamples, on which both must give the same intervals.
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd

from core.experiments.psydybench.norms import norm_table, states
from core.experiments.psydybench.personas.population import SeededPopulation, seed_population
from core.experiments.psydybench.raters.references import reference_ratings
from core.experiments.psydybench.scoring.scorecard import score_checked
from core.stats.bootstrap import estimate
from core.stats.panel import RESAMPLES, RESAMPLING_SEED

TARGET = 10


def plain_scores(frame: pd.DataFrame) -> dict[str, float]:
    """Corrected scores of balanced data, as one would first write them."""
    names = [state.name for state in states()]
    human = pd.DataFrame({s.name: [s.within_sd, s.icc] for s in states()}, index=["sd", "icc"])
    numbers = frame.select_dtypes("number")
    by_persona = numbers.groupby(frame["persona_id"])
    means, centred = by_persona.mean(), numbers - by_persona.transform("mean")
    within = by_persona[names].var().mean()
    between = (means[names].var() - within / by_persona.size().mean()).clip(lower=0)
    before = centred[names].groupby(frame["persona_id"]).shift()
    of_means, of_days = means.corr(), centred.corr()
    pairs = norm_table("cross_state_targets")
    links = [of_means.at[a, b] for a, b in pairs[["state_a", "state_b"]].to_numpy()]
    scores = {
        "variance_error": np.log(np.sqrt(within) / human.loc["sd"]).abs().mean(),
        "mean_abs_icc_diff": (between / (between + within) - human.loc["icc"]).abs().mean(),
        "mean_abs_dr_between": (pairs["between_r"] - links).abs().mean(),
        "mean_ar1": ((before * centred[names]).sum() / (before**2).sum()).mean(),
    }
    for name, cause, r in (("trait", "trait", of_means), ("within", "indicator", of_days)):
        targets = norm_table(f"{cause}_state_targets")
        observed = pd.Series([r.at[a, b] for a, b in targets[[cause, "state"]].to_numpy()])
        observed = observed.where(observed.abs() > 1e-12, 0)
        scores[f"{name}_dir_pct"] = 100 * (np.sign(observed) == np.sign(targets["r"])).mean()
        scores[f"{name}_rho"] = observed.rank().corr(targets["r"].rank())
    return scores


def plain_bootstrap(
    ratings: pd.DataFrame, population: SeededPopulation, loops: int
) -> pd.DataFrame:
    """The estimates, then one row for each resample of whole personas."""
    traits = population.personas.filter(regex="persona_id|ness$|version$|stability$")
    traits = traits.assign(neuroticism=8 - traits["emotional_stability"])
    frame = ratings.merge(population.days).merge(traits)
    ids, rng = traits["persona_id"].to_numpy(), np.random.default_rng(RESAMPLING_SEED)
    rows = [plain_scores(frame)]
    for _ in range(loops):
        drawn = pd.DataFrame({"persona_id": ids[rng.integers(len(ids), size=len(ids))]})
        resample = drawn.reset_index().merge(frame)
        rows.append(plain_scores(resample.assign(persona_id=resample.pop("index"))))
    return pd.DataFrame(rows)


def disagreement(plain: pd.DataFrame, ratings: pd.DataFrame, population: SeededPopulation) -> float:
    """The largest gap between the loop's estimates and intervals and the scorer's."""
    card = score_checked(ratings, population.personas, population.days, resamples=len(plain) - 1)
    ours = [[card.scores[key], *card.intervals[key]] for key in plain]
    theirs = [list(estimate(plain[key].to_numpy()).to_json().values()) for key in plain]
    return float(np.abs(np.array(ours) - np.array(theirs, float)).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loops", type=int, default=100, help="resamples that the loop does")
    loops = parser.parse_args().loops
    population = seed_population(300, 6)
    ratings = reference_ratings("human-norms", population)

    started = time.perf_counter()
    score_checked(ratings, population.personas, population.days)
    ours = time.perf_counter() - started
    started = time.perf_counter()
    plain = plain_bootstrap(ratings, population, loops)
    theirs = (time.perf_counter() - started) * (RESAMPLES + 1) / (loops + 1)

    gap = disagreement(plain, ratings, population)
    print(f"Scorer, {RESAMPLES:,} resamples: {ours:.2f} s")
    print(f"Pandas loop, scaled from {loops:,}: {theirs:.1f} s")
    print(f"Ratio: {theirs / ours:.0f}× (target {TARGET}×). Largest disagreement: {gap:.1g}")
    sys.exit(theirs / ours < TARGET or gap > 1e-5)


if __name__ == "__main__":
    main()
