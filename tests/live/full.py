"""One real history through every stage, method and task at full size, on any engine.

    python -m tests.live.full [--engine openai:MODEL] [--base-url URL] [OPTIONS OF evaluate]

Without --engine it starts llama.cpp on the test model. It works in a new workspace, so no answer
comes from the cache, and fails if the run is unfinished or a task gets no usable answer.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from core.cli import main as traitscope
from core.runs.scoring.results import records
from core.workspace import Workspace, default_home
from tests.live import llama

METHODS = ("none", "recent", "recagent", "agent4rec", "semantic", "unmapped", "apg")


def evaluate(options):
    """The exit code of `traitscope evaluate` on one user. Later options override earlier ones."""
    try:
        traitscope(
            ["evaluate", "--users", "1", "--runs", "1", "--methods", ",".join(METHODS), *options]
        )
    except SystemExit as stop:
        return stop.code
    return 0


def unanswered_tasks(workspace, run):
    """Print how many of the model's answers were usable, and return the tasks with none."""
    asked, usable = Counter(), Counter()
    for unit in workspace.runs.units(run.id).values():
        for record in records(unit):
            if record.method in METHODS:
                asked[record.instance.question.task] += 1
                usable[record.instance.question.task] += not record.decision.invalid
    for task, number in asked.items():
        print(f"{task}: {usable[task]} of {number} answers were usable")
    return [task for task in asked if not usable[task]]


def main(options):
    with ExitStack() as stack:
        if not any(option.startswith("--engine") for option in options):
            if problem := llama.missing():
                return f"{problem} Or name an engine: make live ENGINE=PROVIDER:MODEL"
            url = stack.enter_context(llama.llama_server())
            local = ["--engine", f"compatible:{llama.MODEL}", "--base-url", url]
            options = [*local, "--concurrency", "1", "--yes", *options]
        home = Path(tempfile.mkdtemp(prefix="traitscope-live-"))
        if (prices := default_home() / "prices.csv").exists():
            shutil.copy(prices, home)
        os.environ["TRAITSCOPE_HOME"] = str(home)
        code = evaluate(options)
    workspace = Workspace(home)
    for run in workspace.runs.list():
        print(f"Browse it, or resume it, with TRAITSCOPE_HOME={home}")
        if tasks := unanswered_tasks(workspace, run):
            return f"No usable answer in: {', '.join(tasks)}."
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
