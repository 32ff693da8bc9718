"""What a large embedded evaluation takes: processor time, cores, database and memory.

    python -m benchmarks.large_runs PART --data BEAUTY [--users 2000] [--against CHECKOUT]

`released`  One worker, side by side with the checkout of a release. It may take half that
            one's processor time, and 25 KB of database a user.
`workers`   Two workers must be at least 1.7 times as fast as one, with the same results.
`growth`    With ten times the users, a run, its export and its import may each take eleven
            times as long, and 1 GB. Both cohorts are drawn from everyone: of those who qualify
            for every setting there are too few, and the others have less to do.

Each command is timed whole, from a workspace that holds nothing but the imported data. Memory is
the peak of all its processes together. It needs Linux, and for `workers` an idle machine.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

_HERE = Path(__file__).parent.parent
_SAMPLE_SECONDS = 0.25
_AS_RELEASED = ("--cohort", "longest")  # the users that the release draws

Check = tuple[str, float, bool]  # what was measured, its value, and whether it meets its target


@dataclass(frozen=True)
class Measure:
    seconds: float
    processor_seconds: float
    gigabytes: float
    printed: str

    @property
    def json(self) -> Any:
        return json.loads(self.printed)


def _memory(process: psutil.Process) -> int:
    """Memory that its processes share is counted once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_full_info().pss
    return total


def _command(label: str, home: Path, *words: object, checkout: Path = _HERE) -> Measure:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(
            [sys.executable, "-m", "core.cli", *map(str, words)],
            cwd=checkout,
            env=os.environ | {"TRAITSCOPE_HOME": str(home), "OPENBLAS_NUM_THREADS": "1"},
            stdout=out,
            stderr=err,
        )
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, _memory(child))
            time.sleep(_SAMPLE_SECONDS)
        seconds, (_, status, usage) = time.perf_counter() - start, ended
        out.seek(0)
        err.seek(0)
        if status:
            sys.exit(f"{words} failed:\n{err.read()[-2000:]}")
        found = Measure(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9, out.read())
    if label:
        used = f"{found.processor_seconds:.0f} s of processor time"
        print(f"{label}: {seconds:.1f} s ({used}), {found.gigabytes:.2f} GB", flush=True)
    return found


def _evaluate(
    label: str, home: Path, data: Path, *options: object, checkout: Path = _HERE
) -> Measure:
    _command("", home, "import", data, "--name", "data", checkout=checkout)
    words = ("evaluate", "--dataset", "data", "--json", *options)
    return _command(label, home, *words, checkout=checkout)


def _require_users(users: int, *runs: Measure) -> None:
    """A cohort that ran short of users would flatter every figure."""
    for run in runs:
        if (tested := max(row["users"] for row in run.json["results"])) != users:
            sys.exit(f"A run tested {tested:,} users, not {users:,}.")


def _kilobytes(home: Path) -> float:
    return sum(path.stat().st_size for path in home.glob("workspace.sqlite*")) / 1e3


def released(folder: Path, given: argparse.Namespace) -> list[Check]:
    users, ours, theirs = ("--users", given.users), folder / "ours", folder / "theirs"
    with ThreadPoolExecutor() as pool:
        release = pool.submit(
            _evaluate, "The release", theirs, given.data, *users, checkout=given.against
        )
        now = _evaluate("This checkout", ours, given.data, *users, *_AS_RELEASED, "--workers", 1)
        _require_users(given.users, now, release.result())
        share = now.processor_seconds / release.result().processor_seconds
    print(f"The release's database: {_kilobytes(theirs) / given.users:.1f} KB a user")
    size = _kilobytes(ours) / given.users
    return [
        ("processor time against the release (at most 0.5)", share, share <= 0.5),
        ("KB of database a user (at most 25)", size, size <= 25),
    ]


def workers(folder: Path, given: argparse.Namespace) -> list[Check]:
    users = ("--users", given.users, *_AS_RELEASED)
    one, two = (
        _evaluate(f"Workers: {n}", folder / n, given.data, *users, "--workers", n) for n in "12"
    )
    _require_users(given.users, one, two)
    if one.json["results"] != two.json["results"]:
        sys.exit("The results differ.")
    speed = one.seconds / two.seconds
    return [("speed of two workers against one (at least 1.7)", speed, speed >= 1.7)]


def growth(folder: Path, given: argparse.Namespace) -> list[Check]:
    def steps(users: int) -> dict[str, Measure]:
        home, file = folder / f"{users}", folder / f"{users}.traitscope"
        options = ("--users", users, "--cohort", "everyone")
        run = _evaluate(f"Run of {users:,}", home, given.data, *options)
        _require_users(users, run)
        export = _command("Its export", home, "runs", "export", run.json["id"], "--out", file)
        imported = _command("Its import", folder / f"{users}-again", "runs", "import", file)
        print(f"Database {_kilobytes(home) / 1e3:.0f} MB, file {file.stat().st_size / 1e6:.0f} MB")
        return {"run": run, "export": export, "import": imported}

    few, many = steps(given.users), steps(10 * given.users)
    checks = []
    for name, large in many.items():
        grown, peak = large.seconds / few[name].seconds, max(large.gigabytes, few[name].gigabytes)
        checks += [
            (f"growth of the {name}'s time (at most 11)", grown, grown <= 11),
            (f"GB of memory for the {name} (under 1)", peak, peak < 1),
        ]
    return checks


def main() -> None:
    parts = {part.__name__: part for part in (released, workers, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--users", type=int, default=2000)
    parser.add_argument("--against", type=Path, help="a checkout of the release")
    given = parser.parse_args()
    if given.part == "released" and not given.against:
        parser.error("`released` needs --against")
    with tempfile.TemporaryDirectory() as folder:
        checks = parts[given.part](Path(folder), given)
    for label, value, met in checks:
        print(f"{label}: {value:.2f} {'ok' if met else 'MISSED'}")
    sys.exit(not all(met for *_, met in checks))


if __name__ == "__main__":
    main()
