"""The processor time of commands, as a share of what an earlier version takes for the same.

    python -m benchmarks.speed start [--repeats 7]
    python -m benchmarks.speed evaluate [--users 200] [--data PATH]

`start`     `runs list` and `evaluate --help` may each take a third of the time.
`evaluate`  The default evaluation on one worker may take half. Both versions get the same users
            and the fair test's negatives, in a workspace that is empty but for any imported data.

The earlier version is 0.1.0, or the revision that `--against` names.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from core.runs.cohort import draw_cohort
from core.workspace import Workspace

from .turns import HERE, RELEASE, Command, Ended, checkout_of, compile_source, in_turns

# The seconds of a turn. The earlier version's are longer, so that both end at about the same time.
_TURNS = (0.5, 1.0)

Comparison = tuple[str, float, float, float]  # a name, our seconds, theirs, and the target's share


def _both(earlier: Path, homes: Sequence[Path], *words: object) -> list[Ended]:
    commands = [Command(HERE, homes[0], words), Command(earlier, homes[1], words)]
    return in_turns(commands, _TURNS)


def start(earlier: Path, folder: Path, given: argparse.Namespace) -> Iterator[Comparison]:
    for words in (("runs", "list"), ("evaluate", "--help")):
        rounds = [
            _both(earlier, [folder / f"ours-{n}", folder / f"theirs-{n}"], *words)
            for n in range(given.repeats)
        ]
        ours, theirs = (median(ended.seconds for ended in own) for own in zip(*rounds, strict=True))
        yield " ".join(words), ours, theirs, 1 / 3


def evaluate(earlier: Path, folder: Path, given: argparse.Namespace) -> Iterator[Comparison]:
    homes = [folder / "ours", folder / "theirs"]
    if given.data:
        _both(earlier, homes, "import", given.data, "--name", "data")
        dataset = Workspace(homes[0]).datasets.open("data")
    else:  # opening the built-in one is part of what is timed
        dataset = Workspace(folder / "drawing").datasets.open("movielens-small")
    cohort = folder / "users.txt"
    cohort.write_text("\n".join(draw_cohort(dataset, given.users)))
    options = ["--dataset", dataset.name, "--cohort", cohort, "--negatives", "contemporary"]
    ours, theirs = _both(earlier, homes, "evaluate", *options, "--workers", 1, "--json")
    results = [json.loads(ended.printed)["results"] for ended in (ours, theirs)]
    for rows in results:  # a cohort that ran short of users would flatter a figure
        if (tested := max(row["users"] for row in rows)) != given.users:
            sys.exit(f"A run tested {tested:,} users, not {given.users:,}.")
    print("The results are the same." if results[0] == results[1] else "The results differ.")
    yield f"evaluate, {given.users:,} users", ours.seconds, theirs.seconds, 1 / 2


def main() -> None:
    parts = {part.__name__: part for part in (start, evaluate)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--against", default=RELEASE, metavar="REVISION")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--users", type=int, default=200)
    parser.add_argument("--data", type=lambda path: Path(path).resolve())
    given = parser.parse_args()
    missed = False
    with checkout_of(given.against) as earlier, tempfile.TemporaryDirectory() as folder:
        compile_source(HERE)
        compile_source(earlier)
        for name, ours, theirs, target in parts[given.part](earlier, Path(folder), given):
            share = ours / theirs
            verdict = f"target {target:.2f}: {'met' if share <= target else 'MISSED'}"
            print(f"{name}: {ours:.2f} s / {theirs:.2f} s = {share:.2f} ({verdict})", flush=True)
            missed |= share > target
    sys.exit(missed)


if __name__ == "__main__":
    main()
