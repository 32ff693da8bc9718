"""Drawing confidence intervals: error bars, and the dot-and-whisker plot of most results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..domain import Json
from ..stats.bootstrap import HasInterval
from .theme import GREY, escape, style, tint

_ROW_PIXELS = 36
_LABEL_WIDTH = 30


def whiskers(
    rows: Sequence[HasInterval], colour: str, thickness: float = 2, cap: float = 0
) -> Json:
    """Turn the rows' intervals into error bars, for a trace's `error_x` or `error_y`.

    `thickness` and `cap`, the width of the crossbar at each end, are in pixels. A row without an
    interval gets no bar.
    """

    def length(start: float | None, end: float | None) -> float:
        if start is None or end is None:
            return 0
        return max(0, end - start)

    return {
        "array": [length(row.mean, row.high) for row in rows],
        "arrayminus": [length(row.low, row.mean) for row in rows],
        "color": colour,
        "thickness": thickness,
        "width": cap,
    }


@dataclass(frozen=True, slots=True)
class Mark:
    """One dot of an interval plot, with its interval, placed by `panel` and `row`.

    Marks that share a row are spread out by `series`, which also makes the legend. A `far` mark is
    an outlier that does not stretch the axis: beyond the axis's end it becomes an arrow with its
    value. A mark that is `unavailable` is not drawn, and that text is shown in its place.
    """

    panel: str
    row: str
    value: float
    low: float | None
    high: float | None
    colour: str
    hover: str
    symbol: str = "circle"
    series: str = ""
    far: bool = False
    percent: bool = False
    unavailable: str = ""
    clicked: tuple[str, ...] = ()  # what a click on it reports


def interval_panels(
    marks: Sequence[Mark],
    *,
    lines: Mapping[str, tuple[float, str]] | None = None,
    shaded: Sequence[str] = (),
    signed: bool = False,
    one_axis: bool = False,
) -> go.Figure:
    """Draw marks as rows of dots with whiskers, in panels side by side.

    `lines` maps a panel to the position and label of a reference line. `shaded` rows go last, on a
    grey band. `signed` writes a plus before positive values, and `one_axis` gives all panels the
    same range. A line break in a panel's name is kept.
    """
    panels = list(dict.fromkeys(mark.panel for mark in marks))
    rows = sorted(dict.fromkeys(mark.row for mark in marks), key=lambda row: row in shaded)
    series = list(dict.fromkeys(mark.series for mark in marks))
    legend = len(series) > 1
    row_pixels = _ROW_PIXELS + 22 if legend else _ROW_PIXELS
    figure = make_subplots(
        1,
        len(panels),
        shared_yaxes=True,
        horizontal_spacing=0.035,
        subplot_titles=["<br>".join(map(escape, panel.split("\n"))) for panel in panels],
    )
    figure.update_annotations(font_size=14)
    if legend:
        _add_legend(figure, marks, series)
    drawn = [mark for mark in marks if not mark.unavailable]
    unshaded = sum(row not in shaded for row in rows)
    for column, panel in enumerate(panels, 1):
        line = (lines or {}).get(panel)
        own = [mark for mark in drawn if mark.panel == panel]
        _explain_missing(figure, [mark for mark in marks if mark.panel == panel], rows, column)
        if not own:
            figure.add_scatter(x=[None], y=[None], showlegend=False, row=1, col=column)
            figure.update_xaxes(visible=False, row=1, col=column)
            continue
        span = _axis_range(drawn if one_axis else own, line)
        heights = [_height(mark, own, rows) for mark in own]
        figure.add_trace(_interval_bars(own, heights, row_pixels), 1, column)
        figure.add_trace(_dots(own, heights, span[1], signed), 1, column)
        figure.update_xaxes(
            range=span, tickformat=".0%" if own[0].percent else "", row=1, col=column
        )
        if 0 < unshaded < len(rows):
            band = {"fillcolor": tint(GREY, 0.09), "line_width": 0, "layer": "below"}
            figure.add_hrect(unshaded - 0.55, len(rows) - 0.4, row=1, col=column, **band)
        if line:
            _reference_line(figure, *line, column)
    ticks = 6 if len(panels) < 4 else 4
    figure.update_xaxes(showgrid=True, zeroline=False, nticks=ticks, tickangle=0, fixedrange=True)
    figure.update_yaxes(
        tickvals=list(range(len(rows))),
        ticktext=[escape(row, _LABEL_WIDTH) for row in rows],
        tickfont_size=13,
        range=[len(rows) - 0.4, -1.0],
        showgrid=False,
        zeroline=False,
        fixedrange=True,
    )
    top = 32 + 18 * max(panel.count("\n") for panel in panels)
    height = 68 + top + row_pixels * len(rows)
    if legend:
        height += 30
    style(figure, height, legend=legend)
    below = {"yref": "container", "y": 0, "yanchor": "bottom"}
    unclickable = {"itemclick": False, "itemdoubleclick": False}
    return figure.update_layout(margin_t=top, barmode="overlay", legend=below | unclickable)


def _add_legend(figure: go.Figure, marks: Sequence[Mark], series: Sequence[str]) -> None:
    """Add an empty trace for each series, so that the legend shows its symbol."""
    for name in series:
        symbol = next(mark.symbol for mark in marks if mark.series == name)
        marker = {"symbol": symbol, "color": GREY, "size": 9}
        figure.add_scatter(x=[None], y=[None], name=escape(name), mode="markers", marker=marker)


def _explain_missing(
    figure: go.Figure, marks: Sequence[Mark], rows: Sequence[str], column: int
) -> None:
    """Say why a panel's unavailable marks are missing: once, if that is all of them."""
    reasons = {float(rows.index(mark.row)): mark.unavailable for mark in marks if mark.unavailable}
    if all(mark.unavailable for mark in marks):
        reasons = {(len(rows) - 1) / 2: marks[0].unavailable}
    across = f"x{column if column > 1 else ''} domain"
    for height, reason in reasons.items():
        words = {"text": escape(reason, 24), "font": {"size": 12, "color": GREY}}
        figure.add_annotation(x=0.5, xref=across, y=height, yref="y", showarrow=False, **words)


