"""An audit's charts: flags by check, and the cohort's commonest and most influential traits."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ...charts.intervals import whiskers
from ...charts.theme import BLUE, GREY, ORANGE, VERMILION, escape, style, tint
from ...stats.bootstrap import Bootstrapped
from .checks import CHECKS
from .results import FlagRate, ThemeRow

_SHOWN = 12
_ENOUGH_USERS = 5
_LONGEST_LABEL = 38


def flag_rates(results: Sequence[FlagRate]) -> go.Figure:
    """Chart the share of traits that each check flagged, with its 95% interval over users."""
    figure = go.Figure()
    several = all(row.users > 1 for row in results)  # one user gives no interval
    for name, hue, serious in (("May be wrong", VERMILION, True), ("Weak", ORANGE, False)):
        rows = [row for row in results if CHECKS[row.metric].serious == serious]
        figure.add_bar(
            name=name,
            x=[f"{CHECKS[row.metric].label}<br><b>{row.flagged:,}</b>" for row in rows],
            y=[row.mean for row in rows],
            error_y=whiskers(rows, GREY, thickness=1.2, cap=3) | {"visible": several},
            marker_color=hue,
            hovertext=[f"{CHECKS[row.metric].about}<br>Of traits: {row.text}" for row in rows],
            hoverinfo="text",
        )
    top = max([0.04, *(row.high if several else row.mean for row in results)]) * 1.08
    figure.update_yaxes(title="Of traits", tickformat=".0%", range=[0, top], nticks=5)
    figure.update_xaxes(autotickangles=[0, -90], tickfont_size=11.5)
    return style(figure, 220).update_layout(bargap=0.5, barmode="overlay")


def commonest(themes: Sequence[ThemeRow], users: int) -> go.Figure:
    """Chart the share of the cohort whose profile says each thing."""
    shown = themes[:_SHOWN]
    figure = _bars(shown, [theme.users / users for theme in shown])
    return figure.update_xaxes(title="Share of profiles", tickformat=".0%")


def most_influential(themes: Sequence[ThemeRow]) -> go.Figure:
    """Chart how far negating each trait moves decisions, with a 95% interval over its users."""
    shown = by_influence(themes)[:_SHOWN]
    figure = _bars(shown, [theme.influence for theme in shown])
    intervals = [
        Bootstrapped(
            mean=theme.influence,
            low=max(0, theme.influence - theme.margin),
            high=min(1, theme.influence + theme.margin),
        )
        for theme in shown
    ]
    figure.update_traces(error_x=whiskers(intervals, GREY, thickness=1.2, cap=3))
    return figure.update_xaxes(title="Influence (0 to 1)")


def by_influence(themes: Sequence[ThemeRow]) -> list[ThemeRow]:
    """Sort themes by influence, leaving out those of few users while others remain."""
    kept = [theme for theme in themes if theme.users >= _ENOUGH_USERS]
    if not kept:
        kept = [theme for theme in themes if theme.users > 1]
    return sorted(kept or themes, key=lambda theme: -theme.influence)


def _bars(themes: Sequence[ThemeRow], values: Sequence[float]) -> go.Figure:
    places = list(range(len(themes)))
    hover = [
        f"{escape(t.label, 50)}<br>{t.users:,} users, influence {t.influence:.2f}" for t in themes
    ]
    bars = go.Bar(
        x=values,
        y=places,
        orientation="h",
        marker_color=tint(BLUE, 0.55),
        hovertext=hover,
        hoverinfo="text",
    )
    figure = go.Figure(bars).update_yaxes(
        tickvals=places,
        ticktext=[escape(_shortened(theme.label)) for theme in themes],
        autorange="reversed",
    )
    return style(figure, 70 + 26 * len(themes), legend=False)


def _shortened(label: str) -> str:
    if len(label) <= _LONGEST_LABEL:
        return label
    return label[: _LONGEST_LABEL - 1] + "…"
