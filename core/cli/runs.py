"""`traitscope runs`: list, show, resume, cancel and delete."""

from datetime import datetime
from typing import Any

import typer

from ..experiments.evaluation.own_methods import load_functions
from ..workspace import Run, Workspace
from ..workspace.wording import cost_text, progress_text
from . import options as o
from .dynamics import print_scores
from .evaluate import print_results
from .options import RunId
from .output import print_json, print_table, say
from .running import approve, conclude, progress_bar, run_fields
from .shared import SPENDING, spending_from, taking

runs = typer.Typer(help="List, show, resume, hand over and delete runs.", no_args_is_help=True)


@runs.command("list")
def list_runs(as_json: o.AsJson = False) -> None:
    """List the runs, latest first."""
    stored = Workspace().runs.list()
    if as_json:
        print_json({"runs": [run_fields(run) | {"created": _when(run)} for run in stored]})
    elif not stored:
        say("There are no runs yet. Start one with: traitscope evaluate")
    else:
        print_table(
            ["Id", "Started", "Run", "Dataset", "Engine", "Status", "Done", "Cost"],
            (
                [
                    r.id,
                    _when(r),
                    r.title,
                    r.dataset_name,
                    ", ".join(r.engines),
                    r.status,
                    f"{r.done}/{r.total}",
                    cost_text(r.usage["cost"]),
                ]
                for r in stored
            ),
        )


@runs.command()
def show(run_id: RunId, as_json: o.AsJson = False) -> None:
    """Show a run's results."""
    _print_run(Workspace().runs.get(run_id), as_json)


@runs.command()
@taking(SPENDING)
def resume(
    run_id: RunId,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Continue an unfinished run. Stored calls are not made again; caps count from now."""
    workspace = Workspace()
    spending = spending_from(given)
    stored = workspace.runs.get(run_id, summary=False)
    if not stored.imported:
        load_functions(stored.spec.get("methods", ()))
    approve(workspace.estimate_rest(run_id), spending, as_json)
    with progress_bar() as on_progress:
        run = workspace.resume(run_id, limits=spending.limits, on_progress=on_progress)
    _print_run(run, as_json)
    conclude(run)


@runs.command()
def cancel(run_id: RunId, as_json: o.AsJson = False) -> None:
    """Ask a running run to stop. It can be resumed."""
    Workspace().runs.cancel(run_id)
    print_json({"cancelled": run_id}) if as_json else say(f"Asked run {run_id} to stop.")


@runs.command()
def delete(run_id: RunId, as_json: o.AsJson = False) -> None:
    """Delete a run and its results. Profiles and stored model calls stay."""
    Workspace().runs.delete(run_id)
    print_json({"deleted": run_id}) if as_json else say(f"Deleted run {run_id}.")


def _when(run: Run) -> str:
    return datetime.fromtimestamp(run.created).isoformat(" ", "minutes")


def _print_run(run: Run, as_json: bool) -> None:
    if as_json:
        print_json({"results": []} | run.summary | run_fields(run) | {"spec": run.spec})
        return
    say(f"Run {run.id} · {run.status} · {progress_text(run)} {run.message}".rstrip())
    if run.summary and run.kind in ("evaluate", "study", "variability"):
        print_results(run)
    elif run.summary and run.kind == "dynamics":
        print_scores(run.summary)
    else:
        say(run.summary.get("verdict") or run.title)
    if run.command:
        say(f"To repeat it: {run.command}")
