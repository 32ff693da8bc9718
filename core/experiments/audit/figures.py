"""What an audit found: flags by check, and the cohort's commonest and most influential traits."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ...charts.theme import BLUE, GREY, ORANGE, VERMILION, escape, style, tint
from ...domain import Json
from .checks import CHECKS
from .results import FlagRate, ThemeRow

_SHOWN = 12
_HELD_BY = 5


def flag_rates(results: Sequence[FlagRate]) -> go.Figure:
    """The share of traits that each check flagged, with its 95% interval over users."""
    figure, several = go.Figure(), all(row.users > 1 for row in results)
    for name, hue, serious in (("May be wrong", VERMILION, True), ("Weak", ORANGE, False)):
        rows = [row for row in results if CHECKS[row.metric].serious == serious]
        figure.add_bar(
            name=name,
            x=[f"{CHECKS[row.metric].label}<br><b>{row.flagged:,}</b>" for row in rows],
            y=[row.mean for row in rows],
            error_y=_whiskers(
                [row.mean - row.low for row in rows],
                [row.high - row.mean for row in rows],
            )
            | {"visible": several},
            marker_color=hue,
            hovertext=[f"{CHECKS[row.metric].about}<br>Of traits: {row.text}" for row in rows],
            hoverinfo="text",
        )
    top = max([0.04, *(row.high if several else row.mean for row in results)]) * 1.08
    figure.update_yaxes(title="Of traits", tickformat=".0%", range=[0, top], nticks=5)
    figure.update_xaxes(tickangle=0, tickfont_size=11.5)
    return style(figure, 190).update_layout(bargap=0.5, barmode="overlay")


def commonest(themes: Sequence[ThemeRow], users: int) -> go.Figure:
    """The share of the cohort whose profile says each thing."""
    shown = themes[:_SHOWN]
    figure = _bars(shown, [theme.users / users for theme in shown], BLUE)
    return figure.update_xaxes(title="Share of profiles", tickformat=".0%")


def most_influential(themes: Sequence[ThemeRow]) -> go.Figure:
    """How far negating the trait moves a decision, with a 95% interval over its holders."""
    shown = by_influence(themes)[:_SHOWN]
    figure = _bars(shown, [theme.influence for theme in shown], BLUE)
    below = [min(theme.margin, theme.influence) for theme in shown]
    above = [min(theme.margin, 1 - theme.influence) for theme in shown]
    figure.update_traces(error_x=_whiskers(below, above))
    return figure.update_xaxes(title="Influence: how far decisions move (0 to 1)")


def by_influence(themes: Sequence[ThemeRow]) -> list[ThemeRow]:
    """Among the traits that several users hold, if there are any."""
    held = ([theme for theme in themes if theme.users >= least] for least in (_HELD_BY, 2))
    return sorted(next(filter(None, held), themes), key=lambda theme: -theme.influence)


def _bars(themes: Sequence[ThemeRow], values: Sequence[float], hue: str) -> go.Figure:
    places = list(range(len(themes)))
    hover = [
        f"{escape(t.label, 50)}<br>{t.users:,} users, influence {t.influence:.2f}" for t in themes
    ]
    bars = go.Bar(
        x=values,
        y=places,
        orientation="h",
        marker_color=tint(hue, 0.55),
        hovertext=hover,
        hoverinfo="text",
    )
    labels = [t.label if len(t.label) <= 38 else t.label[:37] + "…" for t in themes]
    figure = go.Figure(bars).update_yaxes(
        tickvals=places, ticktext=[escape(label) for label in labels], autorange="reversed"
    )
    return style(figure, 70 + 26 * len(themes), legend=False)


def _whiskers(below: Sequence[float], above: Sequence[float]) -> Json:
    return {"array": above, "arrayminus": below, "color": GREY, "thickness": 1.2, "width": 3}
