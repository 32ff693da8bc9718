"""Simulated ratings against true ones: their spread, their confusion, and error against spread."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from ...charts.theme import SEQUENTIAL, TRUTH, colour, escape, style, tint
from ...recommenders.references import REFERENCES
from ...runs.scoring.figures import hover, label, thin_whiskers
from ...runs.scoring.results import Confusion, RatingCounts, Score
from ...runs.scoring.wording import several_engines


def shown_ratings(ratings: RatingCounts) -> list[Confusion]:
    """Choose whose ratings to draw: the methods', or the references' if there are no methods."""
    return [entry for entry in ratings.methods if entry.method not in REFERENCES] or ratings.methods


def distribution_figure(ratings: RatingCounts) -> go.Figure:
    """Plot the true share of each rating as a wide bar, and each method's share inside it."""
    used = _used_bins(ratings)
    shown = shown_ratings(ratings)
    several = several_engines(ratings.methods)
    fullest = max((np.array(entry.counts) for entry in shown), key=np.sum)
    places = np.arange(len(used))
    figure = go.Figure()
    figure.add_bar(
        x=places.tolist(),
        y=(fullest.sum(axis=1) / fullest.sum())[used].tolist(),
        width=0.86,
        name="true ratings",
        marker={"color": tint(TRUTH, 0.16), "line": {"color": TRUTH, "width": 1.5}},
    )
    width = min(0.74 / len(shown), 0.22)
    for number, entry in enumerate(shown):
        counts = np.array(entry.counts)
        figure.add_bar(
            x=(places + width * (number - (len(shown) - 1) / 2)).tolist(),
            y=(counts.sum(axis=0) / counts.sum())[used].tolist(),
            width=0.88 * width,
            name=escape(label(entry, several)),
            marker_color=colour(entry.method),
        )
    figure.update_traces(hovertemplate="%{fullData.name}: %{y:.1%}<extra></extra>")
    names = [escape(ratings.bins[n]) for n in used]
    figure.update_xaxes(title="Rating", tickvals=places.tolist(), ticktext=names, fixedrange=True)
    figure.update_yaxes(title="Share of ratings", tickformat=".0%", fixedrange=True)
    return style(figure, 340).update_layout(barmode="overlay")


def confusion_figure(ratings: RatingCounts, entry: Confusion) -> go.Figure:
    """Plot how one method's ratings are spread, in a row for each true rating."""
    used = _used_bins(ratings)
    counts = np.array(entry.counts)[np.ix_(used, used)]
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts / np.maximum(totals, 1)
    names = [escape(ratings.bins[n]) for n in used]
    rows = [f"{name} ({total:,})" for name, total in zip(names, totals.ravel(), strict=True)]
    heat = go.Heatmap(
        z=shares.tolist(),
        x=names,
        y=rows,
        customdata=counts.tolist(),
        colorscale=SEQUENTIAL,
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
        hovertemplate="True %{y}<br>Simulated %{x}<br>%{customdata:,} ratings<extra></extra>",
    )
    figure = go.Figure(heat)
    # Annotations take the theme's text colour; a heat map's own labels would not.
    figure.update_layout(
        annotations=[
            {"x": x, "y": y, "text": f"{share:.0%}", "showarrow": False}
            for (y, x), share in np.ndenumerate(shares)
            if totals[y, 0]
        ]
    )
    figure.update_xaxes(title="Simulated rating", type="category", fixedrange=True)
    figure.update_yaxes(title="True rating (count)", type="category", showgrid=False)
    return style(figure, 360, legend=False).update_yaxes(fixedrange=True)


def error_figure(results: Sequence[Score]) -> go.Figure:
    """Plot RMSE against JSD. An agent can lower its error by rating everything near the mean."""
    several = several_engines(results)
    figure = go.Figure()
    spread = {(r.engine, r.method): r for r in results if r.metric == "jsd"}
    for row in (row for row in results if row.metric == "rmse" and row.users > 1):
        other = spread[row.engine, row.method]
        ink = colour(row.method)
        figure.add_scatter(
            x=[row.mean],
            y=[other.mean],
            error_x=thin_whiskers([row], ink),
            error_y=thin_whiskers([other], ink),
            mode="markers",
            name=escape(label(row, several)),
            marker={
                "color": ink,
                "size": 11,
                "symbol": "square" if row.method in REFERENCES else "circle",
            },
            hovertext=[f"{hover(row)}<br>jsd {other.mean:.3f}"],
            hoverinfo="text",
            # Random ratings are so far off that they would squeeze the rest into a corner.
            visible="legendonly" if row.method == "chance" else True,
        )
    figure.update_xaxes(title="RMSE: error of each rating", showgrid=True, zeroline=False)
    figure.update_yaxes(title="JSD: mismatch of the spread", rangemode="tozero")
    beside = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
    return style(figure, 360).update_layout(legend=beside, margin_t=16)


def _used_bins(ratings: RatingCounts) -> list[int]:
    """A scale with fewer than five ratings leaves some bins empty."""
    return [number for number, name in enumerate(ratings.bins) if name]
