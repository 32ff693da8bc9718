"""The studies' pictures."""

import math
from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ...charts.intervals import interval_panels
from ...charts.theme import BLUE, GREY, PALETTE, VERMILION, colour, escape, style, tint
from ...recommenders.references import REFERENCE_ENGINE, REFERENCES
from ...runs.scoring.figures import (
    LONE,
    chance_lines,
    hover,
    label,
    metric_title,
    samplers_figure,
    score_mark,
    scores_figure,
    thin_whiskers,
)
from ...runs.scoring.results import Score
from ...runs.scoring.wording import (
    metric_name,
    metric_words,
    name_of_test,
    other_candidates,
    several_engines,
)
from .results import StudySummary, WrongPicks

_PANELS_ACROSS = 4


def backbones_figure(summary: StudySummary) -> go.Figure:
    """Plot every method on every engine."""
    metrics = list(dict.fromkeys(row.metric for row in summary.results))
    return scores_figure(summary.results, metrics, summary.ndcg)


def popularity_figure(summary: StudySummary) -> go.Figure:
    """Plot the scores in a panel for each sampler."""
    tests: dict[str, list[Score]] = {}
    for row in summary.results:
        tests.setdefault(row.condition, []).append(row)
    return samplers_figure(tests, dated=summary.dated)


