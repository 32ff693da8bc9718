"""What every command that starts a run does: estimate, confirm, show progress, report."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from ..datasets import Dataset
from ..domain import Json, TraitscopeError
from ..llm import CostEstimate, Limits
from ..runs.spec import RunSpec
from ..runs.wording import progress_text, usage_text
from ..workspace import Run, Workspace
from .output import err, note, print_json, say


@dataclass(frozen=True)
class Spending:
    """The options under "Money and time"."""

    concurrency: int = 8
    max_cost: float | None = None
    max_calls: int | None = None
    dry_run: bool = False
    yes: bool = False

    @property
    def limits(self) -> Limits:
        return Limits(
            max_cost=self.max_cost, max_calls=self.max_calls, concurrency=self.concurrency
        )


def carry_out(
    workspace: Workspace,
    spec: RunSpec,
    dataset: Dataset | None,
    spending: Spending,
    as_json: bool,
) -> Run:
    """Do the run, after a confirmation if it calls a model. Pass the result to `conclude`."""
    approve(workspace.estimate(spec, dataset), spending, as_json)
    with progress_bar() as on_progress:
        return workspace.run(spec, dataset, limits=spending.limits, on_progress=on_progress)


def approve(estimate: CostEstimate, spending: Spending, as_json: bool) -> None:
    """Show the estimate, and return only if the run may go ahead."""
    if spending.dry_run:
        if as_json:
            usage = {"calls": 0, "cached": 0, "cost": 0.0}
            print_json({"estimate": asdict(estimate), "results": [], "usage": usage})
        else:
            say(estimate.sentence)
        raise typer.Exit
    if not estimate.most_calls:
        return
    if estimate.unpriced and spending.max_cost is not None:
        raise TraitscopeError(
            f"--max-cost needs a price for {', '.join(estimate.unpriced)}. Add one on the Models "
            "page or to prices.csv in the workspace, or use --max-calls."
        )
    note(estimate.sentence)
    if spending.yes:
        return
    if not sys.stdin.isatty():
        raise TraitscopeError("This run calls a model. Add --yes to go ahead, or --dry-run.")
    if not typer.confirm("Go ahead?", err=True):
        note("Nothing was run.")
        raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None]]:
    """A live bar on a terminal; otherwise a line for each tenth of the work."""
    if err.is_terminal:
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=err, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda run: bar.update(
                task, completed=run.progress, description=progress_text(run)
            )
        return
    shown: set[int] = set()

    def print_line(run: Run) -> None:
        if int(run.progress * 10) not in shown:
            shown.add(int(run.progress * 10))
            note(f"Run {run.id}: {progress_text(run)}")

    yield print_line


def run_fields(run: Run) -> Json:
    """What every run's JSON document starts with."""
    names = ("id", "kind", "title", "status", "message", "engines", "command", "usage", "failures")
    return {name: getattr(run, name) for name in names} | {"dataset": run.dataset_name or None}


def conclude(run: Run) -> None:
    """Say how the run ended, after its results are printed. An unfinished one exits with 1."""
    spent = f" {usage}." if (usage := usage_text(run)) else ""
    if run.status == "finished":
        note(f"Run {run.id} finished in {run.seconds:.1f} s.{spent}")
        return
    note(f"Run {run.id} is unfinished, with {run.done} of {run.total} done.{spent} {run.message}")
    note(f"Continue it with: traitscope runs resume {run.id}")
    raise typer.Exit(1)
