"""The measures of rating variability as a table to read."""

import pandas as pd

from .results import METRICS, VariabilitySummary


def measures_table(summary: VariabilitySummary) -> pd.DataFrame:
    columns = ["Agent", "Engine", "Measure", "Value", "Low", "High", "Users", "Unusable"]
    rows = [
        [summary.name(r), r.engine, METRICS[r.metric], r.mean, r.low, r.high, r.users, r.invalid]
        for r in summary.results
    ]
    return pd.DataFrame(rows, columns=columns)
