"""All of an evaluation's or a study's figures and tables, for reports and notebooks."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from ...domain import Json
from ...recommenders.references import REFERENCES
from ..studies.designs import STUDIES
from ..studies.figures import study_figure, wrong_picks_figure
from .figures import scores_figure
from .rating_figures import distribution_figure, error_figure
from .tables import PAPER_TABLES, finding_table, pair_table, paper_tables, score_table
from .verdict import headline_metric

READINGS = {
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
    "findings": "Each effect is tested within users, with Holm's correction.",
    "wrong picks": (
        "The popularity percentile (0 to 1) of the items picked in error. To the right of the "
        "dotted line, an agent reaches for popular items when it does not know."
    ),
}


@dataclass(frozen=True)
class Section:
    title: str
    reading: str
    figure: go.Figure | None = None
    table: pd.DataFrame | None = None


def report_sections(kind: str, summary: Json) -> list[Section]:
    """For a run of kind `evaluate` or `study`. The verdict and notes are in the summary."""
    if not summary.get("results"):
        return []
    return list(_study(summary) if kind == "study" else _evaluation(summary))


def shown_ratings(ratings: Json) -> list[Json]:
    """Whose rating distributions to draw: the references only if there are no others."""
    return [m for m in ratings["methods"] if m["method"] not in REFERENCES] or ratings["methods"]


def _evaluation(summary: Json) -> Iterator[Section]:
    results = summary["results"]
    for title, table in paper_tables(results).items():
        metrics = [metric for metric in PAPER_TABLES[title] if metric in table]
        figure = scores_figure(results, metrics, summary.get("ndcg", "standard"))
        yield Section(title.partition(": ")[2].capitalize(), READINGS["scores"], figure, table)
    if ratings := summary.get("ratings"):
        figure = distribution_figure(ratings, shown_ratings(ratings))
        yield Section("True and simulated ratings", READINGS["distribution"], figure)
        yield Section("Error against spread", READINGS["error"], error_figure(results))
    metric = headline_metric(results)
    if pairs := [pair for pair in summary["pairs"] if pair["metric"] == metric]:
        yield Section(
            f"Which gaps on {metric} are real?", READINGS["pairs"], table=pair_table(pairs)
        )


def _study(summary: Json) -> Iterator[Section]:
    study = STUDIES[summary["study"]]
    yield Section(study.question, study.reading, study_figure(summary))
    if picks := summary.get("wrong_picks"):
        title = "How popular are the wrong picks?"
        yield Section(title, READINGS["wrong picks"], wrong_picks_figure(picks))
    if findings := summary.get("findings"):
        yield Section("Tested effects", READINGS["findings"], table=finding_table(findings))
    yield Section("Scores", "Means with 95% intervals.", table=score_table(summary["results"]))
