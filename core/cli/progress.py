"""Showing the progress of work on a dataset."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from ..datasets.importing.importer import OnProgress
from .output import err, literal, note


@contextmanager
def dataset_progress() -> Iterator[OnProgress]:
    """A live bar on a terminal; otherwise a line for each tenth of the work."""
    if err.is_terminal:
        parts = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*parts, console=err, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda share, words: bar.update(
                task, completed=share, description=literal(words).plain
            )
        return
    shown: set[tuple[str, int]] = {("Looking", 0)}

    def print_line(share: float, words: str) -> None:
        if (step := (words.split()[0], int(share * 10))) not in shown:
            shown.add(step)
            note(words)

    yield print_line
