"""The interval plot that most results are drawn as: rows of dots and whiskers, in panels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .theme import GREY, escape, style, tint

_ROW_PIXELS = 36
_LABEL_WIDTH = 30


@dataclass(frozen=True, slots=True)
class Mark:
    """One value. Marks of one row are spread out by `series`, which also makes the legend."""

    panel: str
    row: str
    value: float
    low: float | None
    high: float | None
    colour: str
    hover: str
    symbol: str = "circle"
    series: str = ""


def interval_panels(
    marks: Sequence[Mark],
    *,
    lines: Mapping[str, tuple[float, str]] | None = None,
    shaded: Sequence[str] = (),
    signed: bool = False,
) -> go.Figure:
    """`lines` gives a panel's dashed line and its label; `shaded` rows go last, on a grey band."""
    panels = list(dict.fromkeys(mark.panel for mark in marks))
    rows = sorted(dict.fromkeys(mark.row for mark in marks), key=lambda row: row in shaded)
    series = list(dict.fromkeys(mark.series for mark in marks))
    figure = make_subplots(
        1,
        len(panels),
        shared_yaxes=True,
        horizontal_spacing=0.035,
        subplot_titles=[escape(panel) for panel in panels],
    )
    figure.update_annotations(font_size=14)
    for mark in marks:
        beside = [m.series for m in marks if (m.panel, m.row) == (mark.panel, mark.row)]
        shift = 0.42 * (beside.index(mark.series) - (len(beside) - 1) / 2) / max(len(beside) - 1, 1)
        dot = _dot(mark, rows.index(mark.row) + shift, shift > 0, signed)
        figure.add_trace(dot, 1, panels.index(mark.panel) + 1)
    for name in series if len(series) > 1 else ():
        symbol = next(mark.symbol for mark in marks if mark.series == name)
        marker = {"symbol": symbol, "color": GREY, "size": 9}
        figure.add_scatter(x=[None], y=[None], name=escape(name), mode="markers", marker=marker)
    plain = sum(row not in shaded for row in rows)
    for column, panel in enumerate(panels, 1):
        line = (lines or {}).get(panel)
        figure.update_xaxes(range=_span(marks, panel, line), row=1, col=column)
        if 0 < plain < len(rows):
            band = {"fillcolor": tint(GREY, 0.09), "line_width": 0, "layer": "below"}
            figure.add_hrect(plain - 0.55, len(rows) - 0.4, row=1, col=column, **band)
        if line:
            _dashed(figure, *line, column)
    figure.update_xaxes(showgrid=True, zeroline=False, nticks=6, fixedrange=True)
    figure.update_yaxes(
        tickvals=list(range(len(rows))),
        ticktext=[escape(row, _LABEL_WIDTH) for row in rows],
        tickfont_size=13,
        range=[len(rows) - 0.4, -1.0],
        showgrid=False,
        zeroline=False,
        fixedrange=True,
    )
    legend = len(series) > 1
    style(figure, 100 + (_ROW_PIXELS + 22 * legend) * len(rows) + 30 * legend, legend=legend)
    below = {"yref": "container", "y": 0, "yanchor": "bottom", "itemclick": False}
    return figure.update_layout(margin_t=32, legend=below | {"itemdoubleclick": False})


def _dot(mark: Mark, height: float, lower: bool, signed: bool) -> go.Scatter:
    whisker = None
    if mark.low is not None and mark.high is not None:
        reach = {"array": [mark.high - mark.value], "arrayminus": [mark.value - mark.low]}
        whisker = reach | {"color": mark.colour, "thickness": 2.2, "width": 0}
    digits = 3 if 0 < abs(mark.value) < 0.1 else 2
    return go.Scatter(
        x=[mark.value],
        y=[height],
        error_x=whisker,
        mode="markers+text",
        text=[f"{mark.value:{'+' if signed and mark.value else ''}.{digits}f}".replace("-", "−")],
        textposition="bottom center" if lower else "top center",
        textfont_size=11,
        marker={
            "color": mark.colour,
            "size": 10,
            "symbol": mark.symbol,
            "line": {"color": mark.colour, "width": 1.5},
        },
        hovertext=[mark.hover],
        hoverinfo="text",
        showlegend=False,
        cliponaxis=False,
    )


def _span(marks: Sequence[Mark], panel: str, line: tuple[float, str] | None) -> list[float]:
    ends = [v for m in marks if m.panel == panel for v in (m.low, m.value, m.high) if v is not None]
    ends += line[:1] if line else ()
    margin = max(0.07 * (max(ends) - min(ends)), 0.01)
    return [min(ends) - margin, max(ends) + margin]


def _dashed(figure: go.Figure, at: float, label: str, column: int) -> None:
    figure.add_vline(at, row=1, col=column, line={"dash": "dot", "color": GREY, "width": 1.2})
    words = {"text": label, "font": {"size": 11, "color": GREY}, "showarrow": False}
    figure.add_annotation(x=at, y=-0.8, xanchor="left", row=1, col=column, **words)
