"""Remakes the simulation's parts of docs/results.md, each between its two markers.

python -m benchmarks.simulation order DATASET   the built-in arms, simulated against real
python -m benchmarks.simulation coat FOLDER     against ratings from random exposure
python -m benchmarks.simulation jester FOLDER   the same, where only liking counts
python -m benchmarks.simulation planted         arms of known quality, and A/A tests

Datasets and profiles are those of the workspace in $TRAITSCOPE_HOME. `coat` reads events.csv,
items.csv, arms.csv and random-exposure.csv, and `jester` events.csv, items.csv and truth.csv.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.datasets import Dataset, planted
from core.domain import rng_for
from core.experiments.simulation.advice import advice
from core.experiments.simulation.arms import Arms
from core.experiments.simulation.job import SimulationJob
from core.experiments.simulation.results import SimulationSummary, SimulationUnit
from core.experiments.simulation.spec import Arm, SimulationSpec
from core.experiments.simulation.starting import simulate
from core.experiments.simulation.summary import Outcomes, direction, paired_lift
from core.experiments.simulation.tables import offline_table, score_table
from core.experiments.simulation.verdict import record, warning
from core.recommenders.offline import OfflineMetrics
from core.stats.intervals import gap_of, wilson
from core.workspace import Workspace

from .jester_rankers import rankings
from .known_arms import flatterer, of_quality
from .results import PAGE, markdown, replace_part

USERS = 200
TRIALS = 200


def order(name: str) -> Iterator[str]:
    summary = _summary(Workspace(), name, users=USERS)
    yield " ".join(filter(None, (advice(summary), warning(summary), record(summary))))
    yield _table(summary)


def coat(folder: str) -> Iterator[str]:
    space, files = Workspace(), Path(folder)
    if "coat" not in space.datasets.names():
        space.datasets.add(files / "events.csv", files / "items.csv", name="coat")
    data = space.datasets.open("coat")
    given = {"arms": [files / "arms.csv"], "truth": files / "random-exposure.csv"}
    yield from against_truth(space, data, **given, users=data.n_users, pages=1, page_size=3)


def jester(folder: str) -> Iterator[str]:
    space = Workspace()
    files = Path(folder)
    if "jester" not in space.datasets.names():
        space.datasets.add(files / "events.csv", files / "items.csv", name="jester")
    data = space.datasets.open("jester")
    given = {"arms": [rankings(data, length=5)], "truth": files / "truth.csv"}
    yield from against_truth(space, data, **given, users=USERS, pages=1, page_size=5)


def against_truth(space: Workspace, data: Dataset, **given: Any) -> Iterator[str]:
    """Count the real differences that each kind of evidence finds, testing each pair alone."""
    run = simulate(space, data, **given)
    spec = SimulationSpec.model_validate(run.spec)
    units = [SimulationUnit.model_validate(u) for u in space.runs.lazy_units(run.id).values()]
    names = [arm.name for arm in spec.arms]
    pairs = list(combinations(names, 2))
    estimates = {}
    for label, method in (("The agents", spec.method), ("No profile", "none")):
        outcomes = Outcomes(units, names, method, data.n_items)
        gaps = [outcomes.gaps([pair])[0] for pair in pairs]
        estimates[label] = [(g.simulated, g.simulated_low, g.simulated_high) for g in gaps]
    real = [direction(gap.real_low, gap.real_high) for gap in gaps]
    estimates["The log alone"] = _log_gaps(spec, space, data, pairs)

    rows = []
    for label, found in estimates.items():
        signed = [(gap, sign) for gap, sign in zip(found, real, strict=True) if sign]
        clear = [direction(low, high) * sign for (_, low, high), sign in signed]
        ordered = sum((value or 0) * sign > 0 for (value, _, _), sign in signed)
        rows.append((label, ordered, clear.count(1), clear.count(-1)))
    yield f"Of {len(pairs)} pairs of rankers, {sum(map(abs, real))} really differ."
    yield markdown(pd.DataFrame(rows, columns=["By", "In the right order", "Found", "Backwards"]))


def _log_gaps(
    spec: SimulationSpec, space: Workspace, data: Dataset, pairs: Sequence[tuple[str, str]]
) -> list[tuple[float | None, float | None, float | None]]:
    """Each pair's gap in nDCG on the held-out events, with its interval."""
    arms = Arms(spec, space.lab(data))
    users = data.user_ids(range(data.n_users))
    metrics = OfflineMetrics(data, users)
    scores = {a.name: metrics.of(arms.lists(a, users, spec.page_size))["ndcg"] for a in spec.arms}
    gaps = (gap_of(np.nan_to_num(scores[arm] - scores[other])) for arm, other in pairs)
    return [(gap.value, *gap.interval) for gap in gaps]


