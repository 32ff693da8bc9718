"""`traitscope runs`: list, show, resume, cancel, delete, report, export and import."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ...runs.methods.own_methods import load_functions
from ...runs.wording import progress_text, usage_text, waiting_text
from ...workspace import Run, Workspace
from .. import options as o
from ..options import SPENDING, RunId, taking
from ..output import note, print_json, print_outcome, say, write_file
from ..progress import run_progress
from ..run_list import list_runs, run_fields
from ..running import SpendingOptions, approve, conclude, say_faults, spending_from
from ..sections import print_run_results

runs = typer.Typer(
    help="List, show, resume, retry, export, import and delete runs.", no_args_is_help=True
)


runs.command("list")(list_runs)


@runs.command()
def show(run_id: RunId, as_json: o.AsJson = False) -> None:
    """Show a run's results."""
    run = Workspace().runs.get(run_id)
    _print_run(run, as_json)
    say_faults(run)


@runs.command()
@taking(SPENDING)
def resume(
    run_id: RunId,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Continue an unfinished run. Stored calls are not made again, nor are submitted ones.

    Its caps count all its attempts. Raise one by giving it again, or lift them with --no-cap.
    """
    _continue(run_id, spending_from(given), as_json, retry=False)


@runs.command()
@taking(SPENDING)
def retry(run_id: RunId, as_json: o.AsJson = False, **given: Any) -> None:
    """Ask again for the answers that were unusable, and redo what depends on them."""
    _continue(run_id, spending_from(given), as_json, retry=True)


def _continue(run_id: str, spending: SpendingOptions, as_json: bool, *, retry: bool) -> None:
    """Resume a run, or with `retry` ask again for its unusable answers, after confirmation."""
    workspace = Workspace()
    stored = workspace.runs.get(run_id, summary=False)
    if not stored.imported:
        load_functions(stored.settings.code_names)
    forecast = partial(workspace.estimate_rest, run_id, retry=retry, batch=spending.limits.batch)
    if retry and stored.status == "finished" and not (stored.unusable or forecast().most_calls):
        note(f"Run {run_id} has no unusable answers to ask for again.")
        _print_run(workspace.runs.get(run_id), as_json)
        return
    dataset = workspace.dataset_of(stored)
    approve(workspace, forecast, dataset, spending, as_json, stored, retry)
    with run_progress() as on_progress:
        carry_on = workspace.retry if retry else workspace.resume
        run = carry_on(run_id, limits=spending.limits, on_progress=on_progress)
    _print_run(run, as_json, state=False)
    conclude(run)


@runs.command()
def cancel(
    run_id: RunId,
    abandon: Annotated[
        bool,
        typer.Option("--abandon", help="Give up its calls in flight and its batches, unread."),
    ] = False,
    as_json: o.AsJson = False,
) -> None:
    """Stop a run once its calls in flight have ended. A second cancel abandons them.

    Its batches are cancelled at the provider, and the replies that they have are kept.
    """
    workspace = Workspace()
    before = workspace.runs.get(run_id, summary=False)
    if before.waiting and not (before.active or abandon):
        note("Cancelling at the provider, which can take ten minutes.")
    run = workspace.cancel(run_id, abandon=abandon)
    if as_json:
        print_json({"cancelled": run_id})
    elif before.waiting and not run.active:
        say(f"Run {run_id}: {run.message} It has made {usage_text(run) or 'no calls'}.")
    elif not before.active:
        say(f"Run {run_id} is not running: it is {run.status}.")
    else:
        say(f"Asked run {run_id} to stop.")


@runs.command()
def delete(run_id: RunId, as_json: o.AsJson = False) -> None:
    """Delete a run and its results. Profiles and model calls stay until its dataset goes too."""
    Workspace().runs.delete(run_id)
    print_outcome(as_json, {"deleted": run_id}, f"Deleted run {run_id}.")


@runs.command("report")
def report_run(
    run_id: RunId,
    out: o.Out,
    title: Annotated[str, typer.Option(help="A title of your own.")] = "",
    conclusion: Annotated[str, typer.Option(help="Your conclusion, shown as yours.")] = "",
    name_users: Annotated[
        bool, typer.Option("--name-users", help="Print users' ids, in place of #1, #2 and so on.")
    ] = False,
    as_json: o.AsJson = False,
) -> None:
    """Write a run's results as one HTML file that opens offline."""
    from ...reports.stored import run_report

    html = run_report(
        Workspace(), run_id, title=title, conclusion=conclusion, name_users=name_users
    )
    write_file(out, html, f"the report on run {run_id}", as_json, {"id": run_id})


@runs.command("table")
def table_of_runs(
    run_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Evaluations.")],
    out: o.Out,
    metrics: Annotated[str, typer.Option(help="Separated by commas.", show_default="all")] = "",
    caption: Annotated[str, typer.Option(help="The caption's first sentence.")] = "",
    label: Annotated[str, typer.Option(help="For references to the table.")] = "tab:results",
    as_json: o.AsJson = False,
) -> None:
    """Write evaluations as one LaTeX table, with a group of columns for each."""
    from ...reports.paper import paper_table

    stored = list(map(Workspace().runs.get, run_ids))
    text = paper_table(stored, metrics.replace(",", " ").split(), caption, label)
    write_file(out, text, "the table", as_json, {"ids": run_ids})


@runs.command("export")
def export_whole_run(run_id: RunId, out: o.Out, as_json: o.AsJson = False) -> None:
    """Write a run with its profiles, prompts, replies and users' histories as one zip file."""
    from ...workspace.transfer.runs import export_run

    contents = export_run(Workspace(), run_id, out)
    if as_json:
        held = {"contents": asdict(contents), "user_data": contents.sentence}
        print_json({"id": run_id, "out": str(out)} | held)
    else:
        say(f"Wrote run {run_id} to {out}. {contents.sentence}")


@runs.command("import")
def import_whole_run(
    file: Annotated[Path, typer.Argument(help="A file from `traitscope runs export`.")],
    as_json: o.AsJson = False,
) -> None:
    """Add a colleague's run, to browse in every page with no key."""
    from ...workspace.transfer.runs import import_run

    made = import_run(Workspace(), file)
    run = made.run
    contents = made.contents
    if as_json:
        print_json(run_fields(run) | {"contents": asdict(contents), "user_data": contents.sentence})
    else:
        say(f"Imported “{run.title}” as run {run.id}. {contents.sentence}")


def _print_run(run: Run, as_json: bool, *, state: bool = True) -> None:
    if as_json:
        print_json({"results": []} | run.summary | run_fields(run) | {"spec": run.spec})
        return
    if state:
        status = "" if run.waiting else f"{run.status} · "
        say(f"Run {run.id} · {status}{progress_text(run)}")
        if run.message:
            say(run.message)
        if run.waiting:
            say(waiting_text(run))
    if run.summary:
        print_run_results(Workspace(), run)
    else:
        say(run.title)
    if run.command:
        say(f"To repeat it: {run.command}")
