"""The pictures of mean scores that evaluations and studies share."""

from collections.abc import Mapping, Sequence
from textwrap import wrap

import pandas as pd
import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels, whiskers
from ...charts.theme import colour, escape, tint
from ...domain import Json, method_name
from ...domain.wording import count
from ...recommenders.references import REFERENCE_ENGINE, REFERENCES
from ...tasks import NdcgForm, chance_level
from .results import Entrant, Score
from .scores import LOWER_IS_BETTER
from .tables import number_text, score_text
from .wording import metric_name, metric_words, name_of_test, other_candidates, several_engines

LONE = "Unavailable: one user"


def label(row: Entrant, several: bool) -> str:
    """Name a method on an axis or in a legend."""
    return method_name(row.method) + engine_suffix(row, several)


def engine_suffix(row: Entrant, several: bool) -> str:
    """Give what follows a method's name where `several` engines took part."""
    return f" · {row.engine}" if several and row.engine != REFERENCE_ENGINE else ""


def metric_title(metric: str, between: str = "\n") -> str:
    """Name a metric over a chart. `between` comes before its size or its direction."""
    lower = f"{between}lower is better" if metric in LOWER_IS_BETTER else ""
    return metric_name(metric, between) + lower


def hover(row: Score) -> str:
    """Write what pointing at a score shows."""
    lines = [
        f"<b>{escape(method_name(row.method))}</b> · {escape(row.engine)}",
        escape(f"{metric_name(row.metric)}: {score_text(row)}"),
        count(row.users, "user"),
    ]
    if row.invalid:
        valid_only = number_text(row.valid_mean, row.metric)
        valid = "" if row.valid_mean is None else f"; valid only {valid_only}"
        lines.append(f"{row.invalid:,} unusable replies{valid}")
    return "<br>".join(lines)


def score_mark(row: Score, panel: str, name: str, series: str = "", symbol: str = "circle") -> Mark:
    """Make a score's dot. A click on it reports its metric and its condition."""
    return Mark(
        panel=panel,
        row=name,
        value=row.mean,
        low=row.low,
        high=row.high,
        colour=colour(row.method),
        hover=hover(row),
        symbol=symbol,
        series=series,
        # Random ratings are so far off that they would squeeze every real gap in RMSE.
        far=(row.method, row.metric) == ("chance", "rmse"),
        percent=metric_words(row.metric).percent,
        unavailable=LONE if row.users < 2 else "",
        clicked=(row.metric, row.condition),
    )


def thin_whiskers(rows: Sequence[Score], ink: str) -> Json:
    """Make faint error bars, for charts in which many of them cross."""
    return whiskers(rows, tint(ink, 0.55), thickness=1.5)


def chance_lines(
    metrics: Sequence[str], ndcg: NdcgForm = "standard"
) -> dict[str, tuple[float, str]]:
    """Give the line that guessing reaches, for each panel whose metric has one."""
    levels = {metric_title(metric): chance_level(metric, ndcg) for metric in metrics}
    return {title: (level, "guessing") for title, level in levels.items() if level is not None}


def scores_figure(
    results: Sequence[Score],
    metrics: Sequence[str],
    ndcg: NdcgForm = "standard",
    published: pd.DataFrame | None = None,
) -> go.Figure:
    """Means with 95% intervals, a panel for each metric. `published` rows are hollow diamonds."""
    several = several_engines(results)
    rows = [row for metric in metrics for row in results if row.metric == metric]
    marks = [score_mark(r, metric_title(r.metric), label(r, several), "This run") for r in rows]
    if published is not None:
        marks += _published_marks(published, metrics, ndcg, several)
    shaded = [label(row, several) for row in rows if row.method in REFERENCES]
    return interval_panels(marks, lines=chance_lines(metrics, ndcg), shaded=shaded)


def _published_marks(
    published: pd.DataFrame, metrics: Sequence[str], ndcg: NdcgForm, several: bool
) -> list[Mark]:
    marks = []
    for paper in published.to_dict("records"):
        method = paper["method"]
        metric = paper["metric"]
        value = paper["value"]
        if metric not in metrics or ("ndcg" in metric and ndcg != "release"):
            continue
        source = f"Published: {paper['model']} on {paper['dataset']}"
        mark = Mark(
            panel=metric_title(metric),
            row=f"{method_name(method)} · published" if several else method_name(method),
            value=value,
            low=None,
            high=None,
            colour=colour(method),
            hover=f"<b>{method}</b><br>{source}<br>{number_text(value, metric)}",
            symbol="diamond-open",
            series=source,
        )
        marks.append(mark)
    return marks


def samplers_figure(
    tests: Mapping[str, Sequence[Score]], ndcg: NdcgForm = "standard", dated: bool = True
) -> go.Figure:
    """One metric's rows under several samplers, side by side on one axis."""
    rows = [(sampler, row) for sampler, results in tests.items() for row in results]
    several = several_engines(row for _, row in rows)
    level = chance_level(rows[0][1].metric, ndcg)
    width = 60 if len(tests) < 4 else 18
    titles = {
        name: "\n".join(
            [name_of_test(name), *wrap(f"among {other_candidates(name, dated)}", width)]
        )
        for name in tests
    }
    figure = interval_panels(
        [score_mark(row, titles[sampler], label(row, several)) for sampler, row in rows],
        lines={title: (level, "guessing") for title in titles.values() if level is not None},
        shaded=[label(row, several) for _, row in rows if row.method in REFERENCES],
        one_axis=True,
    )
    axis = {"text": metric_words(rows[0][1].metric).title, "font_size": 12, "standoff": 4}
    return figure.update_xaxes(title=axis)
