"""Searching and profiling with a million users and a million items, against `movielens-small`.

    python -m benchmarks.large_dataset [--size 1000000]

Each may take at most three times as long. The two datasets take turns, every profile is of a new
user with a full window, and the medians are compared. Each dataset's first profile also loads
the engine and learns the item vectors, so it is reported apart.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from core.datasets import Dataset
from core.domain import EngineSpec, rng_for
from core.profiles import ProfileSettings
from core.workspace import Workspace

from .generated_amazon import write_products, write_reviews

_USERS = 40
_MOST = 3


def _users(dataset: Dataset) -> list[str]:
    full = np.flatnonzero(dataset.train_counts >= ProfileSettings().window)
    return dataset.user_ids(rng_for(0, "benchmark").permutation(full)[: _USERS + 1])


def _steps(workspace: Workspace, dataset: Dataset) -> dict[str, Callable[[str], object]]:
    def profile(user: str) -> object:
        profiler = workspace.lab(dataset).profiler(EngineSpec(), ProfileSettings())
        return profiler.cast(user, "apg", "discrimination")

    return {
        "search by the start of an id": lambda user: dataset.search_users(
            user[: len(user) // 2 + 1]
        ),
        "search by a whole id": dataset.search_users,
        "build a profile (all three stages)": profile,
    }


def _seconds(step: Callable[[str], object], user: str) -> float:
    start = time.perf_counter()
    step(user)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = folder / "Generated.jsonl", folder / "meta_Generated.jsonl"
        write_reviews(files[0], 3 * size, users=size, items=size)
        write_products(files[1], size)
        workspace = Workspace(folder / "home")
        datasets = (
            workspace.datasets.open("movielens-small"),
            workspace.datasets.add(*files, name="large"),
        )
        print(*datasets, sep="\n")
        steps = [_steps(workspace, dataset) for dataset in datasets]
        pairs = list(zip(*map(_users, datasets), strict=False))
        missed = False
        for label in steps[0]:
            times = [[_seconds(steps[n][label], pair[n]) for n in (0, 1)] for pair in pairs]
            small, large = (statistics.median(column) for column in zip(*times[1:], strict=True))
            missed |= large > _MOST * small
            print(
                f"{label}: {small * 1e3:.2f} ms against {large * 1e3:.2f} ms, {large / small:.2f} "
                f"times (at most {_MOST}); first {times[0][0]:.3f} and {times[0][1]:.3f} s"
            )
    sys.exit(missed)


if __name__ == "__main__":
    main()
