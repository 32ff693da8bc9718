"""What gives the real items away: `overlap@3:10` of agents that know nothing of the person.

Under `contemporary` negatives each must stay within 0.04 of chance. The exit code is 1 otherwise.

    python -m benchmarks.fair_test [--dataset NAME] [--users 200] [--runs 5] [--negatives A B]
"""

import argparse
import sys
from collections.abc import Callable, Sequence

import numpy as np

from core.datasets import Dataset
from core.domain import EngineSpec, Event, Item, rng_for
from core.profiles import Profiler
from core.runs.cohort import draw_cohort
from core.tasks import make_instance
from core.workspace import Workspace

PICKS, CHANCE, TOLERANCE = 3, 0.3, 0.04
YEAR = 365.25 * 86_400

# A score for each candidate, given the date of the real choices.
Stranger = Callable[[Sequence[Item], float], Sequence[float]]


def strangers(dataset: Dataset) -> dict[str, Stranger]:
    """Agents that see the candidates, the date and everybody's training events, but no user."""
    chosen_at: dict[str, list[float]] = {}
    for user in dataset.user_ids(range(dataset.n_users)):
        for event in dataset.history(user).train:
            chosen_at.setdefault(event.item.id, []).append(event.time or 0.0)

    def newest_then(items: Sequence[Item], date: float) -> list[float]:
        return [-abs((item.year or 0) - (1970 + date / YEAR)) for item in items]

    def chosen_then(items: Sequence[Item], date: float) -> list[float]:
        times = (np.array(chosen_at.get(item.id, [])) for item in items)
        return [float(np.exp(-abs(when - date) / (YEAR / 2)).sum()) for when in times]

    def most_alike(items: Sequence[Item], date: float) -> list[float]:
        likeness = [[_likeness(a, b) for b in items if b is not a] for a in items]
        return [sum(sorted(row)[1 - PICKS :]) for row in likeness]

    def popularity(items: Sequence[Item], date: float) -> list[float]:
        return list(dataset.popularity[dataset.positions_of(item.id for item in items)])

    return {
        "popularity": popularity,
        "least popular": lambda items, date: [-count for count in popularity(items, date)],
        "date: newest then": newest_then,
        "date: most chosen then": chosen_then,
        "most alike": most_alike,
    }


def _likeness(a: Item, b: Item) -> float:
    shared = len({*a.categories} & {*b.categories}) / max(1, len({*a.categories, *b.categories}))
    return shared + bool(a.brand and a.brand == b.brand) - abs((a.year or 0) - (b.year or 0)) / 30


def overlaps(
    dataset: Dataset, users: Sequence[str], runs: int, negatives: str, profiler: Profiler | None
) -> dict[str, np.ndarray]:
    """Each agent's score for each user. With a profiler, `swapped` and `apg` take part."""
    agents = strangers(dataset)
    scores: dict[str, np.ndarray] = {}
    for place, user in enumerate(users):
        held_out = dataset.history(user).held_out
        for run in range(runs):
            instance = make_instance(dataset, user, "discrimination", run=run, negatives=negatives)
            items, real = instance.question.candidates, set(instance.positives)
            date = _date([event for event in held_out if event.item.id in real])
            ties = rng_for("ties", user, run).random(len(items))
            picks = {
                name: [
                    items[at].id for at in np.lexsort([ties, np.array(agent(items, date))])[-PICKS:]
                ]
                for name, agent in agents.items()
            }
            for name, owner in {"swapped": users[abs(place - 1)], "apg": user}.items():
                if profiler:
                    persona = profiler.cast(owner, "apg", "discrimination").persona
                    picks[name] = list(profiler.engine.decide(persona, instance.question).items)
            for name, picked in picks.items():
                hits = len(real.intersection(picked))
                scores.setdefault(name, np.zeros(len(users)))[place] += hits / PICKS / runs
    return scores


def _date(events: Sequence[Event]) -> float:
    return float(np.median([event.time or 0.0 for event in events]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="movielens-small")
    parser.add_argument("--users", type=int, default=200)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--negatives", nargs="+", default=["contemporary"])
    parser.add_argument("--no-profiles", action="store_true", help="leave out swapped and apg")
    given = parser.parse_args()
    workspace = Workspace()
    dataset = workspace.datasets.open(given.dataset)
    profiler = None if given.no_profiles else workspace.lab(dataset).profiler(EngineSpec())
    users, missed = draw_cohort(dataset, given.users), False
    for negatives in given.negatives:
        print(f"{negatives} negatives, {len(users)} users × {given.runs}; chance is {CHANCE}")
        for name, scores in overlaps(dataset, users, given.runs, negatives, profiler).items():
            margin = 1.96 * scores.std(ddof=1) / len(users) ** 0.5
            print(f"  {name:24}{scores.mean():.3f} ± {margin:.3f}")
            if negatives == "contemporary" and name != "apg":
                missed |= abs(scores.mean() - CHANCE) > TOLERANCE
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
