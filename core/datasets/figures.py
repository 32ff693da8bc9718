"""A dataset's shape: how long histories are, how long the tail is, and how users rate."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..charts.theme import BLUE, GREEN, GREY, ORANGE, escape, style, tint
from .card import Card


def shape(card: Card) -> go.Figure:
    """Plot a dataset's shape. For one person, what they chose replaces the users and the tail."""
    titles = ["History lengths", "The long tail"] if card.own is None else list(card.own)
    titles += [] if card.ratings.empty else ["Feedback" if card.levels else "Ratings"]
    figure = make_subplots(cols=len(titles), horizontal_spacing=0.09)
    if card.own is None:
        _lengths(figure, card)
        _tail(figure, card)
    for column, counts in enumerate((card.own or {}).values(), 1):
        figure.add_bar(
            x=[escape(name) for name in counts.index],
            y=counts.tolist(),
            marker_color=(BLUE, GREEN)[column - 1],
            hovertemplate="%{x}: %{y:,}<extra></extra>",
            row=1,
            col=column,
        )
        figure.update_xaxes(type="category", col=column)
        figure.update_yaxes(title="Choices", col=column)
    if not card.ratings.empty:
        last = len(titles)
        figure.add_bar(
            x=card.ratings["rating"],
            y=card.ratings["events"],
            marker_color=ORANGE,
            hovertemplate="%{y:,} training events are rated %{x}<extra></extra>",
            row=1,
            col=last,
        )
        whole = card.ratings["rating"][card.ratings["rating"] % 1 == 0]
        ticks = whole if 1 < len(whole) < 12 else None
        figure.update_xaxes(title="Rating", tickvals=ticks, col=last)
        if card.levels:
            title = card.levels.unit or "kind of event"
            names = list(map(escape, card.levels.names))
            figure.update_xaxes(title=escape(title.capitalize()), ticktext=names, col=last)
            figure.update_traces(hovertemplate="%{y:,} training events<extra></extra>", col=last)
        figure.update_yaxes(title="Training events", col=last)
    for column, title in enumerate(titles, 1):
        figure.add_annotation(
            text=f"<b>{title}</b>",
            xref="x domain",
            yref="y domain",
            x=0,
            y=1.03,
            xanchor="left",
            yanchor="bottom",
            font_size=14,
            showarrow=False,
            row=1,
            col=column,
        )
    figure.update_xaxes(automargin=True, fixedrange=True, title_standoff=6)
    figure.update_yaxes(automargin=True, fixedrange=True, title_standoff=6)
    return style(figure, 300, legend=False).update_layout(margin_t=34, bargap=0.12)


def _lengths(figure: go.Figure, card: Card) -> None:
    figure.add_bar(
        x=card.lengths["tick"],
        customdata=card.lengths["label"],
        y=card.lengths["users"],
        marker_color=BLUE,
        hovertemplate="%{y:,} users have %{customdata} events<extra></extra>",
    )
    figure.update_xaxes(title="Events per user", type="category", col=1)
    figure.update_yaxes(title="Users", col=1)


def _tail(figure: go.Figure, card: Card) -> None:
    place = {"row": 1, "col": 2}
    even = {"color": GREY, "dash": "dot", "width": 1}
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=even, hoverinfo="skip", **place)
    figure.add_scatter(
        x=card.tail["items"],
        y=card.tail["events"],
        mode="lines",
        line_color=GREEN,
        fill="tonexty",
        fillcolor=tint(GREEN, 0.14),
        hovertemplate="The top %{x:.1%} of items have %{y:.0%} of training events<extra></extra>",
        **place,
    )
    figure.add_scatter(
        x=[0.2],
        y=[card.head_share],
        mode="markers+text",
        marker={"color": GREEN, "size": 9},
        text=[f" {card.head_share:.0%}"],
        textposition="bottom right",
        hoverinfo="skip",
        **place,
    )
    figure.update_xaxes(title="Items, most popular first", tickformat=".0%", range=[0, 1], col=2)
    figure.update_yaxes(title="Share of events", tickformat=".0%", range=[0, 1.02], col=2)
