"""What every command that starts a run does: estimate, confirm, show progress, report."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from typing import Any

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from ..datasets import Dataset
from ..domain import Json, TraitscopeError
from ..llm import CostEstimate, Limits, Price
from ..llm.planner import part_rows, plan
from ..llm.prices import add_price
from ..runs.pool import collect_garbage_seldom
from ..runs.repeating import repeat_command
from ..runs.sending import needing_consent, sending_text
from ..runs.spec import RunSpec
from ..runs.wording import (
    cautions,
    limit_text,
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
    no_cap: bool = False
    send_reviews: bool = False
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
            no_cap=self.no_cap,
            send_reviews=self.send_reviews,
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
    forecast = partial(workspace.estimate, spec, dataset, batch=spending.batch)
    approve(workspace, forecast, dataset, spending, as_json)
    collect_garbage_seldom()
    if dataset:
        with dataset_progress() as on_learning:
            dataset.item_vectors(on_learning)
    with progress_bar() as on_progress:
        return workspace.run(spec, dataset, limits=spending.limits, on_progress=on_progress)


def approve(
    workspace: Workspace,
    forecast: Callable[[], CostEstimate],
    dataset: Dataset | None,
    spending: Spending,
    as_json: bool,
    run: Run | None = None,
    retry: bool = False,
) -> CostEstimate:
    """Show the estimate, what is sent and the cap. Return the estimate if work may go ahead.

    `run` is the one that would be resumed, or with `retry` retried.
    """
    limits, expected = spending.limits, forecast()
    if spending.batch and not expected.batch:
        raise TraitscopeError("--batch is for runs, and this command makes its few calls at once.")
    if expected.unpriced and spending.max_cost is not None and not spending.dry_run:
        _ask_prices(workspace, expected.unpriced)
        expected = forecast()
    terms = []
    if expected.most_calls:
        terms = [_sending(expected, dataset, run), limit_text(limits, expected, run, retry)]
    bought = None if spending.max_cost is None else plan(expected, spending.max_cost)
    if spending.dry_run:
        _print_estimate(expected, bought, terms, as_json)
        raise typer.Exit
    if not expected.most_calls:
        return expected
    note(expected.sentence)
    if bought:
        note(bought.sentence)
    for term in terms:
        note(term)
    if not spending.yes:
        _confirm()
    return expected


def _sending(expected: CostEstimate, dataset: Dataset | None, run: Run | None) -> str:
    text = sending_text(expected.engines, dataset)
    if all(engine.reads_reviews for engine in needing_consent(expected.engines, dataset)):
        return text
    if run:
        return f"{text} A run goes on as it began: only a new one can send them."
    return f"{text} To send them, add --send-reviews."


def _print_estimate(
    expected: CostEstimate, bought: Any, terms: Sequence[str], as_json: bool
) -> None:
    if as_json:
        usage = {"calls": 0, "cached": 0, "cost": 0.0}
        planned = {"estimate": asdict(expected), "plan": bought and asdict(bought)}
        print_json(planned | {"results": [], "usage": usage})
        for term in terms:
            note(term)
        return
    say(expected.sentence)
    rows = part_rows(expected)
    if len(rows) > 1:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    if bought:
        say(bought.sentence)
    for term in terms:
        say(term)


def _ask_prices(workspace: Workspace, engines: Sequence[str]) -> None:
    """Ask for the prices that a cap in dollars needs, and add them to the workspace's table."""
    if not sys.stdin.isatty():
        raise TraitscopeError(
            f"--max-cost needs a price for {', '.join(engines)}. Run this in a terminal to be "
            f"asked for it, or give it on the Models page. Or add the row '{engines[0]},IN,OUT' "
            f"to {workspace.prices}, under the header 'engine,input,output', in US dollars per "
            "million tokens. --max-calls needs no price."
        )
    for engine in engines:
        note(f"--max-cost needs the price of {engine}, in US dollars per million tokens.")
        tokens_in = typer.prompt("Input", type=float, err=True)
        tokens_out = typer.prompt("Output", type=float, err=True)
        price = Price(engine, tokens_in, tokens_out, as_of=date.today().isoformat())
        add_price(workspace.prices, price)


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise TraitscopeError("This run calls a model. Add --yes to go ahead, or --dry-run.")
    if not typer.confirm("Go ahead?", err=True):
        note("Nothing was run.")
        raise typer.Exit(1)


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
        "command": repeat_command(run),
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
