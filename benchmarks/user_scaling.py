"""Ten times the users may take at most eleven times as long.

Each run builds its profiles afresh, on an engine that has already loaded: start-up time would
flatter the ratio. `--paper` also times the paper's protocol.

    python -m benchmarks.user_scaling [--users 10] [--paper]
"""

import argparse
import sys
import tempfile
import time
from statistics import mean

from core.experiments.evaluation.spec import PAPER_METHODS, EvaluationSpec
from core.workspace import Workspace

DATASET = "movielens-small"
LIMIT = 11


def seconds(workspace: Workspace, spec: EvaluationSpec) -> tuple[float, float]:
    """The time on the clock, and the processor's, which a busy machine disturbs less."""
    wall, processor = time.perf_counter(), time.process_time()
    run = workspace.run(spec, DATASET)
    if run.status != "finished":
        sys.exit(f"The run did not finish: {run.message}")
    return time.perf_counter() - wall, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=10, help="the smaller run's users")
    parser.add_argument("--paper", action="store_true", help="also six methods, 200 users × 5")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(home)
        seconds(workspace, EvaluationSpec(users=given.users, seed=1))
        # Small runs on both sides of the large one, so that caches and load favour neither.
        before = seconds(workspace, EvaluationSpec(users=given.users, seed=2))
        large = seconds(workspace, EvaluationSpec(users=10 * given.users, seed=3))
        after = seconds(workspace, EvaluationSpec(users=given.users, seed=4))
        small = [mean(pair) for pair in zip(before, after, strict=True)]
        for clock, few, many in zip(("wall", "processor"), small, large, strict=True):
            print(
                f"{clock}: {given.users} users {few:.1f} s, {10 * given.users} users {many:.1f} s, "
                f"ratio {many / few:.1f} (at most {LIMIT})"
            )
        if given.paper:
            wall, processor = seconds(workspace, EvaluationSpec(methods=PAPER_METHODS, users=200))
            print(f"six methods, 200 users × 5: {wall:.0f} s ({processor:.0f} s of processor)")
    sys.exit(large[1] / small[1] > LIMIT)


if __name__ == "__main__":
    main()
