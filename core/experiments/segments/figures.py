"""The map of users, and each segment's score."""

import numpy as np
import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.theme import BLUE, GREY, ORANGE, PALETTE, escape, style
from .grouping import UNPLACED
from .results import SegmentsSummary

_COLOURS = (*PALETTE[:7], "#999933")
_BY_SCORE = [[0, ORANGE], [0.5, "#c9ccd1"], [1, BLUE]]


def _colours(summary: SegmentsSummary) -> dict[str, str]:
    return dict(zip((s.id for s in summary.segments), _COLOURS, strict=False)) | {UNPLACED: GREY}


def user_map(summary: SegmentsSummary, *, by_score: bool = False) -> go.Figure:
    """Each point's `customdata` is its user."""
    figure, colours = go.Figure(), _colours(summary)
    places = {point.user: point for point in summary.points}
    for segment in summary.segments:
        own = [places[user] for user in segment.users]
        x, y = np.array([(point.x, point.y) for point in own], np.float32).T
        shade = {"color": [point.score for point in own], "coloraxis": "coloraxis"}
        figure.add_scatter(
            x=x,
            y=y,
            mode="markers",
            marker={"size": 9 if len(places) <= 500 else 5, "opacity": 0.85}
            | (shade if by_score else {"color": colours[segment.id]}),
            customdata=[[point.user] for point in own],
            hovertext=[
                f"<b>User {escape(point.user)}</b> · {escape(segment.name)}<br>"
                + escape(point.trait[:120], 60)
                + ("" if point.score is None else f"<br>Their agent finds {point.score:.0%}")
                for point in own
            ],
            hoverinfo="text",
        )
        figure.add_annotation(
            x=float(np.median(x)),
            y=float(np.median(y)),
            text=escape(segment.name, 22),
            showarrow=False,
            font={"size": 12, "color": "#1c2430"},
            bgcolor="rgba(255,255,255,0.6)",
            bordercolor=colours[segment.id],
        )
    bar = {"tickformat": ".0%", "thickness": 10, "len": 0.7, "title": "Found"}
    figure.update_layout(coloraxis={"colorscale": _BY_SCORE, "cmin": 0, "cmax": 1, "colorbar": bar})
    figure.update_xaxes(visible=False, fixedrange=True).update_yaxes(visible=False, fixedrange=True)
    return style(figure, 380, legend=False).update_layout(hovermode="closest", dragmode=False)


def scores_figure(summary: SegmentsSummary) -> go.Figure:
    """Only for a summary that has a `test`."""
    assert summary.test
    panel, colours = "Real choices found", _colours(summary)
    marks = [
        Mark(
            panel,
            f"{segment.name} ({len(segment.users):,})",
            score.mean,
            score.low,
            score.high,
            colours[segment.id],
            f"{escape(segment.name)}: {score}, over {score.users:,} users",
            percent=True,
        )
        for segment in summary.segments
        if (score := segment.score)
    ]
    chance = summary.test.picks / summary.test.size
    return interval_panels(marks, lines={panel: (chance, "guessing")})
