"""The colours and layout that every figure shares. The palette extends Okabe and Ito's."""

import html
import textwrap

import plotly.graph_objects as go

from ..domain import derive_seed

BLUE = "#1479BD"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
VERMILION = "#D55E00"
VIOLET = "#8C7AE6"
GREY = "#8A8F98"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, VIOLET, GREY)
TRUTH = GREEN  # what real people did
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
    "tuned": "#7A5C99",
    "swapped": "#B3A23A",
    "position-biased": VERMILION,
}
_OTHERS = ("#AA4499", "#44AA99", "#999933", "#CC6677", "#7A68C4", "#B8743F")


def colour(method: str) -> str:
    """Return a method's colour, the same on every page. A custom method's comes from its name."""
    return _METHODS.get(method) or _OTHERS[derive_seed(method) % len(_OTHERS)]


def tint(hex_colour: str, opacity: float) -> str:
    """Make a `#RRGGBB` colour translucent."""
    red, green, blue = (int(hex_colour[n : n + 2], 16) for n in (1, 3, 5))
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object, width: int = 0) -> str:
    """Escape text so that a Plotly label or hover shows it as typed. `width` wraps it."""
    words = str(text)
    fits = len(words) <= width and words.isprintable() and words == words.strip()
    lines = textwrap.wrap(words, width) if width and not fits else [words]  # wrapping is slow
    # Plotly reads $…$ as TeX and %{…} as a template field.
    escaped = (html.escape(line, quote=False) for line in lines)
    return "<br>".join(line.replace("$", "&#36;").replace("%{", "&#37;{") for line in escaped)


def style(figure: go.Figure, height: int = 380, *, legend: bool = True) -> go.Figure:
    """Apply the common layout. Text and grid colours are left to the page's light or dark theme."""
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
