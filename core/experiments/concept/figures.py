"""A concept test's figures."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ...charts.intervals import Mark, interval_panels
from ...charts.theme import BLUE, GREEN, GREY, VERMILION, escape, style, tint
from ...domain.wording import count
from .results import EVERYONE, BackTest, ConceptSummary, SegmentShare, Share, TasteEffect

_PANEL = "Share of first choices"


def items_figure(summary: ConceptSummary) -> go.Figure:
    """Plot the share of agents that choose each new item."""
    return _shares(summary, [(row.title, row, BLUE) for row in summary.overall])


def segments_figure(summary: ConceptSummary, overall: SegmentShare) -> go.Figure:
    """Plot the share that chooses one item in each segment. Those that stand out are coloured."""

    def named(row: SegmentShare) -> tuple[str, Share, str]:
        ink = GREY
        if row.differs:
            ink = GREEN if row.share > overall.share else VERMILION
        name, ink = ("Everyone", BLUE) if row.segment == EVERYONE else (row.segment, ink)
        return f"{name} ({row.users:,})", row, ink

    return _shares(summary, [named(row) for row in (overall, *summary.by_segment(overall.item))])


def rivals_figure(summary: ConceptSummary, overall: SegmentShare) -> go.Figure:
    """Plot one new item's share among those of the real items that stood beside it."""
    rows: list[Share] = [overall, *(row for row in summary.rivals if row.beside == overall.item)]
    rows.sort(key=lambda row: -row.share)
    return _shares(summary, [(row.title, row, BLUE if row is overall else GREY) for row in rows])


def traits_figure(effects: Sequence[TasteEffect]) -> go.Figure:
    """Plot how many places each taste moves an item up its shelf."""
    panel = "Places up the shelf"
    marks = [
        Mark(
            panel,
            f"{_short(row.taste)} ({row.users})",
            row.places,
            row.low,
            row.high,
            _effect_colour(row),
            f"{escape(row.taste, 60)}<br>{row.places:+.2f} places for {count(row.users, 'user')}",
        )
        for row in effects
    ]
    return interval_panels(marks, lines={panel: (0.0, "")}, signed=True)


def _effect_colour(effect: TasteEffect) -> str:
    """Green is clearly for the item, and red clearly against it."""
    if effect.low is not None and effect.low > 0:
        return GREEN
    if effect.high is not None and effect.high < 0:
        return VERMILION
    return GREY


def back_test_figure(test: BackTest) -> go.Figure:
    """Plot simulated against real appeal, with a dot for each item in each segment."""
    cells = test.cells
    largest = max(cell.expected for cell in test.cells)
    figure = go.Figure(
        go.Scatter(
            x=[cell.simulated for cell in cells],
            y=[cell.real for cell in cells],
            mode="markers",
            marker={
                "size": [4 + 14 * (cell.expected / largest) ** 0.5 for cell in cells],
                "color": tint(BLUE, 0.45),
                "line_width": 0,
            },
            hovertext=[
                f"{escape(cell.title, 60)}<br>{escape(cell.segment)}<br>Agents chose it "
                f"{cell.share:.0%} of the time<br>{cell.choosers} of {cell.users} really did"
                for cell in cells
            ],
            hoverinfo="text",
        )
    )
    line = {"dash": "dot", "color": tint(GREY, 0.6), "width": 1}
    figure.add_vline(1, line=line).add_hline(1, line=line)
    axis = {"ticksuffix": "×", "zeroline": False, "fixedrange": True}
    figure.update_xaxes(title="Simulated appeal to the segment", **axis)
    figure.update_yaxes(title="Real appeal", **axis)
    return style(figure, 340, legend=False)


def _shares(summary: ConceptSummary, rows: Sequence[tuple[str, Share, str]]) -> go.Figure:
    marks = [
        Mark(
            _PANEL,
            _short(name) + " " * number,  # two items may have one title
            row.share,
            row.low,
            row.high,
            ink,
            f"{escape(name, 60)}<br>{row.share:.0%} ({row.low:.0%} to {row.high:.0%}), "
            f"{count(row.users, 'user')}",
            percent=True,
        )
        for number, (name, row, ink) in enumerate(rows)
    ]
    return interval_panels(marks, lines={_PANEL: (summary.even, "an average rival")})


def _short(name: str) -> str:
    return name if len(name) <= 52 else name[:51].rstrip() + "…"
