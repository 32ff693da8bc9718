"""The chart of one user's history: their events in time order."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from ..domain import Event, History, Levels, Scale, feedback_words
from .theme import BLUE, GREY, TRUTH, escape, style, tint

_LOOK = {
    "Earlier": (GREY, "circle"),
    "Window": (BLUE, "circle"),
    "Kept for testing": (TRUTH, "diamond"),
}
_MOST_DRAWN = 1000  # of each part: more would only cover each other
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parts(history: History, window: int) -> dict[str, tuple[Event, ...]]:
    """Split a history into earlier events, the window that a profile reads, and held-out events."""
    return {
        "Earlier": history.train[:-window],
        "Window": history.window(window),
        "Kept for testing": history.held_out,
    }


def timeline(
    history: History, window: int, scale: Scale | None, standouts: Sequence[str] = ()
) -> go.Figure:
    """Plot a user's events, evenly spaced in time order, since many log hundreds in one sitting.

    A dot's height is the rating or, in a dataset without ratings, the item's popularity. Where that
    is unknown too, as in one person's history, it is the number of events on that day. The
    `standouts` are item ids, and are ringed.
    """
    days = Counter(map(_day, () if scale else (*history.train, *history.held_out)))
    popular = all(event.item.popularity is not None for event in history.held_out)

    def height(event: Event) -> float | None:
        if scale:
            return event.rating
        if popular:
            return max(event.item.popularity or 0, 1)
        return days[_day(event)] if event.time else 1

    figure = go.Figure()
    start = 1
    for name, events in parts(history, window).items():
        if not events:
            continue
        hue, symbol = _LOOK[name]
        step = math.ceil(len(events) / _MOST_DRAWN)
        drawn = events[::step]
        thinned = f", 1 in {step} shown" if step > 1 else ""
        figure.add_scatter(
            x=np.arange(start, start + len(events), step),
            y=list(map(height, drawn)),
            name=f"{name} ({len(events):,}{thinned})",
            mode="markers",
            marker={
                "color": hue,
                "symbol": symbol,
                "size": 7 if name == "Earlier" else 9,
                "opacity": 0.85,
            },
            hovertext=[_hover(event, scale) for event in drawn],
            hoverinfo="text",
        )
        if name != "Earlier":
            span = {"x0": start - 0.5, "x1": start + len(events) - 0.5, "y0": 0, "y1": 1}
            figure.add_shape(
                type="rect",
                yref="paper",
                fillcolor=tint(hue, 0.1),
                line_width=0,
                layer="below",
                **span,
            )
        start += len(events)

    if ringed := {n: e for n, e in enumerate(history.train[:-window], 1) if e.item.id in standouts}:
        figure.add_scatter(
            x=list(ringed),
            y=[event.rating for event in ringed.values()],
            name=f"Standouts ({len(ringed)})",
            mode="markers",
            marker={"color": BLUE, "symbol": "circle-open-dot", "size": 13, "line_width": 2},
            hovertext=[_hover(event, scale) for event in ringed.values()],
            hoverinfo="text",
        )

    events = (*history.train, *history.held_out)
    ticks = np.unique(np.linspace(0, len(events) - 1, 7).astype(int))
    figure.update_xaxes(
        title="Events in time order, evenly spaced" if any(e.time for e in events) else "Events",
        tickvals=ticks + 1,
        ticktext=_tick_labels(events, ticks),
        showgrid=False,
        zeroline=False,
    )
    if scale:
        margin = (scale.high - scale.low) * 0.08
        figure.update_yaxes(title="Rating", range=[scale.low - margin, scale.high + margin])
        if isinstance(scale, Levels):
            levels = range(1, len(scale.names) + 1)
            names = [escape(name) for name in scale.names]
            title = escape(scale.unit.capitalize() or "Kind of event")
            figure.update_yaxes(title=title, tickvals=list(levels), ticktext=names)
    elif popular:
        figure.update_yaxes(title="Item's popularity", type="log", dtick="D2")
    else:
        dated = "" not in days
        top = max(days.values()) if dated else 1
        axis = {"range": [0, top + 1], "dtick": math.ceil(top / 5), "visible": dated}
        figure.update_yaxes(title="Events that day", **axis)
    return style(figure, 270)


def _tick_labels(events: Sequence[Event], ticks: np.ndarray) -> list[str]:
    """Each tick's position in the history and, where it differs from the last one's, its day."""
    days = ["", *(_day(events[n]) for n in ticks)]
    return [
        f"{n + 1:,}<br>{day if day != previous else ''}"
        for n, (previous, day) in zip(ticks, pairwise(days), strict=True)
    ]


def _day(event: Event) -> str:
    if event.time is None:
        return ""
    return f"{_EPOCH + timedelta(seconds=event.time):%d %b %Y}".lstrip("0")


def _hover(event: Event, scale: Scale | None) -> str:
    rated = "" if event.rating is None else feedback_words(event.rating, scale)
    categories = ", ".join(event.item.categories)
    feedback = " · ".join(filter(None, (rated, _day(event))))
    details = [escape(line, 60) for line in (categories, feedback) if line]
    return "<br>".join([f"<b>{escape(event.item.label, 50)}</b>", *details])