def curve_figure(summary: StudySummary, varies: str) -> go.Figure:
    """Each method's score by condition, and a box of those scores.

    Methods often score alike, so each has a panel of its own, and no line can hide another.
    """
    results = summary.results
    several = several_engines(results)
    words = metric_words(results[0].metric)
    conditions = list(dict.fromkeys(row.condition for row in results))
    lines: dict[str, list[Score]] = {}
    for row in results:
        lines.setdefault(label(row, several), []).append(row)
    down = math.ceil(len(lines) / _PANELS_ACROSS)
    across = math.ceil(len(lines) / down)
    figure = make_subplots(
        down,
        across,
        shared_yaxes="all",
        subplot_titles=[escape(name, 28) for name in lines],
        horizontal_spacing=0.025,
        vertical_spacing=0.42 / down,
    )
    beside = len(conditions) * 1.08
    for number, (name, rows) in enumerate(lines.items()):
        ink = colour(rows[0].method)
        panel = (number // across + 1, number % across + 1)
        if not (rows := [row for row in rows if row.users > 1]):
            figure.layout.annotations[number].text += f"<br>{LONE}"
            continue
        places = [conditions.index(row.condition) for row in rows]
        dash = "dot" if rows[0].method in REFERENCES else "solid"
        figure.add_trace(_line(rows, places, escape(name), ink, dash), *panel)
        box = go.Box(
            y=[row.mean for row in rows],
            x0=beside,
            width=len(conditions) / 14,
            marker_color=ink,
            fillcolor=tint(ink, 0.25),
            boxpoints=False,
            hoverinfo="y",
        )
        figure.add_trace(box, *panel)
    figure.update_annotations(font_size=14)
    figure.update_xaxes(
        title={"text": varies, "font_size": 12, "standoff": 4},
        tickvals=[*range(len(conditions)), beside],
        ticktext=[*map(escape, conditions), "range"],
        tickangle=0,
        zeroline=False,
        fixedrange=True,
    )
    form = ".0%" if words.percent else ".2f"
    figure.update_yaxes(zeroline=False, fixedrange=True, tickformat=form)
    figure.update_yaxes(title=escape(metric_name(results[0].metric)), col=1)
    return style(figure, 40 + 230 * down, legend=False).update_layout(margin_t=36)


def recorded_figure(embedded: Sequence[Score], recorded: Sequence[Score], model: str) -> go.Figure:
    """Plot a recorded language model's score by position, beside the embedded engine's."""
    lines = (
        (embedded, "Embedded engine, this run", BLUE),
        (recorded, f"{model}, recorded", VERMILION),
    )
    figure = go.Figure()
    for rows, name, ink in lines:
        figure.add_trace(_line(rows, range(len(rows)), escape(name), ink, "solid"))
    _conditions_axis(figure, [row.condition for row in recorded], "Position of the real item")
    figure.update_yaxes(title=metric_name(recorded[0].metric), range=[-0.03, 1.05])
    return style(figure, 340)


def passes_figure(summary: StudySummary) -> go.Figure:
    """Plot the distinct traits after each pass, beside the count that includes repeats."""
    results = summary.results
    figure = go.Figure()
    engines = list(dict.fromkeys(row.engine for row in results))
    conditions = list(dict.fromkeys(row.condition for row in results))
    kinds = (("distinct_traits", "distinct", "solid"), ("raw_traits", "with repeats", "dot"))
    for number, engine in enumerate(engines):
        for metric, words, dash in kinds:
            rows = [row for row in results if (row.engine, row.metric) == (engine, metric)]
            ink = GREY if dash == "dot" and len(engines) == 1 else PALETTE[number % len(PALETTE)]
            name = escape(f"{words} · {engine}")
            figure.add_trace(_line(rows, list(range(len(rows))), name, ink, dash))
    _conditions_axis(figure, conditions, "Extraction passes")
    figure.update_yaxes(title="Traits found for a user", rangemode="tozero")
    return style(figure, 420)


def priors_figure(summary: StudySummary) -> go.Figure:
    """Plot the scores by visible fields, under both samplers. A reference ignores the fields."""
    results = summary.results
    several = several_engines(results)
    agents = {label(row, several) for row in results if row.method not in REFERENCES}
    marks = {}
    shaded = []
    for row in results:
        fields, _, sampler = row.condition.partition("/")
        name = fields.replace("+", " + ")
        if row.engine == REFERENCE_ENGINE:
            name = label(row, several)
            shaded.append(name)
        elif len(agents) > 1 or row.method in REFERENCES:
            name = f"{name} · {label(row, several)}"
        symbol = "circle" if sampler == "uniform" else "square-open"
        mark = score_mark(
            row, metric_title(row.metric), name, f"among {other_candidates(sampler)}", symbol
        )
        marks[row.metric, name, sampler] = mark
    metrics = list(dict.fromkeys(row.metric for row in results))
    return interval_panels(list(marks.values()), lines=chance_lines(metrics), shaded=shaded)


def wrong_picks_figure(wrong_picks: Sequence[WrongPicks]) -> go.Figure:
    """Plot the popularity percentile of wrong picks, against that of the negatives on offer."""
    several = several_engines(wrong_picks)
    titles = {row.condition: name_of_test(row.condition) for row in wrong_picks}
    marks = [
        score_mark(row.score, titles[row.condition], label(row, several)) for row in wrong_picks
    ]
    lines = {
        titles[row.condition]: (row.offered, "on offer")
        for row in wrong_picks
        if row.method == "chance"
    }
    shaded = [label(row, several) for row in wrong_picks if row.method in REFERENCES]
    figure = interval_panels(marks, lines=lines, shaded=shaded)
    axis = {"text": "Popularity", "font_size": 12, "standoff": 4}
    return figure.update_xaxes(range=[0, 1.08], tickvals=[0, 0.5, 1], title=axis)


def _line(
    rows: Sequence[Score], places: Sequence[float], name: str, ink: str, dash: str
) -> go.Scatter:
    # A line that never moves has the same interval everywhere, and once is enough.
    moves = len({(row.mean, row.low) for row in rows}) > 1
    drawn = [row for row in (rows if moves else rows[:1]) if row.low is not None]
    return go.Scatter(
        x=list(places),
        y=[row.mean for row in rows],
        error_y=thin_whiskers(drawn, ink),
        mode="lines+markers",
        name=name,
        legendgroup=name,
        line={"color": ink, "width": 1.8 if dash == "dot" else 2.6, "dash": dash},
        marker_size=5 if dash == "dot" else 7,
        hovertext=[hover(row) for row in rows],
        hoverinfo="text",
    )


def _conditions_axis(figure: go.Figure, conditions: Sequence[str], title: str) -> None:
    ticks = {"tickvals": list(range(len(conditions))), "ticktext": list(map(escape, conditions))}
    figure.update_layout(xaxis={"title": title, "zeroline": False} | ticks)
