"""Import time and memory on generated Amazon-style JSON Lines.

    python -m benchmarks.import_scale [--reviews 10000000] [--against CHECKOUT] [--folder PATH]

The large file must import in under 2 GB, in at most eleven times the time of a file a tenth its
size, and in at most three times DuckDB's plain conversion to Parquet. With `--against`, it must
instead take no more time or memory than it does in another checkout. Each measurement has a
process of its own; starting Python is not timed. They take turns, and their medians are
compared. The full run needs 12 GB of temporary space.
"""

import argparse
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .generated_amazon import write_reviews

_BYTES_PER_REVIEW = 1_200
_HERE = Path(__file__).parent.parent
# Run as text, so that `core` is that of whichever checkout it runs in.
_TIMED = """
import resource, sys, time, duckdb
from core.workspace import Workspace
path, out = sys.argv[1:]
start, used = time.perf_counter(), time.process_time()
{work}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak *= 1 if sys.platform == "darwin" else 1024
print(time.perf_counter() - start, time.process_time() - used, peak / 1e9)
"""
_IMPORT = "Workspace(out).datasets.add(path, name='reviews')"
_CONVERT = """duckdb.execute("SET enable_progress_bar = false")
duckdb.read_json(path).write_parquet(out + "/plain.parquet")"""


@dataclass(frozen=True, order=True)
class Measure:
    seconds: float
    processor_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        used = f"{self.processor_seconds:.1f} s of processor time"
        return f"{self.seconds:.1f} s ({used}), {self.gigabytes:.2f} GB at peak"


def _generated(folder: Path, reviews: int) -> Path:
    if not (path := folder / f"reviews-{reviews}.jsonl").exists():
        if shutil.disk_usage(folder).free < reviews * _BYTES_PER_REVIEW:
            sys.exit(f"This needs {reviews * _BYTES_PER_REVIEW / 1e9:.0f} GB free. Set --folder.")
        # Apart, as a child's peak memory starts from its parent's.
        with multiprocessing.get_context("spawn").Pool(1) as apart:
            draft = path.with_suffix(".draft")
            apart.apply(write_reviews, (draft, reviews, reviews // 4, reviews // 8))
        draft.rename(path)
    return path


def _timed(work: str, path: Path, checkout: Path) -> Measure:
    with tempfile.TemporaryDirectory(dir=path.parent) as out:
        command = [sys.executable, "-c", _TIMED.format(work=work), str(path), out]
        printed = subprocess.check_output(command, cwd=checkout, text=True)
    return Measure(*map(float, printed.split()))


def _medians(trials: dict[str, tuple[str, Path, Path]], rounds: int) -> list[Measure]:
    taken = [[_timed(*trial) for trial in trials.values()] for _ in range(rounds)]
    medians = []
    for label, measures in zip(trials, map(sorted, zip(*taken, strict=True)), strict=True):
        medians.append(measures[rounds // 2])
        spread = f"{measures[0].seconds:.1f} to {measures[-1].seconds:.1f} s"
        print(f"{label}: {medians[-1]}; {spread} in {rounds} rounds")
    return medians


def _checks(
    folder: Path, reviews: int, against: Path | None, rounds: int
) -> list[tuple[str, float, float]]:
    """Each check's name, its value and the most that it may be."""
    many = _generated(folder, reviews)
    trials = {f"{reviews:,} reviews ({many.stat().st_size / 1e9:.1f} GB)": (_IMPORT, many, _HERE)}
    if against:
        whole, other = _medians(trials | {f"In {against}": (_IMPORT, many, against)}, rounds)
        return [
            ("time against the other checkout", whole.seconds / other.seconds, 1),
            ("peak memory against the other checkout", whole.gigabytes / other.gigabytes, 1),
        ]
    trials[f"{reviews // 10:,} reviews"] = (_IMPORT, _generated(folder, reviews // 10), _HERE)
    trials["DuckDB's plain conversion"] = (_CONVERT, many, _HERE)
    whole, tenth, plain = _medians(trials, rounds)
    return [
        ("peak memory in GB", whole.gigabytes, 2),
        ("time against a tenth of the size", whole.seconds / tenth.seconds, 11),
        ("time against DuckDB", whole.seconds / plain.seconds, 3),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=10_000_000)
    parser.add_argument("--against", type=Path, help="another checkout, such as a release's")
    parser.add_argument("--folder", type=Path, help="keeps the generated files for another run")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.folder or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        checks = _checks(folder, given.reviews, given.against, given.rounds)
    for label, value, most in checks:
        print(f"{label}: {value:.2f} (at most {most}) {'ok' if value <= most else 'MISSED'}")
    sys.exit(any(value > most for _, value, most in checks))


if __name__ == "__main__":
    main()
