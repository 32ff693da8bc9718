"""A summary of rating variability as the sections of a report."""

from ...charts.section import Block, Section
from .figures import HOW_TO_READ, comparison, histogram
from .results import VariabilitySummary
from .tables import measures_table
from .verdict import lag_note


def sections(summary: VariabilitySummary) -> list[Section]:
    compared: list[Block] = [comparison(summary), lag_note(summary)]
    return [
        Section("Agents against their users", compared, HOW_TO_READ),
        Section("Use of the scale", [histogram(summary)]),
        Section("Every measure", [measures_table(summary)], "With 95% intervals."),
    ]
