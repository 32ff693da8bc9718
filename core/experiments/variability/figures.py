"""Charts of simulated ratings beside the same users' real ones."""

import plotly.graph_objects as go

from ...charts.intervals import whiskers
from ...charts.subplots import Subplot, columns
from ...charts.theme import VERMILION, colour, escape, style, tint
from ...domain import Scale, method_name
from ...domain.wording import with_interval
from .results import AgentRatings, AgentRow, VariabilitySummary, VariabilityUnit

HOW_TO_READ = (
    "Each agent rated its user's test items. Lines are 95% intervals over users, and the "
    "dashed line is what those users really did."
)
_PEOPLE = VERMILION  # green is the colour of `recent`

_ROWS = ((0.6, 1), (0, 0.4))  # the vertical extent of each row of subplots
_SUBPLOTS = {
    "between_variance": ("Between users", "variance"),
    "within_variance": ("Within a user", "variance"),
    "icc": ("ICC", "share between users"),
    "scale_used": ("Use of the scale", "share that a user spans"),
    "within_correlation": ("Follows the truth", "within-user r"),
    "lag1_excess": ("Carry-over", "lag-1 across days"),
}


def comparison(summary: VariabilitySummary) -> go.Figure:
    """Chart each measure with its 95% interval. The dashed line is the real users' value."""
    figure = go.Figure()
    names = list(dict.fromkeys(map(summary.name, summary.results)))
    for n, (metric, (title, unit)) in enumerate(_SUBPLOTS.items()):
        if metric == "lag1_excess":
            unit += f", {summary.lag_users:,} users"
        row, column = divmod(n, 3)
        place = columns(3, 0.05)[column], _ROWS[row]
        plot = Subplot(figure, n + 1, f"<b>{title}</b>  {unit}", *place)
        plot.rows([escape(name, 30) for name in names], labelled=column == 0)
        plot.axes({"rangemode": "tozero", "showgrid": True}, {})
        _marks(plot, summary, metric, names)
    return style(figure, 150 + 56 * len(names), legend=False).update_layout(margin={"t": 28})


def _marks(plot: Subplot, summary: VariabilitySummary, metric: str, names: list[str]) -> None:
    """Draw one metric's value for each agent, or the word "unavailable" if none has one."""
    known = [row for row in summary.results if row.metric == metric and row.mean is not None]
    if not known:
        plot.axes({"showgrid": False, "showticklabels": False, "range": [-1, 1]}, {})
        middle = (len(names) - 1) / 2
        plot.add(x=[0], y=[middle], text="unavailable", mode="text", hoverinfo="skip")
    for row in known:
        name = summary.name(row)
        hue = _colour(row)
        marker = {"color": hue, "size": 9}
        if row.is_real:
            marker |= {"size": 11, "symbol": "diamond"}
        plot.add(
            x=[row.mean],
            y=[names.index(name)],
            error_x=whiskers([row], hue),
            mode="markers",
            marker=marker,
            hovertext=f"{escape(name)}: {with_interval(row.mean or 0, row.low, row.high)}",
            hoverinfo="text",
        )
        if row.is_real and row.mean is not None:
            plot.upright(row.mean, {"color": _PEOPLE, "width": 1.5, "dash": "dash"})


def histogram(summary: VariabilitySummary) -> go.Figure:
    """Chart how often each agent, and the real users, gave each rating."""
    figure = go.Figure()
    for row in summary.histograms:
        figure.add_bar(
            x=[escape(name) for name in summary.bins],
            y=row.shares,
            name=escape(summary.name(row)),
            marker={"color": _colour(row), "pattern_shape": "/" if row.is_real else ""},
            hovertemplate="%{y:.1%}",
        )
    figure.update_xaxes(title="Rating", type="category")
    figure.update_yaxes(title="Share of ratings", tickformat=".0%")
    return style(figure, 280)


def one_user(unit: VariabilityUnit, answer: AgentRatings, scale: Scale) -> go.Figure:
    """Chart a user's held-out ratings in time order, each joined to the agent's."""
    figure = go.Figure()
    hue = colour(answer.method)
    items = unit.items
    places = list(range(1, len(items) + 1))
    real = [item.rating for item in items]
    pairs = list(zip(places, real, answer.ratings, strict=True))
    figure.add_scatter(
        x=[x for place, _, _ in pairs for x in (place, place, None)],
        y=[y for _, true, given in pairs for y in (true, given, None)],
        mode="lines",
        line={"color": tint(hue, 0.35), "width": 1.5},
        showlegend=False,
        hoverinfo="skip",
    )
    agent = escape(f"{method_name(answer.method)} on {answer.engine}")
    for name, values, look in (
        ("Real", real, {"color": _PEOPLE, "symbol": "diamond-open", "size": 11, "line_width": 2}),
        (agent, answer.ratings, {"color": hue, "size": 8}),
    ):
        hover = [
            f"{escape(i.title, 50)}<br>{name}: {v}" for i, v in zip(items, values, strict=True)
        ]
        figure.add_scatter(
            x=places,
            y=values,
            name=name,
            mode="markers",
            marker=look,
            hovertext=hover,
            hoverinfo="text",
        )
    margin = 0.08 * (scale.high - scale.low)
    figure.update_xaxes(title="Test items in time order", dtick=max(1, len(items) // 10))
    figure.update_yaxes(title="Rating", range=[scale.low - margin, scale.high + margin])
    return style(figure, 280)


def _colour(row: AgentRow) -> str:
    return _PEOPLE if row.is_real else colour(row.method)
