"""How often the 95% intervals cover the truth with few users and one run. It must be 92% or more.

Each case is a made-up population whose true scores are known, and two agents that answer for it.

    python -m benchmarks.coverage [--users 10] [--trials 2000]
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from core.domain import Scale, rng_for
from core.runs.scoring.scores import Rows, Totals
from core.tasks import Setting

TARGET = 0.92
POPULATION = 20_000

# A setting, and for each of the two agents a row of totals for each user.
Case = tuple[Setting, np.ndarray, np.ndarray]


def choosing(setting: Setting, skill: float, unlike: float, rng: np.random.Generator) -> Case:
    """Real items stand out by `skill`. The second agent is weaker, and differs by `unlike`."""
    picks, noise = setting.picks, rng.normal(size=(POPULATION, 10))
    lift = np.outer(rng.normal(skill, 0.5, POPULATION), np.arange(10) < picks)
    other = (1 - unlike / 2) * lift + noise + unlike * rng.normal(size=noise.shape)
    rows = []
    for scores in (lift + noise, other):
        ranks = (-scores).argsort().argsort()[:, :picks]
        gain = 1 / np.log2(ranks[:, 0] + 2)
        ranking = [gain * (ranks[:, 0] < 5), gain, ranks[:, 0] < 3]
        columns = ranking if setting.task == "ranking" else [(ranks < picks).mean(axis=1)]
        rows.append(np.column_stack([np.ones(POPULATION), *columns]))
    return setting, rows[0], rows[1]


def rating(items: int, follows: float, noise: float, rng: np.random.Generator) -> Case:
    """Users rate up to `items`. The first agent `follows` their taste; the second, less so."""
    shape = (POPULATION, items)
    taste = rng.normal(2.7, 0.5, (POPULATION, 1)) + rng.normal(0, 0.6, shape)
    true = taste + rng.normal(size=shape) * rng.lognormal(-0.5, 0.35, (POPULATION, 1))
    rated = np.arange(items) < rng.integers(items // 2, items + 1, (POPULATION, 1))
    rows, slips = [], rng.normal(0, noise, shape)
    for share in (follows, 0.6 * follows):
        said = 2.7 + share * (taste - 2.7) + slips
        one, other = (np.clip(x.round(), 0, 4).astype(int) for x in (true, said))
        cells = (np.eye(25, dtype=bool)[5 * one + other] & rated[..., None]).sum(axis=1)
        rows.append(np.column_stack([rated.sum(1), ((one - other) ** 2 * rated).sum(1), cells]))
    return Setting("rating"), rows[0], rows[1]


def cases() -> Iterator[tuple[str, Callable[[np.random.Generator], Case]]]:
    for setting in (*(Setting("discrimination", n) for n in (1, 3, 5)), Setting("ranking")):
        for skill, unlike in ((0, 1), (0.7, 0.2), (1.5, 1), (2.5, 0.3)):
            yield f"skill {skill}, unlike {unlike}", partial(choosing, setting, skill, unlike)
    for items, follows, noise in ((10, 1, 0.6), (10, 0.7, 0.2), (10, 0.3, 0), (3, 1, 0.3)):
        yield f"{items} items, follows {follows}", partial(rating, items, follows, noise)


def coverage(users: int, trials: int) -> Iterator[tuple[str, str, float]]:
    """For each case, and each metric's score and gap, the share of intervals that cover it."""
    for name, make in cases():
        rng = rng_for("coverage", name)
        setting, *agents = make(rng)
        empty = Totals(setting, Scale(1, 5) if setting.task == "rating" else None)

        def totals(rows: np.ndarray, like: Totals = empty) -> Totals:
            return replace(like, rows=Rows(list(map(str, range(len(rows)))), rows))

        truth = {m: [totals(rows).value(m) for rows in agents] for m in setting.metrics}
        covered = {key: 0 for m in setting.metrics for key in (m, f"gap in {m}")}
        for drawn in rng.integers(POPULATION, size=(trials, users)):
            first, second = (totals(rows[drawn]) for rows in agents)
            for metric, (one, other) in truth.items():
                low, high = first.interval(metric)
                covered[metric] += low <= one <= high
                gap = first.minus(second, metric)
                assert gap
                low, high = gap.interval
                covered[f"gap in {metric}"] += low <= one - other <= high
        yield from ((what, name, count / trials) for what, count in covered.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=10)
    parser.add_argument("--trials", type=int, default=2000)
    given = parser.parse_args()
    shares: dict[str, list[float]] = {}
    for what, _, share in coverage(given.users, given.trials):
        shares.setdefault(what, []).append(share)
    for what, found in shares.items():
        print(f"{what:24}" + "".join(f"{share:8.1%}" for share in found))
    sys.exit(int(min(map(min, shares.values())) < TARGET))


if __name__ == "__main__":
    main()
