"""Showing progress: a live bar on a terminal, and otherwise a line for each tenth of the work."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from ..runs.run import Run
from ..runs.wording import cautions, progress_text, waiting_text
from .output import err, literal, note


@contextmanager
def dataset_progress() -> Iterator[Callable[[float, str], None]]:
    """Give a function that shows the share of the work on a dataset that is done, with words."""
    with _display() as show:

        def update(share: float, words: str) -> None:
            step = (words.split()[0], int(share * 10))
            if err.is_terminal or step != ("Looking", 0):  # too brief to deserve a line
                show(share, words, step)

        yield update


@contextmanager
def run_progress() -> Iterator[Callable[[Run], None]]:
    """Give a function that shows how far a run is, and announces each batch that it waits for."""
    announced: set[Hashable] = set()
    with _display() as show:

        def update(run: Run) -> None:
            words = progress_text(run)
            if run.finishing:
                words += " · cancel again to abandon them"
            show(run.progress, words if err.is_terminal else f"Run {run.id}: {words}", _step(run))
            _announce_batches(run, announced)

        yield update


@contextmanager
def _display() -> Iterator[Callable[[float, str, Hashable], None]]:
    """Give a function that shows a share and its words. In a pipe, each `step` prints once."""
    if not err.is_terminal:
        printed: set[Hashable] = set()

        def print_line(share: float, words: str, step: Hashable) -> None:
            if step not in printed:
                printed.add(step)
                note(words)

        yield print_line
        return
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=err, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)

        def move_bar(share: float, words: str, step: Hashable) -> None:
            bar.update(task, completed=share, description=literal(words).plain)

        yield move_bar


def _step(run: Run) -> Hashable:
    """Give a value that changes with each tenth of the run or of its batch, and with any news."""
    batch = None
    if waiting := run.waiting:
        batch = (waiting.round, 10 * (waiting.answered or 0) // waiting.calls)
    return int(run.progress * 10), bool(run.finishing), bool(cautions(run)), batch


def _announce_batches(run: Run, announced: set[Hashable]) -> None:
    waiting = run.waiting
    if not (waiting and (waiting.batches or waiting.note)):
        return
    news = (waiting.batches, waiting.note, waiting.cancelling)
    if news in announced:
        return
    announced.add(news)
    text = waiting_text(run)
    if not waiting.cancelling:
        text += f" Ctrl-C leaves it waiting; to stop it: traitscope runs cancel {run.id}"
    note(text)
