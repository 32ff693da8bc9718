"""Import time and memory on generated Amazon-style JSON Lines.

    python -m benchmarks.import_scale [--reviews 10000000]

The large file must import in under 2 GB, in at most eleven times the time of a file a tenth its
size, and in at most three times DuckDB's plain conversion to Parquet. Each measurement has a
process of its own; starting Python is not timed. The three take turns, and their medians are
compared. The full run needs 12 GB of temporary space.
"""

import argparse
import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb

from core.workspace import Workspace

from .generated_amazon import write_reviews

_BYTES_PER_REVIEW = 1_200
_ROUNDS = 3


@dataclass(frozen=True, order=True)
class Measure:
    seconds: float
    processor_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        used = f"{self.processor_seconds:.1f} s of processor time"
        return f"{self.seconds:.1f} s ({used}), {self.gigabytes:.2f} GB at peak"


def _generate(path: Path, reviews: int) -> None:
    write_reviews(path, reviews, users=reviews // 4, items=reviews // 8)


def _import(path: Path) -> None:
    Workspace(path.parent / "out").datasets.add(path, name="reviews")


def _convert(path: Path) -> None:
    (path.parent / "out").mkdir()
    with duckdb.connect() as sql:
        sql.execute("SET enable_progress_bar = false")
        sql.read_json(str(path)).write_parquet(str(path.parent / "out" / "plain.parquet"))


def _timed(work: Callable[[Path], None], path: Path) -> Measure:
    start, used = time.perf_counter(), time.process_time()
    work(path)
    seconds, used = time.perf_counter() - start, time.process_time() - used
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    shutil.rmtree(path.parent / "out")
    return Measure(seconds, used, peak * (1 if sys.platform == "darwin" else 1024) / 1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=10_000_000)
    large = parser.parse_args().reviews
    if shutil.disk_usage(tempfile.gettempdir()).free < large * _BYTES_PER_REVIEW:
        sys.exit(f"This needs {large * _BYTES_PER_REVIEW / 1e9:.0f} GB free. Set TMPDIR.")
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as apart,
    ):
        few, many = Path(folder) / "Few.jsonl", Path(folder) / "Many.jsonl"
        apart.submit(_generate, few, large // 10).result()
        apart.submit(_generate, many, large).result()
        trials = {
            f"{large // 10:,} reviews": (_import, few),
            f"{large:,} reviews ({many.stat().st_size / 1e9:.1f} GB)": (_import, many),
            "DuckDB's plain conversion": (_convert, many),
        }
        rounds = [
            [apart.submit(_timed, *trial).result() for trial in trials.values()]
            for _ in range(_ROUNDS)
        ]
    taken = [sorted(measures) for measures in zip(*rounds, strict=True)]
    for label, measures in zip(trials, taken, strict=True):
        spread = f"{measures[0].seconds:.1f} to {measures[-1].seconds:.1f} s"
        print(f"{label}: {measures[_ROUNDS // 2]}; {spread} in {_ROUNDS} rounds")
    tenth, whole, plain = (measures[_ROUNDS // 2].seconds for measures in taken)
    checks = (
        ("peak memory in GB", max(measure.gigabytes for measure in taken[1]), 2),
        ("time against a tenth of the size", whole / tenth, 11),
        ("time against DuckDB", whole / plain, 3),
    )
    for label, value, most in checks:
        print(f"{label}: {value:.2f} (at most {most}) {'ok' if value <= most else 'MISSED'}")
    sys.exit(any(value > most for _, value, most in checks))


if __name__ == "__main__":
    main()
