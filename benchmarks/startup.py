"""How long the command takes to answer, as a multiple of starting Python and importing typer."""

import argparse
import subprocess
import sys
import time
from statistics import median

from core.domain import PACKAGE_DIR

TARGET = 5  # for --help
_REFERENCE = "import typer"
_COMMANDS = ("--help", "--version", "evaluate --help")


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=PACKAGE_DIR, capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    cases = {_REFERENCE: ["-c", _REFERENCE]}
    cases |= {f"traitscope {words}": ["-m", "core.cli", *words.split()] for words in _COMMANDS}
    # They take turns, so that a busy machine slows all alike.
    rounds = [
        {name: seconds(*arguments) for name, arguments in cases.items()}
        for _ in range(parser.parse_args().repeats)
    ]
    medians = {name: median(one[name] for one in rounds) for name in cases}
    for name, taken in medians.items():
        print(f"{name:<28}{taken * 1000:6.0f} ms {taken / medians[_REFERENCE]:5.1f} times")
    print(f"The target for --help is {TARGET} times.")


if __name__ == "__main__":
    main()
