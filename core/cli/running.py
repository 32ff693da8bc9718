"""Carrying out a run from the command line: its estimate, its confirmation and how it ended."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date
from functools import partial
from typing import Any

import typer

from ..datasets import Dataset
from ..domain import Json, TraitscopeError
from ..llm import CostEstimate, Limits, Price
from ..llm.planner import part_rows, plan
from ..llm.prices import add_price
from ..runs.executor import collect_garbage_seldom
from ..runs.sending import needing_consent, sending_text
from ..runs.spec import RunSpec
from ..runs.wording import (
    cautions,
    limit_text,
    unfinished_text,
    unusable_text,
    usage_text,
    waiting_text,
)
from ..workspace import Run, Workspace
from .output import note, print_json, print_table, say
from .progress import dataset_progress, run_progress


@dataclass(frozen=True)
class SpendingOptions:
    """The options under "Money and time": a run's limits, and whether to ask before starting."""

    limits: Limits
    dry_run: bool
    yes: bool


def spending_from(given: Json) -> SpendingOptions:
    """Read the values of the `SPENDING` options."""
    limits = Limits(**{field.name: given[field.name] for field in fields(Limits)})
    return SpendingOptions(limits, given["dry_run"], given["yes"])


def carry_out(
    workspace: Workspace,
    spec: RunSpec,
    dataset: Dataset | None,
    spending: SpendingOptions,
    as_json: bool,
) -> Run:
    """Do the run, after a confirmation if it calls a model. Pass the result to `conclude`."""
    forecast = partial(workspace.estimate, spec, dataset, batch=spending.limits.batch)
    approve(workspace, forecast, dataset, spending, as_json)
    collect_garbage_seldom()
    if dataset:
        with dataset_progress() as on_learning:
            dataset.item_vectors(on_learning)
    with run_progress() as on_progress:
        return workspace.run(spec, dataset, limits=spending.limits, on_progress=on_progress)


def approve(
    workspace: Workspace,
    forecast: Callable[[], CostEstimate],
    dataset: Dataset | None,
    spending: SpendingOptions,
    as_json: bool,
    run: Run | None = None,
    retry: bool = False,
) -> CostEstimate:
    """Show the estimate, what is sent and the cap. Return the estimate if work may go ahead.

    `run` is the one that would be resumed, or with `retry` retried.
    """
    limits, expected = spending.limits, forecast()
    if limits.batch and not expected.batch:
        raise TraitscopeError("--batch is for runs, and this command makes its few calls at once.")
    if expected.unpriced and limits.max_cost is not None and not spending.dry_run:
        _ask_prices(workspace, expected.unpriced)
        expected = forecast()
    terms = []
    if expected.most_calls:
        terms = [_sending(expected, dataset, run), limit_text(limits, expected, run, retry)]
    bought = None if limits.max_cost is None else plan(expected, limits.max_cost)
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


def say_faults(run: Run) -> None:
    """Print a run's warnings, and its unusable answers by reason."""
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
    usage = usage_text(run)
    spent = f" {usage}." if usage else ""
    if run.status == "finished":
        note(f"Run {run.id} finished in {run.seconds:.1f} s.{spent}")
        return
    note(f"Run {run.id} is {unfinished_text(run)}.{spent} {run.message}")
    if run.waiting:
        note(waiting_text(run))
    note(f"Continue it with: traitscope runs resume {run.id}")
    raise typer.Exit(1)
