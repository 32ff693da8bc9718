"""All of an evaluation's figures and tables, for reports and notebooks."""

import pandas as pd

from ...charts.section import Section
from .figures import scores_figure
from .rating_figures import distribution_figure, error_figure
from .results import EvaluationSummary
from .tables import PAPER_TABLES, pair_table, paper_tables
from .verdict import headline_metric

_ROWS_SHOWN = 25
CAPTIONS = {
    "scores": (
        "A dot is the mean over users and its line the 95% interval. References, on the grey "
        "band, are yardsticks and not simulated users."
    ),
    "pairs": (
        "Each pair is tested on the same users and instances, with Holm's correction within a "
        "metric. Intervals are not corrected, so one may miss zero while the gap is not yet real."
    ),
    "distribution": "A faithful agent's bars are as tall as the true ones behind them.",
    "error": (
        "Best is bottom left. Rating everything near the mean lowers the error and spoils the "
        "spread, so neither number is enough alone."
    ),
}


def sections(summary: EvaluationSummary) -> list[Section]:
    results, parts = summary.results, []
    if not results:
        return notes_section(summary.notes)
    for title, table in paper_tables(results).items():
        metrics = [metric for metric in PAPER_TABLES[title] if metric in table]
        figure, task = scores_figure(results, metrics, summary.ndcg), title.partition(": ")[2]
        parts.append(Section(task.capitalize(), [figure, table], CAPTIONS["scores"]))
    if summary.ratings.methods:
        figure = distribution_figure(summary.ratings)
        parts.append(Section("True and simulated ratings", [figure], CAPTIONS["distribution"]))
        parts.append(Section("Error against spread", [error_figure(results)], CAPTIONS["error"]))
    metric = headline_metric(results)
    if pairs := [pair for pair in summary.pairs if pair.metric == metric]:
        title = f"Which gaps on {metric} are real?"
        parts.append(table_section(title, pair_table(pairs), CAPTIONS["pairs"]))
    return parts + notes_section(summary.notes)


def table_section(title: str, table: pd.DataFrame, about: str) -> Section:
    return Section(title, [table], about, folded=len(table) > _ROWS_SHOWN)


def notes_section(notes: list[str]) -> list[Section]:
    return [Section("Notes", notes)] if notes else []
