"""An evaluation's pictures: scores against the references, gaps, and each user's score."""

from collections.abc import Mapping, Sequence
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.theme import GREY, colour, escape, style, tint
from ...domain import method_name
from ...recommenders.references import REFERENCE_ENGINE, REFERENCES
from ...tasks import NdcgForm, chance_level
from .fair_test import split_tests
from .results import Entrant, EvaluationSummary, PairedTest, Score
from .scores import LOWER_IS_BETTER
from .tables import interval_text
from .wording import (
    gap_text,
    metric_words,
    name_of_test,
    other_candidates,
    several_engines,
    users_text,
)

LONE = "Unavailable: one user"
MOST_DOTS = 1000


def label(row: Entrant, several: bool) -> str:
    """A method on an axis or in a legend."""
    return method_name(row.method) + engine_suffix(row, several)


def engine_suffix(row: Entrant, several: bool) -> str:
    return f" · {row.engine}" if several and row.engine != REFERENCE_ENGINE else ""


def metric_title(metric: str, between: str = "\n") -> str:
    lower = ", lower is better" if metric in LOWER_IS_BETTER else ""
    return between.join(dict.fromkeys([metric_words(metric).title, f"{metric}{lower}"]))


def hover(row: Score) -> str:
    lines = [
        f"<b>{escape(method_name(row.method))}</b> · {escape(row.engine)}",
        escape(f"{row.metric} {interval_text(row.mean, row.low, row.high)}"),
        users_text(row.users),
    ]
    if row.invalid:
        valid = "" if row.valid_mean is None else f"; valid only {row.valid_mean:.3f}"
        lines.append(f"{row.invalid:,} unusable replies{valid}")
    return "<br>".join(lines)


def score_mark(row: Score, panel: str, name: str, series: str = "", symbol: str = "circle") -> Mark:
    ink = colour(row.method)
    # Random ratings are so far off that they would squeeze every real gap in RMSE.
    far = (row.method, row.metric) == ("chance", "rmse")
    values = row.mean, row.low, row.high
    percent, lone = metric_words(row.metric).percent, LONE if row.users < 2 else ""
    return Mark(
        panel,
        name,
        *values,
        ink,
        hover(row),
        symbol,
        series,
        far,
        percent,
        lone,
        (row.metric, row.condition),
    )


def whiskers(rows: Sequence[Score], ink: str) -> dict[str, object]:
    """The rows' intervals, as a trace's `error_x` or `error_y`."""
    below, above = ([row.reach[side] for row in rows] for side in (0, 1))
    line = {"color": tint(ink, 0.55), "thickness": 1.5, "width": 0}
    return {"array": above, "arrayminus": below, **line}


def chance_lines(
    metrics: Sequence[str], ndcg: NdcgForm = "standard"
) -> dict[str, tuple[float, str]]:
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
    for paper in [] if published is None else published.to_dict("records"):
        if paper["metric"] in metrics and (ndcg == "release" or "ndcg" not in paper["metric"]):
            source = f"Published: {paper['model']} on {paper['dataset']}"
            text = f"<b>{paper['method']}</b><br>{source}<br>{paper['metric']} {paper['value']:.3f}"
            name = method_name(paper["method"]) + (" · published" if several else "")
            place = metric_title(paper["metric"]), name, paper["value"], None, None
            marks.append(Mark(*place, colour(paper["method"]), text, "diamond-open", source))
    shaded = [label(row, several) for row in rows if row.method in REFERENCES]
    return interval_panels(marks, lines=chance_lines(metrics, ndcg), shaded=shaded)


def samplers_figure(
    tests: Mapping[str, Sequence[Score]], ndcg: NdcgForm = "standard", dated: bool = True
) -> go.Figure:
    """One metric's rows under several samplers, side by side on one axis."""
    rows = [(sampler, row) for sampler, results in tests.items() for row in results]
    several, level = several_engines(row for _, row in rows), chance_level(rows[0][1].metric, ndcg)
    width = 60 if len(tests) < 4 else 18
    titles = {
        name: "\n".join(
            [name_of_test(name), *wrap(f"among {other_candidates(name, dated)}", width)]
        )
        for name in tests
    }
    return interval_panels(
        [score_mark(row, titles[sampler], label(row, several)) for sampler, row in rows],
        lines={title: (level, "guessing") for title in titles.values() if level is not None},
        shaded=[label(row, several) for _, row in rows if row.method in REFERENCES],
        one_axis=True,
    )


def both_tests_figure(summary: EvaluationSummary, metric: str) -> go.Figure:
    tests = {
        test.negatives: [
            row.model_copy(update={"condition": test.negatives})
            for row in test.results
            if row.metric == metric
        ]
        for test in split_tests(summary).values()
    }
    return samplers_figure(tests, summary.ndcg, summary.dated)


