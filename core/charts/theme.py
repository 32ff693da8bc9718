"""Colours and layout that every figure shares. The palette is Okabe and Ito's, extended."""

import html
import textwrap

import plotly.graph_objects as go

from ..domain import derive_seed

BLUE, ORANGE, GREEN, PINK = "#1479BD", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, VIOLET, GREY = "#56B4E9", "#D55E00", "#8C7AE6", "#8A8F98"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, VIOLET, GREY)
TRUTH = GREEN
# Translucent, so that it reads on light and on dark backgrounds.
SEQUENTIAL = [[0, "rgba(20,121,189,0.04)"], [1, "rgba(20,121,189,0.85)"]]

_METHODS = {
    "apg": BLUE,
    "semantic": SKY,
    "unmapped": VIOLET,
    "agent4rec": ORANGE,
    "recagent": PINK,
    "recent": GREEN,
    "none": GREY,
    "audited": "#17A5B0",
    "chance": "#A9AEB6",
    "popularity": "#A6761D",
    "item-knn": "#6B7F99",
    "swapped": "#B3A23A",
    "position-biased": VERMILION,
}
_OTHERS = ("#AA4499", "#44AA99", "#999933", "#CC6677", "#7A68C4", "#B8743F")


def colour(method: str) -> str:
    """A method's colour, the same on every page. A user's own method gets one from its name."""
    return _METHODS.get(method) or _OTHERS[derive_seed(method) % len(_OTHERS)]


def tint(hex_colour: str, opacity: float) -> str:
    red, green, blue = (int(hex_colour[n : n + 2], 16) for n in (1, 3, 5))
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object, width: int = 0) -> str:
    """Text for a Plotly label or hover, shown as typed and, with `width`, wrapped."""
    lines = textwrap.wrap(str(text), width) if width else [str(text)]
    # Plotly reads $…$ as TeX and %{…} as a template field.
    escaped = (html.escape(line, quote=False) for line in lines)
    return "<br>".join(line.replace("$", "&#36;").replace("%{", "&#37;{") for line in escaped)


def style(figure: go.Figure, height: int = 380, *, legend: bool = True) -> go.Figure:
    """The common layout. Text and grid colours are left to the page's light or dark theme."""
    return figure.update_layout(
        height=height,
        margin={"l": 8, "r": 16, "t": 36 if legend else 16, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        showlegend=legend,
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": None},
        xaxis_automargin=True,
        yaxis_automargin=True,
    )
