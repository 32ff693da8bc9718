"""Drawing a result's sections in the terminal."""

from collections.abc import Sequence

import pandas as pd

from ..charts.sections import Alert, Block, Chart, Lead, Section, Table, Verbatim, flattened
from ..domain import method_name
from ..recommenders.references import REFERENCE_ENGINE
from ..workspace import Run, Workspace
from ..workspace.results import Results, stored_results
from .output import print_table, say


def print_run_results(workspace: Workspace, run: Run) -> None:
    """Print a stored run's results."""
    print_results(stored_results(workspace, run.id))


def print_results(results: Results) -> None:
    """Print what a run is about, its tables and paragraphs, its notes, and last its verdict."""
    say(results.about)
    methods: list[str] = []
    for section in flattened(results.sections(), lambda view: view.in_terminal):
        if not section.folded:
            methods += _print_section(section, results.verdict)
    say("")
    for line in filter(None, (_method_key(methods), *results.notes, results.verdict)):
        say(line)


def _method_key(methods: Sequence[str]) -> str:
    """Tie the methods' ids, which tables and options use, to their names in sentences."""
    names = {method: method_name(method) for method in methods}
    pairs = [f"{method} is {name}" for method, name in names.items() if name != method]
    return f"In words, {'; '.join(pairs)}." if pairs else ""


def _print_section(section: Section, verdict: str) -> list[str]:
    """Print a section without its charts, and without sentences that the verdict repeats.

    Return the methods that its tables name.
    """
    printable = [block for block in section.blocks if _is_printed(block, verdict)]
    if not printable:
        return []
    say(f"\n{section.title}".rstrip())
    methods: list[str] = []
    for block in printable:
        match block:
            case Table():
                frame = block.make()
                _print_table(frame)
                methods.extend(frame.get("method", ()))
            case Lead() | Alert() | Verbatim():
                say(block.text)
            case str():
                say(block)
    # Where there is a chart, the words on how to read the section are about that.
    if section.about and not any(isinstance(block, Chart) for block in section.blocks):
        say(section.about)
    return methods


def _is_printed(block: Block, verdict: str) -> bool:
    if isinstance(block, Lead | Alert):
        return block.text not in verdict
    return isinstance(block, Table | Verbatim | str) and block != ""


def _print_table(frame: pd.DataFrame) -> None:
    if "engine" in frame and len(set(frame["engine"]) - {REFERENCE_ENGINE}) < 2:
        frame = frame.drop(columns="engine")  # the first line names it, and the width is scarce
    if len(frame):
        cells = frame.astype(object).where(frame.notna(), None)
        print_table(list(frame.columns), cells.to_numpy().tolist())
