"""The map of users, and each segment's score."""

import numpy as np
import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.labels import free_places
from ...charts.theme import BLUE, GREY, ORANGE, PALETTE, escape, style, tint
from .grouping import UNPLACED
from .results import SegmentsSummary

_COLOURS = (*PALETTE[:7], "#999933")
_BY_SCORE = [[0, ORANGE], [0.5, "#c9ccd1"], [1, BLUE]]
_MAP_PIXELS = np.array([410, 340])  # the plot in the narrowest window; a wider one has more room
_MARGIN = np.array([0.07, 0.12])  # around the dots, as a share of their span, for the names


def _colours(summary: SegmentsSummary) -> dict[str, str]:
    return dict(zip((s.id for s in summary.segments), _COLOURS, strict=False)) | {UNPLACED: GREY}


def user_map(summary: SegmentsSummary, *, by_score: bool = False) -> go.Figure:
    """Plot the users, coloured by segment or by score. A point's `customdata` is its user."""
    figure = go.Figure()
    colours = _colours(summary)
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
    _name_segments(figure, summary)
    bar = {"tickformat": ".0%", "thickness": 10, "len": 0.7, "title": "Found"}
    figure.update_layout(coloraxis={"colorscale": _BY_SCORE, "cmin": 0, "cmax": 1, "colorbar": bar})
    figure.update_xaxes(visible=False, fixedrange=True).update_yaxes(visible=False, fixedrange=True)
    return style(figure, 380, legend=False).update_layout(hovermode="closest", dragmode=False)


def _name_segments(figure: go.Figure, summary: SegmentsSummary) -> None:
    """Each name goes beside its segment, clear of the dots, with a line to the segment's middle."""
    if not summary.segments:
        return
    places = {point.user: (point.x, point.y) for point in summary.points}
    points = np.array(list(places.values()))
    colours = _colours(summary)
    span = np.maximum(np.ptp(points, axis=0), 1e-6)
    low = points.min(axis=0) - _MARGIN * span
    size = (1 + 2 * _MARGIN) * span
    names = [escape(segment.name, 16) for segment in summary.segments]
    middles = np.array([_middle(np.array([places[u] for u in s.users])) for s in summary.segments])
    boxes = [
        (6.4 * max(map(len, rows)) + 8, 16.0 * len(rows) + 6)
        for rows in (name.split("<br>") for name in names)
    ]
    pixels = _MAP_PIXELS / size
    found = free_places((points - low) * pixels, (middles - low) * pixels, boxes, _MAP_PIXELS)
    for segment, name, middle, place in zip(
        summary.segments, names, middles, low + found / pixels, strict=True
    ):
        figure.add_annotation(
            x=middle[0],
            y=middle[1],
            ax=place[0],
            ay=place[1],
            axref="x",
            ayref="y",
            text=name,
            font_size=12,
            bordercolor=colours[segment.id],
            arrowcolor=tint(colours[segment.id], 0.45),
            arrowwidth=1,
            arrowhead=0,
        )
    figure.update_xaxes(range=[low[0], low[0] + size[0]])
    figure.update_yaxes(range=[low[1], low[1] + size[1]])


def _middle(points: np.ndarray) -> np.ndarray:
    """The point nearest to the median, which itself may lie between two parts of a segment."""
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    return np.asarray(points[distances.argmin()])


def scores_figure(summary: SegmentsSummary) -> go.Figure:
    """Plot each segment's score. The summary must have a `test`."""
    assert summary.test
    panel = "Real choices found"
    colours = _colours(summary)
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
