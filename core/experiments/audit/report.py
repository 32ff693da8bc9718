"""An audit as the sections of a report."""

from typing import Any

from ...charts.sections import Section
from ...workspace.results import Results
from .figures import commonest, flag_rates, most_influential
from .results import AuditSummary
from .tables import queue_table, rates_table
from .verdict import notes

_ROWS_SHOWN = 25


def sections(results: Results[Any, AuditSummary]) -> list[Section]:
    summary = results.summary
    if not summary.results:
        return []
    queue = queue_table(summary.flagged)
    worst, rest = queue[:_ROWS_SHOWN], queue[_ROWS_SHOWN:]
    unchecked = queue_table(summary.unchecked).drop(columns="Flags")
    parts = [
        Section(
            "What was flagged",
            [flag_rates(summary.results), rates_table(summary.results)],
            "Lines are 95% intervals over users. " * (len(summary.users) > 1)
            + "The embedded engine reads the traits for the free checks, whoever wrote them."
            + (f" The flags of the judge, {summary.judge}, count too." if summary.judge else ""),
        ),
        Section("The worst first", [worst if len(worst) else "No trait was flagged."]),
        Section(
            f"The other {len(rest):,} flagged traits", [rest] if len(rest) else [], folded=True
        ),
        Section(
            f"Not checked: {len(unchecked):,}", [unchecked] if len(unchecked) else [], folded=True
        ),
        Section("Commonest traits", [commonest(summary.themes, len(summary.users))]),
        Section("Most influential traits", [most_influential(summary.themes)]),
        Section("Notes", notes(summary)),
    ]
    return [part for part in parts if part.blocks]
