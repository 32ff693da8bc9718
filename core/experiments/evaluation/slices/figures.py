"""Slices as an interval plot."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ....charts.intervals import Mark, interval_panels
from ....charts.theme import BLUE, GREY, VERMILION, escape
from ....runs.scoring.figures import metric_title
from ....runs.scoring.wording import metric_words, users_text
from .results import Breakdown, Slice


def slices_figure(found: Breakdown, slices: Sequence[Slice]) -> go.Figure:
    """Those of a breakdown's slices, in their order. A click reports a slice's `by` and `name`."""
    words, panel = metric_words(found.metric), metric_title(found.metric, ", ")
    marks = [
        Mark(
            panel,
            one.name,
            one.mean,
            one.low,
            one.high,
            GREY if not one.real else VERMILION if one.worse else BLUE,
            f"{escape(one.by)}: {escape(one.name)}<br>{words.number(one.mean)} "
            f"({words.number(one.low)} to {words.number(one.high)}) on "
            f"{users_text(len(one.users))}<br>{words.number(one.rest)} elsewhere",
            symbol="circle" if one.real else "circle-open",
            percent=words.percent,
            clicked=(one.by, one.name),
        )
        for one in slices
    ]
    everyone = (found.mean, f"everyone: {words.number(found.mean)}")
    return interval_panels(marks, lines={panel: everyone})
