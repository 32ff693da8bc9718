"""How often a slice is flagged where none is weak (about 5%), and how often a weak one is found.

The users, their real items and the slices are a dataset's own. The hits are drawn by lot: users
differ in how well they are played, and an item keeps its luck when a user meets it again.

    python -m benchmarks.slices [--dataset movielens-small] [--users 200] [--trials 1000]
"""

import argparse
from collections import Counter

import numpy as np

from core import Workspace
from core.domain import rng_for
from core.experiments.evaluation.slices.breakdown import FEWEST_USERS
from core.experiments.evaluation.slices.cuts import cuts
from core.runs.cohort import Population
from core.stats.intervals import ALPHA, wilson
from core.stats.slicing import WeightedScores
from core.tasks import Setting, make_instance

RUNS, SEGMENTS, SHUFFLES, WEAKER_BY = 5, 6, 199, 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="movielens-small")
    parser.add_argument("--users", type=int, default=200)
    parser.add_argument("--trials", type=int, default=1000)
    given = parser.parse_args()
    dataset = Workspace().datasets.open(given.dataset)
    cohort = Population.of(dataset, "qualified", 0, [Setting("discrimination", 3)]).draw(
        given.users
    )
    met = Counter(
        (user, item)
        for user in sorted(cohort)
        for run in range(RUNS)
        for item in make_instance(dataset, user, "discrimination", run=run).positives
    )
    users, ids = zip(*met, strict=True)
    numbers, times = np.unique(users, return_inverse=True)[1], np.array(list(met.values()))
    segments = {str(n): cohort[n::SEGMENTS] for n in range(SEGMENTS)}
    every = cuts(dataset, users, dataset.items_at(dataset.positions_of(ids)), segments, 15)
    slices = np.array([c.inside for c in every if len(set(numbers[c.inside])) >= FEWEST_USERS])

    for weaker_by in (0.0, WEAKER_BY):
        flagged = 0
        for trial in range(given.trials):
            rng, weak = rng_for("slices", trial), trial % len(slices)
            chance = rng.beta(6, 4, len(cohort))[numbers] - weaker_by * slices[weak]
            hits = rng.random(len(numbers)) < chance
            scores = WeightedScores(numbers, hits.astype(float), times / (3 * RUNS))
            real = scores.corrected_p(slices, rng, SHUFFLES) <= ALPHA
            flagged += int(real[weak] if weaker_by else real.any())
        what = f"a slice weaker by {weaker_by} is found" if weaker_by else "a false flag"
        low, high = wilson(flagged, given.trials)
        print(f"{len(slices)} slices, {what}: {flagged / given.trials:.1%} ({low:.1%}–{high:.1%})")


if __name__ == "__main__":
    main()
