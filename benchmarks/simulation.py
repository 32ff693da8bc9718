"""Remakes the simulation's parts of docs/results.md, each between its two markers.

python -m benchmarks.simulation order DATASET   the built-in arms, simulated against real
python -m benchmarks.simulation coat FOLDER     against ratings from random exposure
python -m benchmarks.simulation jester FOLDER   the same, where only liking counts
python -m benchmarks.simulation planted         arms of known quality, and A/A tests
python -m benchmarks.simulation scaling         20 users against 200

Datasets and profiles are those of the workspace in $TRAITSCOPE_HOME. `coat` reads events.csv,
items.csv, arms.csv and random-exposure.csv, and `jester` events.csv, items.csv and truth.csv.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from core.datasets import Dataset, planted
from core.experiments.simulation.job import SimulationJob
from core.experiments.simulation.results import ArmGap, SimulationSummary
from core.experiments.simulation.spec import QUICK_ARMS, Arm, SimulationSpec
from core.experiments.simulation.starting import simulate
from core.experiments.simulation.summary import Outcomes, direction
from core.experiments.simulation.tables import score_table
from core.stats.intervals import wilson
from core.workspace import Workspace

from .jester_rankers import rankings
from .known_arms import flatterer, of_quality
from .results import MOVIELENS, PAGE, markdown, replace_part

USERS = 200
TRIALS = 200


def order(name: str) -> Iterator[str]:
    summary = _summary(Workspace(), name, users=USERS)
    yield summary.verdict
    yield _table(summary)


def coat(folder: str) -> Iterator[str]:
    space, files = Workspace(), Path(folder)
    if "coat" not in space.datasets.names():
        space.datasets.add(files / "events.csv", files / "items.csv", name="coat")
    data = space.datasets.open("coat")
    given = {"arms": [files / "arms.csv"], "truth": files / "random-exposure.csv"}
    yield from against_truth(
        _summary(space, data, **given, users=data.n_users, pages=1, page_size=3)
    )


def jester(folder: str) -> Iterator[str]:
    space = Workspace()
    files = Path(folder)
    if "jester" not in space.datasets.names():
        space.datasets.add(files / "events.csv", files / "items.csv", name="jester")
    data = space.datasets.open("jester")
    given = {"arms": [rankings(data, length=5)], "truth": files / "truth.csv"}
    yield from against_truth(_summary(space, data, **given, users=USERS, pages=1, page_size=5))


def against_truth(summary: SimulationSummary) -> Iterator[str]:
    assert summary.control
    (right, real), (unaided, _) = map(_ordered_rightly, (summary.reality, summary.control.reality))
    yield (
        f"Of the {real} pairs that really differ, `satisfaction` puts **{right}** in the right "
        f"order, and {unaided} with no profile. That counts any simulated gap, clear or not."
    )
    yield summary.verdict


def known() -> Iterator[str]:
    space, made = Workspace(), planted()
    data = space.datasets.open("planted")
    graded = {f"{share:.0%} liked": of_quality(made, share) for share in np.linspace(0, 1, 5)}
    yield _table(_summary(space, data, arms=graded, users=60, control=False))
    rigged = {"flatterer": flatterer(space.lab(data)), "als": "als"}
    [gap] = _summary(space, data, arms=rigged, users=60, control=False).reality

    arms = tuple(Arm.of("random", f"draw {number}") for number in range(2 * TRIALS))
    spec = SimulationSpec(arms=arms, users=20, pages=1, control=False)
    job, names = SimulationJob(spec, space.lab(data)), [arm.name for arm in arms]
    outcomes = Outcomes([job.work(user) for user in job.cohort], names, spec.method, data.n_items)
    gaps = outcomes.gaps(list(zip(names[::2], names[1::2], strict=True)))
    called = sum(bool(direction(gap.simulated_low, gap.simulated_high)) for gap in gaps)
    low, high = wilson(called, TRIALS)
    yield (
        "An arm of the agent's favourites that the person never chose, against ALS: "
        f"`{gap.verdict}`. Two draws of `random`, on 20 users, are called different in {called} "
        f"of {TRIALS} trials ({low:.1%} to {high:.1%})."
    )


def scaling() -> Iterator[str]:
    """The first run pays what is paid once for a dataset, and is not counted."""
    with TemporaryDirectory() as folder:
        space = Workspace(folder)
        space.datasets.install(Workspace().datasets.open(MOVIELENS).folder, "films")

        def seconds(users: int, seed: int) -> float:
            start = time.process_time()
            _summary(space, "films", arms=QUICK_ARMS, users=users, seed=seed)
            return time.process_time() - start

        seconds(2, seed=1)
        for profiles in ("new", "stored"):
            few, many = seconds(USERS // 10, seed=2), seconds(USERS, seed=0)
            yield (
                f"With {profiles} profiles, {USERS} MovieLens users in four arms take {many:.0f} s "
                f"of CPU: {many / few:.1f} times as long as {USERS // 10}."
            )


def _summary(space: Workspace, data: Dataset | str, **given: Any) -> SimulationSummary:
    run = simulate(space, data, **given)
    if run.status != "finished":
        sys.exit(run.message)
    return SimulationSummary.model_validate(run.summary)


def _table(summary: SimulationSummary) -> str:
    wanted = ("satisfaction", "pages", "real")
    scores = [score for score in (*summary.results, *summary.real) if score.metric in wanted]
    return markdown(score_table(summary, scores))


def _ordered_rightly(gaps: Sequence[ArmGap]) -> tuple[int, int]:
    real = [(gap, sign) for gap in gaps if (sign := direction(gap.real_low, gap.real_high))]
    return sum((gap.simulated or 0) * sign > 0 for gap, sign in real), len(real)


def main(part: str = "", *given: str) -> None:
    parts: dict[str, Callable[..., Iterator[str]]] = {"order": order, "coat": coat}
    parts |= {"jester": jester, "planted": known, "scaling": scaling}
    if part not in parts:
        sys.exit(__doc__)
    blocks = list(parts[part](*given))
    print(*blocks, sep="\n\n")
    replace_part(PAGE, f"simulated-{given[0] if part == 'order' else part}", blocks)


if __name__ == "__main__":
    main(*sys.argv[1:])
