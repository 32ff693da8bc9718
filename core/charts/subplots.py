"""Subplots placed by hand, for figures whose panels differ in size or have their own axes."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ..domain import Json
from .theme import GREY, tint

Span = tuple[float, float]
RULE = {"color": tint(GREY, 0.8), "width": 1}


def columns(count: int, gap: float = 0.035) -> list[Span]:
    """Split a figure's width into `count` equal spans, with a `gap` between neighbours."""
    width = (1 - gap * (count - 1)) / count
    return [(n * (width + gap), min(1, n * (width + gap) + width)) for n in range(count)]


class Subplot:
    """One pair of axes in a figure, with a title above it.

    `n` numbers the axes from 1. `x` and `y` are the shares of the figure that they take up.
    """

    def __init__(self, figure: go.Figure, n: int, title: str, x: Span, y: Span = (0, 1)) -> None:
        self.figure = figure
        self._suffix = str(n) if n > 1 else ""
        self._x = f"x{self._suffix}"
        self._y = f"y{self._suffix}"
        self.axes(
            {"domain": x, "anchor": self._y, "zeroline": False, "automargin": True},
            {"domain": y, "anchor": self._x, "zeroline": False, "automargin": True},
        )
        place = {"x": x[0], "y": y[1], "xref": "paper", "yref": "paper"}
        figure.add_annotation(
            text=title, xanchor="left", yanchor="bottom", align="left", showarrow=False, **place
        )

    def axes(self, x: Json, y: Json) -> None:
        """Update the layout of the two axes."""
        self.figure.update_layout({f"xaxis{self._suffix}": x, f"yaxis{self._suffix}": y})

    def rows(self, names: Sequence[str], labelled: bool = True) -> None:
        """Make the y axis a list of rows, one per name, at heights 0, 1, ... from the top."""
        ticks = {"tickvals": list(range(len(names))), "ticktext": list(names)}
        limits = {"range": [len(names) - 0.5, -0.5], "showgrid": False}
        self.axes({"nticks": 5}, ticks | limits | {"showticklabels": labelled})

    def add(self, trace: type = go.Scatter, **fields: Any) -> None:
        """Add a trace on these axes."""
        self.figure.add_trace(trace(xaxis=self._x, yaxis=self._y, **fields))

    def shade(self, x: Span, y: Span, colour: str) -> None:
        """Draw a filled rectangle behind the data."""
        self._shape("rect", x, y, fillcolor=colour, line_width=0)

    def upright(self, at: float, line: Json = RULE) -> None:
        """Draw a vertical line over the subplot's whole height."""
        self._shape("line", (at, at), (0, 1), yref=f"{self._y} domain", line=line)

    def _shape(self, kind: str, x: Span, y: Span, **fields: Any) -> None:
        place = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "xref": self._x, "yref": self._y}
        self.figure.add_shape(type=kind, layer="below", **(place | fields))
