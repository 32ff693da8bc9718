"""Drawing a result's sections in the terminal."""

from collections.abc import Sequence

from ..charts.sections import Alert, Chart, Part, Section, Table, Verbatim, flattened
from ..workspace import Run, Workspace
from ..workspace.results import Results, stored_results
from .output import print_table, say


def print_run_results(workspace: Workspace, run: Run) -> None:
    """Print a stored run's results."""
    print_results(stored_results(workspace, run.id))


def print_results(results: Results) -> None:
    """Print what a run is about, its tables and paragraphs, its notes, and last its verdict."""
    say(results.about)
    print_sections(results.sections())
    say("")
    for line in filter(None, (*results.notes, results.verdict)):
        say(line)


def print_sections(parts: Sequence[Part]) -> None:
    """Print the sections that are not folded, without their charts."""
    for section in flattened(parts, lambda view: view.in_terminal):
        if not section.folded:
            _print_section(section)


def _print_section(section: Section) -> None:
    printable = [b for b in section.blocks if isinstance(b, Table | Alert | Verbatim | str)]
    if not printable:
        return
    say(f"\n{section.title}".rstrip(" "))
    for block in printable:
        if isinstance(block, Table):
            _print_table(block)
        else:
            say(block if isinstance(block, str) else block.text)
    # Where there is a chart, the words on how to read the section are about that.
    if section.about and not any(isinstance(block, Chart) for block in section.blocks):
        say(section.about)


def _print_table(table: Table) -> None:
    frame = table.make()
    if len(frame):
        cells = frame.astype(object).where(frame.notna(), None)
        print_table(list(frame.columns), cells.to_numpy().tolist())
