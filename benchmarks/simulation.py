"""Whether simulated A/B tests can be believed, and how their time grows.

python -m benchmarks.simulation order [DATASET ...]   the built-in arms, simulated against real
python -m benchmarks.simulation coat FOLDER           against ratings from random exposure
python -m benchmarks.simulation planted               arms of known quality, and A/A tests
python -m benchmarks.simulation scaling               20 users against 200

Datasets and profiles are those of the workspace in $TRAITSCOPE_HOME. `coat` reads events.csv,
items.csv, arms.csv and random-exposure.csv.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from core.datasets import Dataset, planted
from core.experiments.simulation.job import SimulationJob
from core.experiments.simulation.results import Gap, SimulationSummary
from core.experiments.simulation.spec import QUICK_ARMS, Arm, SimulationSpec
from core.experiments.simulation.summary import Outcomes, direction
from core.experiments.simulation.tables import gap_table, score_table
from core.stats.proportions import wilson
from core.workspace import Workspace
from core.workspace.simulating import simulate

from .known_arms import flatterer, of_quality

USERS = 200
TRIALS = 200


def order(*names: str) -> None:
    for name in names or ["movielens-small"]:
        _show(_summary(Workspace(), name, users=USERS))


def coat(folder: str) -> None:
    space, files = Workspace(), Path(folder)
    if "coat" not in space.datasets.names():
        space.datasets.add(files / "events.csv", files / "items.csv", name="coat")
    data = space.datasets.open("coat")
    given = {"arms": [files / "arms.csv"], "truth": files / "random-exposure.csv"}
    summary = _summary(space, data, **given, users=data.n_users, pages=1, page_size=3)
    _show(summary, pairs=False)
    assert summary.control
    for method, gaps in ((summary.method, summary.reality), ("none", summary.control.reality)):
        print(f"{method}: {_ordered_rightly(gaps)}")


def known() -> None:
    space, made = Workspace(), planted()
    data = space.datasets.open("planted")
    graded = {f"{share:.0%} liked": of_quality(made, share) for share in np.linspace(0, 1, 5)}
    _show(_summary(space, data, arms=graded, users=60, control=False), pairs=False)
    rigged = {"flatterer": flatterer(space.context(data)), "als": "als"}
    _show(_summary(space, data, arms=rigged, users=60, control=False))

    arms = tuple(Arm.of("random", f"draw {number}") for number in range(2 * TRIALS))
    spec = SimulationSpec(arms=arms, users=20, pages=1, control=False)
    job, names = SimulationJob(spec, space.context(data)), [arm.name for arm in arms]
    outcomes = Outcomes([job.work(user) for user in job.cohort], names, spec.method, data.n_items)
    gaps = outcomes.gaps(list(zip(names[::2], names[1::2], strict=True)))
    called = sum(bool(direction(gap.simulated_low, gap.simulated_high)) for gap in gaps)
    low, high = wilson(called, TRIALS)
    print(f"Two draws of one arm differ in {called} of {TRIALS} trials ({low:.1%} to {high:.1%}).")


def scaling() -> None:
    """CPU time. The first run pays what is paid once for a dataset, and is not counted."""
    with TemporaryDirectory() as folder:
        space = Workspace(folder)
        (space.home / "cache").symlink_to(Workspace().home / "cache")
        space.datasets.install(Workspace().datasets.open("movielens-small").folder, "films")

        def seconds(users: int, seed: int) -> float:
            start = time.process_time()
            _summary(space, "films", arms=QUICK_ARMS, users=users, seed=seed)
            return time.process_time() - start

        seconds(2, seed=1)
        for profiles in ("new", "stored"):
            few, many = seconds(USERS // 10, seed=2), seconds(USERS, seed=0)
            print(
                f"With {profiles} profiles: {few:.1f} s for {USERS // 10} users and {many:.1f} s "
                f"for {USERS}, {many / few:.1f} times as long (target: 11)."
            )


def _summary(space: Workspace, data: Dataset | str, **given: Any) -> SimulationSummary:
    run = simulate(space, data, **given)
    assert run.status == "finished", run.message
    print(f"\n{run.title} · {run.dataset_name}")
    return SimulationSummary.model_validate(run.summary)


def _show(summary: SimulationSummary, pairs: bool = True) -> None:
    wanted = ("satisfaction", "pick_rate", "pages", "real")
    scores = [score for score in (*summary.results, *summary.real) if score.metric in wanted]
    for table in (score_table(summary, scores), *[gap_table(summary)] * pairs):
        print(table.to_string(index=False))
    print(summary.verdict, *summary.notes, sep="\n", flush=True)


def _ordered_rightly(gaps: Sequence[Gap]) -> str:
    """By the sign of the simulated gap, clear or not."""
    real = [(gap, sign) for gap in gaps if (sign := direction(gap.real_low, gap.real_high))]
    right = sum((gap.simulated or 0) * sign > 0 for gap, sign in real)
    return f"{right} of the {len(real)} really different pairs are in the right order."


if __name__ == "__main__":
    parts: dict[str, Any] = {"order": order, "coat": coat, "planted": known, "scaling": scaling}
    if not sys.argv[1:] or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
