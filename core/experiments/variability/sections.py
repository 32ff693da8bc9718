"""The results of a study of rating variability, laid out for the page, terminal and report."""

from functools import partial

import pandas as pd

from ...charts.sections import Block, Chart, Lead, Part, Section, Slot, Table, Terms
from ...workspace.results import Results
from .figures import HOW_TO_READ, comparison, histogram
from .results import METRICS, VariabilitySummary
from .spec import VariabilitySpec

VariabilityResults = Results[VariabilitySpec, VariabilitySummary]


def sections(results: VariabilityResults) -> list[Part]:
    """Compare the agents with their users, on how ratings vary and on their use of the scale."""
    summary = results.summary
    remarks = [_lag_note(summary)]
    if summary.unusable:
        remarks.append(f"Unusable replies left out: {summary.unusable:,}.")
    compared: list[Block] = [
        Lead(summary.verdict),
        Chart("variability", partial(comparison, summary), HOW_TO_READ),
        Table("variability", partial(_measures, summary), "Every measure", folded=True),
        *remarks,
        Terms(("ICC", "95% interval")),
        Slot("one user"),
    ]
    scale = Chart("use-of-scale", partial(histogram, summary), "All users' ratings together.")
    return [Section("Agents against their users", compared), Section("Use of the scale", [scale])]


def _measures(summary: VariabilitySummary) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Agent": summary.name(row),
            "Engine": row.engine,
            "Measure": METRICS[row.metric],
            "Value": row.mean,
            "Low": row.low,
            "High": row.high,
            "Users": row.users,
            "Unusable": row.invalid,
        }
        for row in summary.results
    )


def _lag_note(summary: VariabilitySummary) -> str:
    return (
        f"Lag-1 dependence is measured across distinct days only: {summary.lag_users:,} of "
        f"{summary.users:,} users rated these items on three or more days, and so qualify."
    )
