"""A folder in which commands are run as a user runs them, and the sample files that they read.

Everything in `tests/interface` uses only the documented interface: the command line, the public
names of `core`, the files that commands write, and the pages' addresses. It therefore stays as it
is when the modules behind that interface move.
"""

import json
import os
import shlex
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import BytesIO, StringIO, TextIOWrapper
from unittest.mock import patch

from core import planted
from core.cli import main

# Profile settings that keep a run quick.
QUICK = "--window 6 --passes 2 --max-traits 3 --probes 1 --max-probes 1 --placebo-runs 2"

STUDIES = ("position", "popularity", "history", "passes", "priors", "backbones", "variability")

# A small command for each kind of run that reads a dataset.
DATASET_RUNS = {
    "evaluate": "evaluate --users 3 --runs 1",
    **{name: f"study {name} --users 3 --runs 1" for name in STUDIES},
    "audit": "audit --users 2 --seeds 1",
    "segments": "segments --users 16 --runs 1",
    "concept": "concept new-item.csv --users 3 --rounds 1 --explained 1 --back-test 2",
    "simulate": "simulate --arms popular,random --users 3 --pages 2",
}
KINDS = (*DATASET_RUNS, "dynamics")

IMPORT_SHOP = "import events.csv items.csv --name shop"

NAMED_METHOD = """\
name = "short"
based_on = "apg"

[settings]
window = 4

[[paths.ranking]]
name = "Gut feeling"
instruction = "Order all candidates by first impression."
output = "order"
"""

OWN_CODE = """\
def categories(user, window):
    names = sorted({name for event in window for name in event.item.categories})
    return [f"Loves {name}" for name in names[:2]]


def summarised(user, window, model):
    titles = ", ".join(event.item.title for event in window)
    return model.ask(f"Describe this taste: {titles}")


def in_order(user, picks, count):
    return ITEMS[:count]
"""

REVIEWS = {
    1: "Far too slow, and the pieces broke.",
    2: "Dull after one evening.",
    3: "",
    4: "Quick to learn, and good with children.",
    5: "Beautiful artwork and clever rules. Café <b>=1+1</b> 🎲",
}


def run_command(kind, dataset):
    """The command for a small run of this kind on the embedded engine."""
    if kind == "dynamics":
        return "dynamics run --personas 6 --days 3"
    return f"{DATASET_RUNS[kind]} --dataset {dataset} {QUICK}"


@dataclass
class Outcome:
    """A command's exit code, standard output and standard error."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    """A working folder with a workspace of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "workspace"
        folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def entered(self):
        """Make this the current folder and workspace."""
        with chdir(self.folder), patch.dict(os.environ, TRAITSCOPE_HOME=str(self.home)):
            yield

    def run(self, command):
        """Run what follows `traitscope` on a command line, in this process, with no terminal."""
        out = TextIOWrapper(BytesIO(), encoding="utf-8", write_through=True)
        err = StringIO()
        code = 0
        with (
            self.entered(),
            redirect_stdout(out),
            redirect_stderr(err),
            patch("sys.stdin", StringIO()),
        ):
            try:
                main(shlex.split(command))
            except SystemExit as stop:
                code = stop.code or 0
        return Outcome(code, out.buffer.getvalue().decode(), err.getvalue())

    def json(self, command, code=0):
        """The JSON document of a command that must exit with `code`."""
        outcome = self.run(f"{command} --json")
        assert outcome.code == code, f"{command}: {outcome.err}"
        return outcome.json

    def read(self, name):
        return (self.folder / name).read_text("utf-8")

    def write(self, name, *lines):
        (self.folder / name).write_text("\n".join(lines) + "\n", "utf-8")

    def write_samples(self):
        """Write a small log with reviews, and one of each other file that commands read."""
        log = planted(users=24, items=200, seed=1)
        events = log.events.assign(review=log.events["rating"].round().map(REVIEWS))
        events.to_csv(self.folder / "events.csv", index=False)
        log.items.to_csv(self.folder / "items.csv", index=False)

        users = [f"u{number}" for number in range(1, 7)]
        items = list(log.items["item"][:40])
        ranks = [f"{user},{item},{rank}" for user in users for rank, item in enumerate(items, 1)]
        truth = [f"{user},{item},{n % 5 + 1}" for user in users for n, item in enumerate(items)]
        self.write("current.csv", "user,item,rank", *ranks)
        self.write("truth.csv", "user,item,rating", *truth)
        self.write("cohort.csv", "user", *users[:3])
        self.write("mine.csv", "user,text", *(f"{user},Loves Racing games." for user in users))
        self.write("new-item.csv", "title,categories", "Dragon Quay,Racing")
        self.write("new-items.csv", "title,categories", "Dragon Quay,Racing", "Tin Inn,Mystery")
        self.write("short.toml", NAMED_METHOD)
        self.write("own.py", f"ITEMS = {items[::-1]}", OWN_CODE)

        days = [(persona, day) for persona in range(1, 7) for day in range(1, 5)]
        ratings = [f"{p},{d},{(p * d + p) % 7 + 1},{(p + d * d) % 4 + 1}" for p, d in days]
        self.write("ratings.csv", "persona_id,day,work_engagement,psych_safety", *ratings)
