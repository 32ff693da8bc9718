"""The summary as Plotly figures."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.theme import BLUE, GREEN, GREY, ORANGE, PALETTE, VERMILION, escape, style
from .results import Agreement, ArmGap, ArmScore, SimulationSummary
from .tables import PERCENTS, REAL_NAMES, arm_order, gap_text, metric_name, score_text

_COLOURS: dict[Agreement, str] = {
    "agrees": GREEN,
    "disagrees": VERMILION,
    "real only": ORANGE,
    "simulated only": BLUE,
    "no difference": GREY,
    "unchecked": GREY,
}
_PAIR_WIDTH = 60
_PAIR_PIXELS = 32


def gaps_figure(summary: SimulationSummary, gaps: Sequence[ArmGap]) -> go.Figure:
    """Plot each pair's simulated gap beside its real one, with the verdict on the two."""
    panels = ("Agents: gap in satisfaction", f"Gap in {REAL_NAMES[summary.evidence]}")
    marks = []
    rows = []
    for gap in gaps:
        rows.append(f"{summary.arms[gap.arm]} over {summary.arms[gap.other]}")
        both = (
            (gap.simulated, gap.simulated_low, gap.simulated_high, gap.users),
            (gap.real, gap.real_low, gap.real_high, gap.real_users),
        )
        for panel, (value, low, high, users) in zip(panels, both, strict=True):
            hover = f"{escape(rows[-1])}<br>{gap_text(value, low, high)}<br>{users:,} users"
            marks.append(
                Mark(
                    *(panel, rows[-1], value or 0.0, low, high, _COLOURS[gap.verdict], hover),
                    unavailable="Unchecked" if value is None else "",
                    clicked=(gap.arm, gap.other),
                )
            )
    figure = interval_panels(marks, lines=dict.fromkeys(panels, (0.0, "no gap")), signed=True)
    for height, gap in enumerate(gaps):
        words = {"text": f"<b>{gap.verdict.capitalize()}</b>", "font_color": _COLOURS[gap.verdict]}
        place = {"x": 1.01, "xref": "paper", "xanchor": "left", "y": height, "yref": "y"}
        figure.add_annotation(showarrow=False, font_size=13, **words, **place)
    figure.update_yaxes(ticktext=[escape(row, _PAIR_WIDTH) for row in rows])
    return figure.update_layout(margin_r=125, height=90 + _PAIR_PIXELS * len(gaps))


def scores_figure(
    summary: SimulationSummary, scores: Sequence[ArmScore], metrics: Sequence[str]
) -> go.Figure:
    """Plot the arms' scores in a panel for each metric, which may include `real`."""
    found = {(score.arm, score.metric): score for score in scores}
    return interval_panels(
        [
            _mark(summary, found[arm, metric], metric_name(summary, metric), summary.arms[arm])
            for metric in metrics
            for arm in arm_order(summary)
            if (arm, metric) in found
        ]
    )


def groups_figure(
    summary: SimulationSummary, groups: Mapping[str, Sequence[ArmScore]], metric: str
) -> go.Figure:
    """Plot one metric in each group of users or each round, with a colour for each arm."""
    figure = go.Figure()
    arms = arm_order(summary)
    for place, arm in enumerate(arms):
        own = {
            at: score
            for at, scores in enumerate(groups.values())
            for score in scores
            if (score.arm, score.metric) == (arm, metric)
        }
        figure.add_scatter(
            x=[at + 0.6 * ((place + 0.5) / len(arms) - 0.5) for at in own],
            y=[score.mean for score in own.values()],
            error_y={
                "array": [s.high and s.high - s.mean for s in own.values()],
                "arrayminus": [None if s.low is None else s.mean - s.low for s in own.values()],
                "width": 0,
            },
            mode="markers",
            marker={"color": _colour(summary, arm), "size": 10},
            name=escape(summary.arms[arm]),
            hovertext=[_hover(summary, score) for score in own.values()],
            hoverinfo="text",
        )
    labels = [escape(name, 22) for name in groups]
    figure.update_xaxes(tickvals=list(range(len(groups))), ticktext=labels, zeroline=False)
    figure.update_yaxes(
        title=metric_name(summary, metric), tickformat=".0%" if metric in PERCENTS else ""
    )
    return style(figure, 340)


def rounds_figure(summary: SimulationSummary, metric: str) -> go.Figure:
    """Plot how each arm's score changes from round to round."""
    numbers = sorted({score.round for score in summary.rounds if score.round})
    groups = {f"Round {n}": [s for s in summary.rounds if s.round == n] for n in numbers}
    return groups_figure(summary, groups, metric)


def segments_figure(summary: SimulationSummary, metric: str) -> go.Figure:
    """Plot each arm's score in each segment."""
    segments = summary.by_segment.segments if summary.by_segment else []
    return groups_figure(
        summary, {f"{s.name} ({len(s.users)})": s.results for s in segments}, metric
    )


def _mark(summary: SimulationSummary, score: ArmScore, panel: str, row: str) -> Mark:
    look = (_colour(summary, score.arm), _hover(summary, score))
    return Mark(
        panel, row, score.mean, score.low, score.high, *look, percent=score.metric in PERCENTS
    )


def _hover(summary: SimulationSummary, score: ArmScore) -> str:
    return f"{escape(summary.arms[score.arm])}<br>{score_text(score)}<br>{score.users:,} users"


def _colour(summary: SimulationSummary, arm: str) -> str:
    return PALETTE[list(summary.arms).index(arm) % len(PALETTE)]