def gaps_figure(pairs: Sequence[PairedTest], entrant: Entrant, several: bool) -> go.Figure:
    """How far one method is ahead of each other one. A filled dot is a real gap."""
    rows = []
    for pair in pairs:
        if pair.who == entrant.who:
            rows.append(pair.model_copy(update=dict(pair.rival)))
        elif pair.rival.who == entrant.who:
            turned = {"gap": -pair.gap, "low": -pair.high, "high": -pair.low}
            rows.append(pair.model_copy(update=turned))
    rows.sort(key=lambda row: -row.gap)
    title = f"How far {label(entrant, several)} is ahead\n{metric_title(pairs[0].metric, ' · ')}"
    marks = [
        Mark(
            title,
            label(row, several),
            row.gap + 0.0,
            row.low,
            row.high,
            colour(row.method),
            f"<b>{escape(label(row, several))}</b><br>{gap_text(row, row.metric)}<br>"
            f"p = {row.p:.2g} (Holm), {users_text(row.users)}",
            "circle" if row.real else "circle-open",
            percent=metric_words(row.metric).percent,
            unavailable=LONE if row.users < 2 else "",
        )
        for row in rows
    ]
    shaded = [label(row, several) for row in rows if row.method in REFERENCES]
    return interval_panels(marks, lines={title: (0, "no gap")}, shaded=shaded, signed=True)


def two_runs_figure(
    first: Sequence[Score], second: Sequence[Score], metric: str, other: str
) -> go.Figure:
    """Both runs' scores on one metric. `other` names the second run."""
    several, title = several_engines(first) or several_engines(second), metric_title(metric)
    runs = ((first, "This run", "circle"), (second, other, "square-open"))
    marks = [
        score_mark(row, title, label(row, several), series, symbol)
        for rows, series, symbol in runs
        for row in rows
        if row.metric == metric
    ]
    shaded = [label(row, several) for row in (*first, *second) if row.method in REFERENCES]
    return interval_panels(marks, shaded=shaded)


def users_figure(scores: pd.DataFrame, metric: str) -> go.Figure:
    """A dot for each user and method. A dot's `customdata` is its user, method and engine.

    Past `MOST_DOTS` users, the dots are those at even steps from the lowest score to the highest.
    """
    figure, spread = go.Figure(), float(np.ptp(scores["score"].to_numpy())) or 1.0
    names: list[str] = []
    groups = scores.groupby(["engine", "method"], sort=False)
    entrants = [(Entrant(engine=engine, method=method), rows) for (engine, method), rows in groups]
    several = several_engines(entrant for entrant, _ in entrants)
    for height, (entrant, rows) in enumerate(entrants):
        engine, method = entrant.who
        names.append(escape(label(entrant, several), 30))
        middle = float(rows["score"].median())
        if len(rows) > MOST_DOTS:
            places = np.linspace(0, len(rows) - 1, MOST_DOTS).round().astype(int)
            rows = rows.sort_values("score", kind="stable").iloc[places]
        across, up = _swarm(rows["score"].to_numpy(), spread)
        figure.add_scatter(
            x=across.round(4).tolist(),
            y=(height + up).round(3).tolist(),
            mode="markers",
            marker={"color": tint(colour(method), 0.85), "size": 8 if len(rows) <= 80 else 6},
            customdata=[[user, method, engine] for user in rows["user"]],
            hovertext=[
                f"User {escape(user)}<br>{escape(method_name(method))}: "
                + metric_words(metric).number(score)
                for user, score in zip(rows["user"], rows["score"], strict=True)
            ],
            hoverinfo="text",
        )
        ends = {"x0": middle, "x1": middle, "y0": height - 0.44, "y1": height + 0.44}
        figure.add_shape(type="line", line={"color": GREY, "width": 2}, layer="below", **ends)
    figure.update_xaxes(
        tickformat=".0%" if metric_words(metric).percent else "",
        title=escape(metric_title(metric, " · ")),
        showgrid=True,
        zeroline=False,
        fixedrange=True,
    )
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=names,
        tickfont_size=13,
        range=[len(names) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
        fixedrange=True,
    )
    style(figure, 90 + max(76, 300 // len(names)) * len(names), legend=False)
    return figure.update_layout(clickmode="event+select", dragmode=False, hovermode="closest")


def _swarm(scores: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Where to draw each score, so that users with about the same one can each be clicked.

    They stand in columns, which spill sideways by less than half the way to the next score.
    """
    step = spread / 110
    slots = np.round(scores / step)
    piles = pd.Series(scores).groupby(slots)
    size, place = piles.transform("size").to_numpy(), piles.cumcount().to_numpy()
    room = int(np.clip(np.diff(np.unique(slots)).min(initial=9) - 2, 1, 7))
    columns = np.minimum(np.ceil(size / 6), room)
    height = np.ceil(size / columns)
    across = (place % columns - (columns - 1) / 2) * step
    up = (place // columns - (height - 1) / 2) * min(0.125, 0.84 / height.max())
    return scores + across, up
