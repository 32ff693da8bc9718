"""`traitscope runs list`, which is apart from the other `runs` commands so that it loads little."""

from dataclasses import asdict
from datetime import datetime

from ..domain import Json
from ..runs.run import Run
from ..runs.wording import batch_text, cautions, cost_text
from ..workspace.listing import stored_runs
from . import options as o
from .output import print_json, print_table, say


def list_runs(as_json: o.AsJson = False) -> None:
    """List the runs, latest first."""
    stored = stored_runs()
    if as_json:
        print_json({"runs": [run_fields(run) | {"created": _when(run)} for run in stored]})
    elif not stored:
        say("There are no runs yet. Start one with: traitscope evaluate")
    else:
        columns = ["Id", "Started", "Run", "Dataset", "Engine", "Status", "Done", "Cost"]
        print_table(columns, map(_row, stored))


def _row(run: Run) -> list[str]:
    status = f"{run.status} ({batch_text(run)})" if run.waiting else run.status
    engines = ", ".join(run.engines)
    done = f"{run.done}/{run.total}"
    cost = cost_text(run.usage["cost"])
    return [run.id, _when(run), run.title, run.dataset_name, engines, status, done, cost]


def run_fields(run: Run) -> Json:
    """Give the facts that the JSON document of every run has."""
    names = ("id", "kind", "title", "status", "message", "engines", "command", "usage", "failures")
    return {name: getattr(run, name) for name in names} | {
        "dataset": run.dataset_name or None,
        "unusable_answers": [asdict(entry) for entry in run.unusable],
        "warnings": cautions(run),
        "waiting": run.waiting and asdict(run.waiting),
    }


def _when(run: Run) -> str:
    return datetime.fromtimestamp(run.created).isoformat(" ", "minutes")
