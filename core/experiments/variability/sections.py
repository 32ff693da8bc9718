"""The results of a study of rating variability, laid out for the page, terminal and report."""

from functools import partial

from ...charts.sections import Block, Chart, Lead, Part, Section, Slot, Table, Terms
from ...workspace.results import Results
from .figures import HOW_TO_READ, comparison, histogram
from .results import VariabilitySummary
from .spec import VariabilitySpec
from .tables import measures_table
from .verdict import lag_note

VariabilityResults = Results[VariabilitySpec, VariabilitySummary]


def sections(results: VariabilityResults) -> list[Part]:
    """Compare the agents with their users, on how ratings vary and on their use of the scale."""
    summary = results.summary
    remarks = [lag_note(summary)]
    if summary.unusable:
        remarks.append(f"Unusable replies left out: {summary.unusable:,}.")
    compared: list[Block] = [
        Lead(summary.verdict),
        Chart("variability", partial(comparison, summary), HOW_TO_READ),
        Table("variability", partial(measures_table, summary), "Every measure", folded=True),
        *remarks,
        Terms(("ICC", "held out", "95% interval")),
        Slot("one user"),
    ]
    scale = Chart("use-of-scale", partial(histogram, summary), "All users' ratings together.")
    return [Section("Agents against their users", compared), Section("Use of the scale", [scale])]
