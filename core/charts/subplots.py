"""Subplots side by side, and dots with intervals, for the figures about variation."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ..domain import Json
from ..stats.draws import HasInterval
from .theme import GREY, tint

Span = tuple[float, float]
RULE = {"color": tint(GREY, 0.8), "width": 1}


def columns(count: int, gap: float = 0.035) -> list[Span]:
    """Equal shares of the width."""
    width = (1 - gap * (count - 1)) / count
    return [(n * (width + gap), min(1, n * (width + gap) + width)) for n in range(count)]


class Subplot:
    """Axes number `n` (from 1) of a figure, with a title above them."""

    def __init__(self, figure: go.Figure, n: int, title: str, x: Span, y: Span = (0, 1)) -> None:
        self.figure = figure
        self._suffix = str(n) if n > 1 else ""
        self._x, self._y = f"x{self._suffix}", f"y{self._suffix}"
        self.axes(
            {"domain": x, "anchor": self._y, "zeroline": False, "automargin": True},
            {"domain": y, "anchor": self._x, "zeroline": False, "automargin": True},
        )
        place = {"x": x[0], "y": y[1], "xref": "paper", "yref": "paper"}
        figure.add_annotation(
            text=title, xanchor="left", yanchor="bottom", align="left", showarrow=False, **place
        )

    def axes(self, x: Json, y: Json) -> None:
        self.figure.update_layout({f"xaxis{self._suffix}": x, f"yaxis{self._suffix}": y})

    def rows(self, names: Sequence[str], labelled: bool = True) -> None:
        """One row for each name, from the top, at heights 0, 1, ..."""
        ticks = {"tickvals": list(range(len(names))), "ticktext": list(names)}
        limits = {"range": [len(names) - 0.5, -0.5], "showgrid": False}
        self.axes({"nticks": 5}, ticks | limits | {"showticklabels": labelled})

    def add(self, trace: type = go.Scatter, **fields: Any) -> None:
        self.figure.add_trace(trace(xaxis=self._x, yaxis=self._y, **fields))

    def shade(self, x: Span, y: Span, colour: str) -> None:
        self._shape("rect", x, y, fillcolor=colour, line_width=0)

    def upright(self, at: float, line: Json = RULE) -> None:
        self._shape("line", (at, at), (0, 1), yref=f"{self._y} domain", line=line)

    def _shape(self, kind: str, x: Span, y: Span, **fields: Any) -> None:
        place = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "xref": self._x, "yref": self._y}
        self.figure.add_shape(type=kind, layer="below", **(place | fields))


def whiskers(rows: Sequence[HasInterval], colour: str) -> Json:
    """Error bars from the rows' `low` and `high`."""

    def reach(start: float | None, end: float | None) -> float:
        return 0 if start is None or end is None else max(0, end - start)

    above = [reach(row.mean, row.high) for row in rows]
    below = [reach(row.low, row.mean) for row in rows]
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 2, "width": 0}