def known() -> Iterator[str]:
    space, made = Workspace(), planted()
    data = space.datasets.open("planted")
    graded = {f"{share:.0%} liked": of_quality(made, share) for share in np.linspace(0, 1, 5)}
    yield _table(_summary(space, data, arms=graded, users=60, control=False))
    rigged = {"als": "als", "flatterer": flatterer(space.lab(data))}
    [decision] = _summary(space, data, arms=rigged, users=60, control=False).decisions

    # Each trial takes five of 50 draws of the random arm, and 20 of 200 users.
    arms = tuple(Arm.of("random", f"draw {number}") for number in range(50))
    spec = SimulationSpec(arms=arms, users=USERS, pages=1, control=False, method="recent")
    job = SimulationJob(spec, space.lab(data))
    units = [job.work(user) for user in job.cohort]
    everyone = data.user_ids(range(data.n_users))
    metrics = OfflineMetrics(data, everyone)
    scores = {arm.name: metrics.of(job.arms.lists(arm, everyone, 25))["ndcg"] for arm in arms}
    in_pairs = in_verdicts = 0
    for trial in range(TRIALS):
        rng = rng_for("equal arms", trial)
        five = rng.choice(list(scores), 5, replace=False).tolist()
        some = [
            units[n].model_copy(update={"trials": {arm: units[n].trials[arm] for arm in five}})
            for n in rng.permutation(len(units))[:20]
        ]
        gaps = Outcomes(some, five, spec.method, data.n_items).gaps()
        in_pairs += any(gap.verdict != "no difference" for gap in gaps)
        lifts = (paired_lift(scores[arm], scores[five[0]], tests=4) for arm in five[1:])
        in_verdicts += any(lift.direction for lift in lifts)
    yield (
        "An arm of the agent's favourites among little-chosen items is judged "
        f"`{decision.verdict}` against ALS. Among five equal arms, some candidate is called better "
        f"or worse in {_share(in_verdicts)}, and some pair different in {_share(in_pairs)}."
    )


def _share(trials: int) -> str:
    low, high = wilson(trials, TRIALS)
    return f"{trials} of {TRIALS} trials ({low:.1%} to {high:.1%})"


def _summary(space: Workspace, data: Dataset | str, **given: Any) -> SimulationSummary:
    run = simulate(space, data, **given)
    if run.status != "finished":
        sys.exit(run.message)
    return SimulationSummary.model_validate(run.summary)


def _table(summary: SimulationSummary) -> str:
    scores = [score for score in summary.results if score.metric == "satisfaction"]
    simulated = score_table(summary, scores)[["Arm", "Satisfaction"]]
    return markdown(simulated.merge(offline_table(summary)[["Arm", "nDCG"]], "left").fillna("–"))


def main(part: str = "", *given: str) -> None:
    parts: dict[str, Callable[..., Iterator[str]]] = {"order": order, "coat": coat}
    parts |= {"jester": jester, "planted": known}
    if part not in parts:
        sys.exit(__doc__)
    blocks = list(parts[part](*given))
    print(*blocks, sep="\n\n")
    replace_part(PAGE, f"simulated-{given[0] if part == 'order' else part}", blocks)


if __name__ == "__main__":
    main(*sys.argv[1:])
