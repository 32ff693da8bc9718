"""What a large embedded evaluation takes: time, cores, database and memory.

    python -m benchmarks.large_runs PART --data BEAUTY [--users 2000]

`memory`    One evaluation of `apg` on one worker, with one ranking question for each user, must
            stay under 1 GB. Its growth is extrapolated to 100,000 users.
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
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

_HERE = Path(__file__).parent.parent
_SAMPLE_SECONDS = 0.25
_LONGEST_FIRST = ("--cohort", "longest")
_ONE_QUESTION = ("--methods", "apg", "--tasks", "ranking", "--runs", 1)
_EXTRAPOLATED_USERS = 100_000

Check = tuple[str, float, bool]  # what was measured, its value, and whether it meets its target


@dataclass(frozen=True)
class Measure:
    """What a command took. `memory` has its gigabytes at even steps of time."""

    seconds: float
    processor_seconds: float
    memory: list[float]
    printed: str

    @property
    def gigabytes(self) -> float:
        return max(self.memory, default=0.0)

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


def _command(label: str, home: Path, *words: object) -> Measure:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start, memory = time.perf_counter(), []
        child = psutil.Popen(
            [sys.executable, "-m", "core.cli", *map(str, words)],
            cwd=_HERE,
            env=os.environ | {"TRAITSCOPE_HOME": str(home), "OPENBLAS_NUM_THREADS": "1"},
            stdout=out,
            stderr=err,
        )
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            memory.append(_memory(child) / 1e9)
            time.sleep(_SAMPLE_SECONDS)
        seconds, (_, status, usage) = time.perf_counter() - start, ended
        out.seek(0)
        err.seek(0)
        if status:
            sys.exit(f"{words} failed:\n{err.read()[-2000:]}")
        found = Measure(seconds, usage.ru_utime + usage.ru_stime, memory, out.read())
    if label:
        used = f"{found.processor_seconds:.0f} s of processor time"
        print(f"{label}: {seconds:.1f} s ({used}), {found.gigabytes:.2f} GB", flush=True)
    return found


def _evaluate(label: str, home: Path, data: Path, *options: object) -> Measure:
    _command("", home, "import", data, "--name", "data")
    words = ("evaluate", "--dataset", "data", "--json", *options)
    return _command(label, home, *words)


def _require_users(users: int, *runs: Measure) -> None:
    """A cohort that ran short of users would flatter every figure."""
    for run in runs:
        if (tested := max(row["users"] for row in run.json["results"])) != users:
            sys.exit(f"A run tested {tested:,} users, not {users:,}.")


def _kilobytes(home: Path) -> float:
    return sum(path.stat().st_size for path in home.glob("workspace.sqlite*")) / 1e3


def memory(folder: Path, given: argparse.Namespace) -> list[Check]:
    options = ("--users", given.users, "--cohort", "everyone", "--workers", 1, *_ONE_QUESTION)
    run = _evaluate(f"Run of {given.users:,}", folder / "home", given.data, *options)
    _require_users(given.users, run)
    halfway = max(run.memory[: len(run.memory) // 2])
    # All that the peak gains after halfway, the summary included, is taken to grow with the users.
    per_user = (run.gigabytes - halfway) / (given.users / 2)
    expected = run.gigabytes + per_user * (_EXTRAPOLATED_USERS - given.users)
    times = _EXTRAPOLATED_USERS / given.users
    megabytes = _kilobytes(folder / "home") / 1e3
    print(f"Halfway it had taken {halfway:.2f} GB. The database has {megabytes:.0f} MB.")
    print(
        f"Extrapolated to {_EXTRAPOLATED_USERS:,} users: {expected:.2f} GB, "
        f"{times * run.processor_seconds / 60:.0f} minutes of processor time "
        f"and {times * megabytes:.0f} MB of database"
    )
    return [("GB of memory (under 1)", run.gigabytes, run.gigabytes < 1)]


def workers(folder: Path, given: argparse.Namespace) -> list[Check]:
    users = ("--users", given.users, *_LONGEST_FIRST)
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
    parts = {part.__name__: part for part in (memory, workers, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--users", type=int, default=2000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checks = parts[given.part](Path(folder), given)
    for label, value, met in checks:
        print(f"{label}: {value:.2f} {'ok' if met else 'MISSED'}")
    sys.exit(not all(met for *_, met in checks))


if __name__ == "__main__":
    main()