def _height(mark: Mark, marks: Sequence[Mark], rows: Sequence[str]) -> float:
    """The mark's place on the y axis: its row, shifted to make room for the row's other series."""
    beside = [other.series for other in marks if other.row == mark.row]
    place = beside.index(mark.series) - (len(beside) - 1) / 2
    return rows.index(mark.row) + 0.26 * place / max(len(beside) - 1, 1)


def _interval_bars(marks: Sequence[Mark], heights: Sequence[float], row_pixels: int) -> go.Bar:
    """Draw intervals as thin bars. Error bars take one colour a trace, and many traces are slow."""
    return go.Bar(
        base=[mark.low for mark in marks],
        x=[None if m.low is None or m.high is None else m.high - m.low for m in marks],
        y=list(heights),
        orientation="h",
        width=2.6 / row_pixels,
        marker={"color": [mark.colour for mark in marks], "line_width": 0},
        hoverinfo="skip",
        showlegend=False,
    )


def _dots(marks: Sequence[Mark], heights: Sequence[float], end: float, signed: bool) -> go.Scatter:
    digits = 3 if max(abs(mark.value) for mark in marks) < 0.2 else 2
    form = ".0%" if marks[0].percent else f".{digits}f"
    labels = [format(mark.value, f"+{form}" if signed and mark.value else form) for mark in marks]
    colours = [mark.colour for mark in marks]
    return go.Scatter(
        x=[min(mark.value, end) for mark in marks],
        y=list(heights),
        mode="markers+text",
        text=[label.replace("-", "−") for label in labels],
        textposition=[
            _label_position(mark, height, end) for mark, height in zip(marks, heights, strict=True)
        ],
        textfont_size=11,
        marker={
            "color": colours,
            "size": 10,
            "symbol": ["triangle-right" if mark.value > end else mark.symbol for mark in marks],
            "line": {"color": colours, "width": 1.5},
        },
        hovertext=[mark.hover for mark in marks],
        customdata=[mark.clicked for mark in marks],
        hoverinfo="text",
        showlegend=False,
        cliponaxis=False,
    )


def _label_position(mark: Mark, height: float, end: float) -> str:
    if mark.value > end:
        return "middle left"
    below_its_row = 0 < height % 1 < 0.5
    return "bottom center" if below_its_row else "top center"


def _axis_range(marks: Sequence[Mark], line: tuple[float, str] | None) -> list[float]:
    framed = [mark for mark in marks if not mark.far] or marks
    ends = [v for mark in framed for v in (mark.low, mark.value, mark.high) if v is not None]
    if line:
        ends.append(line[0])
    margin = max(0.07 * (max(ends) - min(ends)), 0.01)
    lowest = min(mark.value for mark in marks)
    return [min(*ends, lowest) - margin, max(ends) + margin]


def _reference_line(figure: go.Figure, at: float, label: str, column: int) -> None:
    line = {"dash": "dot", "color": tint(GREY, 0.6), "width": 1}
    figure.add_vline(at, row=1, col=column, line=line, layer="below")
    words = {"text": label, "font": {"size": 11, "color": GREY}, "showarrow": False}
    figure.add_annotation(x=at, y=-0.8, xanchor="left", row=1, col=column, **words)
