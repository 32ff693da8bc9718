"""What every command that starts a run does: estimate, confirm, show progress, report."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from ..datasets import Dataset
from ..domain import Json, TraitscopeError
from ..llm import CostEstimate, Limits
from ..llm.planner import part_rows, plan
from ..runs.pool import collect_garbage_seldom
from ..runs.spec import RunSpec
from ..runs.wording import (
    cap_text,
    cautions,
    progress_text,
    unfinished_text,
    unusable_text,
    usage_text,
    waiting_text,
)
from ..workspace import Run, Workspace
from .output import err, note, print_json, print_table, say
from .progress import dataset_progress


@dataclass(frozen=True)
class Spending:
    """The options under "Money and time"."""

    concurrency: int = 8
    max_cost: float | None = None
    max_calls: int | None = None
    batch: bool | None = None
    workers: int | None = None
    scheduler: str = ""
    dry_run: bool = False
    yes: bool = False

    @property
    def limits(self) -> Limits:
        return Limits(
            max_cost=self.max_cost,
            max_calls=self.max_calls,
            concurrency=self.concurrency,
            batch=self.batch,
            workers=self.workers,
            scheduler=self.scheduler,
        )


def carry_out(
    workspace: Workspace,
    spec: RunSpec,
    dataset: Dataset | None,
    spending: Spending,
    as_json: bool,
) -> Run:
    """Do the run, after a confirmation if it calls a model. Pass the result to `conclude`."""
    approve(workspace.estimate(spec, dataset, batch=spending.batch), spending, as_json)
    collect_garbage_seldom()
    if dataset:
        with dataset_progress() as on_learning:
            dataset.item_vectors(on_learning)
    with progress_bar() as on_progress:
        return workspace.run(spec, dataset, limits=spending.limits, on_progress=on_progress)


def approve(estimate: CostEstimate, spending: Spending, as_json: bool) -> None:
    """Show the estimate, and return only if the run may go ahead."""
    if spending.batch and not estimate.batch:
        raise TraitscopeError("--batch is for runs, and this command makes its few calls at once.")
    bought = None if spending.max_cost is None else plan(estimate, spending.max_cost)
    if spending.dry_run:
        if as_json:
            usage = {"calls": 0, "cached": 0, "cost": 0.0}
            planned = {"estimate": asdict(estimate), "plan": bought and asdict(bought)}
            print_json(planned | {"results": [], "usage": usage})
        else:
            say(estimate.sentence)
            if len(rows := part_rows(estimate)) > 1:
                print_table(list(rows[0]), (list(row.values()) for row in rows))
            if bought:
                say(bought.sentence)
        raise typer.Exit
    if not estimate.most_calls:
        return
    if estimate.unpriced and spending.max_cost is not None:
        raise TraitscopeError(
            f"--max-cost needs a price for {', '.join(estimate.unpriced)}. Add one on the Models "
            "page or to prices.csv in the workspace, or use --max-calls."
        )
    note(estimate.sentence)
    if bought:
        note(bought.sentence)
    if spending.yes:
        return
    if not sys.stdin.isatty():
        raise TraitscopeError("This run calls a model. Add --yes to go ahead, or --dry-run.")
    if not typer.confirm("Go ahead?", err=True):
        note("Nothing was run.")
        raise typer.Exit(1)


def offer_cap(run: Run, spending: Spending) -> Spending:
    """Offer the caps of the run's last attempt, unless this one is given its own."""
    had = cap_text(run)
    if not (run.limits and had) or (spending.max_cost, spending.max_calls) != (None, None):
        return spending
    if run.attempt_began:
        note(f"Its cap of {had} still holds, and counts what has been submitted.")
    elif spending.yes or spending.dry_run or not sys.stdin.isatty():
        note(
            f"This attempt has NO CAP. The last had a cap of {had}, which does not carry over: "
            "to set one, give --max-cost or --max-calls."
        )
    elif typer.confirm(f"Cap this attempt at {had}, like the last?", default=True, err=True):
        return replace(spending, max_cost=run.limits.max_cost, max_calls=run.limits.max_calls)
    return spending


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None]]:
    """A live bar on a terminal; otherwise a line for each tenth of the work, or of a batch."""
    told: set[tuple[tuple[str, ...], str, bool]] = set()

    def tell(run: Run) -> None:
        waiting = run.waiting
        if not (waiting and (waiting.batches or waiting.note)):
            return
        if (news := (waiting.batches, waiting.note, waiting.cancelling)) not in told:
            told.add(news)
            leaving = f" Ctrl-C leaves it waiting; to stop it: traitscope runs cancel {run.id}"
            note(waiting_text(run) + leaving * (not waiting.cancelling))

    if err.is_terminal:
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=err, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Starting", total=1)

            def update(run: Run) -> None:
                tell(run)
                bar.update(task, completed=run.progress, description=_progress(run))

            yield update
        return
    shown: set[tuple[object, ...]] = set()

    def print_line(run: Run) -> None:
        waiting = run.waiting
        batch = waiting and (waiting.round, 10 * (waiting.answered or 0) // waiting.calls)
        state = (int(run.progress * 10), bool(run.finishing), bool(cautions(run)), batch)
        if state not in shown:
            shown.add(state)
            note(f"Run {run.id}: {_progress(run)}")
        tell(run)

    yield print_line


def _progress(run: Run) -> str:
    return progress_text(run) + " · cancel again to abandon them" * bool(run.finishing)


def run_fields(run: Run) -> Json:
    """What every run's JSON document starts with."""
    names = ("id", "kind", "title", "status", "message", "engines", "command", "usage", "failures")
    return {name: getattr(run, name) for name in names} | {
        "dataset": run.dataset_name or None,
        "unusable_answers": [asdict(entry) for entry in run.unusable],
        "warnings": cautions(run),
        "waiting": run.waiting and asdict(run.waiting),
    }


def say_faults(run: Run) -> None:
    """What went otherwise than estimated, and the unusable answers by reason."""
    for caution in cautions(run):
        note(caution)
    if not run.unusable:
        return
    note(f"{unusable_text(run)}:")
    for entry in run.unusable:
        example = f" One reply: “{entry.reply}”" if entry.reply else ""
        note(f"{entry.count:>6,}  {entry.engine}: {entry.reason}.{example}")
    if not (run.active or run.imported or run.retrying or run.waiting):
        note(f"Ask for them again with: traitscope runs retry {run.id}")


def conclude(run: Run) -> None:
    """Say how the run ended, after its results are printed. An unfinished one exits with 1."""
    say_faults(run)
    spent = f" {usage}." if (usage := usage_text(run)) else ""
    if run.status == "finished":
        note(f"Run {run.id} finished in {run.seconds:.1f} s.{spent}")
        return
    note(f"Run {run.id} is {unfinished_text(run)}.{spent} {run.message}")
    if run.waiting:
        note(waiting_text(run))
    note(f"Continue it with: traitscope runs resume {run.id}")
    raise typer.Exit(1)
