"""PsyDyBench's charts: the scorecard, and how personas vary by day, trait and nation."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ...charts.intervals import whiskers
from ...charts.subplots import Subplot, columns
from ...charts.theme import BLUE, GREEN, GREY, ORANGE, SKY, TRUTH, VERMILION, escape, style, tint
from ...domain import Json
from .leaderboard import LeaderboardEntry
from .norms import State, all_states, label
from .results import CultureScores, Equivalence, Scorecard, StateScores
from .tables import score_text

HOW_TO_READ = {
    "scorecard": (
        "Each mark is a gap from people, with its 90% interval. A rater counts as equivalent to "
        "them where the whole interval lies in the shaded band."
    ),
    "split": (
        "Variance as a share of the human total (dashed). People split about evenly between "
        "lasting differences and change from day to day. A rater that never varies has no bar."
    ),
    "effects": (
        "One point for each published correlation, with its 95% interval. The days' indicators "
        "are independent, so no rater can reach the published sizes for daily events."
    ),
    "cultures": "Each nation's mean with its 95% interval. The dashed line is the human mean.",
}

_HUMAN = {"color": TRUTH, "width": 1.5, "dash": "dash"}
_LINES = 30  # personas drawn in the background of `trajectories`
# By an equivalence test's verdict: its legend entry, colour and symbol.
_LOOKS = {
    "equivalent": ("Within the bounds", GREEN, "circle"),
    "clear": ("Within the bounds", GREEN, "circle"),
    "inconclusive": ("Inconclusive", ORANGE, "diamond"),
    "different": ("Outside", VERMILION, "x"),
    "flagged": ("Outside", VERMILION, "x"),
    "descriptive": ("No human bound", BLUE, "square"),
}
_SHORT = {
    "work engagement": "engagement",
    "psychological safety": "safety",
    "work creativity": "creativity",
    "team trust": "trust",
}
_TOP = (0.62, 0.92)
_BOTTOM = (0, 0.42)
_WIDE = (0, 0.36)
# Statistic, title, what its axis measures, column, row.
_SUBPLOTS = (
    ("mean", "Mean", "gap in human SDs", 0, _TOP),
    ("total_sd", "Total spread", "log ratio to people", 1, _TOP),
    ("within_sd", "Daily spread", "log ratio to people", 2, _TOP),
    ("icc", "Share between people", "ICC, less the human one", 3, _TOP),
    ("between_r", "Links", "r less the human one", 0, _BOTTOM),
    ("lag", "Carry-over", "lag-1 slope", 2, _BOTTOM),
    ("lag_excess", "Carry-over", "lag-1 slope, less shuffled days'", 2, _BOTTOM),
    ("ends", "Pile-up", "share at the fuller end", 3, _BOTTOM),
)


def scorecard(card: Scorecard) -> go.Figure:
    """Plot each equivalence test: a gap from people with its 90% interval, over its bounds."""
    figure = go.Figure()
    places = columns(4)
    in_legend: set[str] = set()
    layouts = [layout for layout in _SUBPLOTS if _checks(card, layout[0])]
    for n, (statistic, title, unit, column, row) in enumerate(layouts, 1):
        checks = _checks(card, statistic)
        place = _WIDE if statistic == "between_r" else places[column]
        plot = Subplot(figure, n, f"<b>{title}</b><br>{unit}", place, row)
        labelled = column == 0 or statistic.startswith("lag")
        plot.rows([_short(check.subject) for check in checks], labelled)
        _bounds(plot, checks, one_sided=statistic == "ends")
        _marks(plot, checks, in_legend)
    style(figure, 330 + 40 * len(card.states))
    return figure.update_layout(legend={"y": -0.1, "yanchor": "top"}, margin={"t": 8})


def _checks(card: Scorecard, statistic: str) -> list[Equivalence]:
    """List the tests of one statistic. For `ends`, take the fuller end of each state's scale."""
    if statistic != "ends":
        return [check for check in card.checks if check.statistic == statistic]
    ends = zip(_checks(card, "floor"), _checks(card, "ceiling"), strict=True)
    return [max(pair, key=lambda check: check.estimate or 0) for pair in ends]


def _short(subject: str) -> str:
    subject = subject.lower()
    for full, short in _SHORT.items():
        subject = subject.replace(full, short)
    return escape(subject.capitalize())


def _bounds(plot: Subplot, checks: list[Equivalence], one_sided: bool) -> None:
    """Set the axis's range, and shade the band within which each test passes."""
    sizes = [abs(size or 0) for c in checks for size in (c.estimate, c.low, c.high, c.margin)]
    limit = 1.2 * max(0.15, *sizes)
    plot.axes({"range": [-0.06 * limit if one_sided else -limit, limit]}, {})
    plot.upright(0)
    for row, check in enumerate(checks):
        if margin := check.margin:
            band = (0 if one_sided else -margin, margin)
            plot.shade(band, (row - 0.5, row + 0.5), tint(GREEN, 0.14))


def _marks(plot: Subplot, checks: list[Equivalence], in_legend: set[str]) -> None:
    """Draw the tests' estimates by verdict. `in_legend` collects the legend's entries so far."""
    known = {row: check for row, check in enumerate(checks) if check.estimate is not None}
    for verdict, (name, hue, symbol) in _LOOKS.items():
        own = {row: check for row, check in known.items() if check.verdict == verdict}
        if own:
            plot.add(
                x=[check.estimate for check in own.values()],
                y=list(own),
                error_x=whiskers([check.value for check in own.values()], hue),
                mode="markers",
                marker={"color": hue, "symbol": symbol, "size": 9},
                name=name,
                legendgroup=name,
                showlegend=name not in in_legend,
                hovertext=[
                    f"{_short(check.subject)}<br>{score_text(check.value)}: {verdict}"
                    for check in own.values()
                ],
                hoverinfo="text",
            )
            in_legend.add(name)
    blank = {row: check.verdict for row, check in enumerate(checks) if row not in known}
    if blank:
        words = [word if word == "unavailable" else "never varies" for word in blank.values()]
        plot.add(
            x=[0] * len(blank),
            y=list(blank),
            text=words,
            mode="text",
            textfont={"color": [GREY if word == "unavailable" else VERMILION for word in words]},
            showlegend=False,
            hoverinfo="skip",
        )


def trajectories(
    ratings: Mapping[str, pd.DataFrame], state: State, persona: str, day: int
) -> go.Figure:
    """Plot the first personas' ratings by day under each rater, with one persona highlighted.

    The given `day` is circled. Each point's `customdata` is its persona, for clicks.
    """
    figure = go.Figure()
    margin = 0.05 * state.width
    for n, (name, frame) in enumerate(ratings.items()):
        plot = Subplot(figure, n + 1, f"<b>{escape(name)}</b>", columns(len(ratings))[n])
        frame = frame.drop_duplicates(["persona_id", "day"]).sort_values(["persona_id", "day"])
        hue = TRUTH if n else BLUE
        others = frame[frame["persona_id"].isin(frame["persona_id"].unique()[:_LINES])]
        own = frame[frame["persona_id"] == persona]
        plot.add(**_lines(others, state), line={"color": tint(GREY, 0.35), "width": 1})
        plot.add(**_lines(own, state), line={"color": hue, "width": 3}, marker_size=8)
        today = own[own["day"] == day]
        ring = {"size": 18, "symbol": "circle-open", "color": hue, "line_width": 2}
        plot.add(x=today["day"], y=today[state.name], marker=ring, hoverinfo="skip")
        limits = [state.low - margin, state.high + margin]
        plot.axes(
            {"title": "Day", "showgrid": False, "dtick": max(1, frame["day"].nunique() // 8)},
            {"range": limits, "title": None if n else state.label, "showticklabels": not n},
        )
    figure.update_traces(unselected_marker_opacity=1)
    return style(figure, 320, legend=False).update_layout(margin={"t": 28}, hovermode="closest")


def _lines(frame: pd.DataFrame, state: State) -> Json:
    """Join all personas' lines into one trace, with a gap between them."""
    points: list[tuple[object, object, str]] = []
    for persona, rows in frame.groupby("persona_id", sort=False):
        points += [(d, v, str(persona)) for d, v in zip(rows["day"], rows[state.name], strict=True)]
        points.append((None, None, ""))
    return {
        "x": [point[0] for point in points],
        "y": [point[1] for point in points],
        "customdata": [point[2] for point in points],
        "hovertext": [f"{escape(who)}, day {day}: {value}" for day, value, who in points],
        "hoverinfo": "text",
        "mode": "lines+markers",
        "marker": {"size": 4},
    }


def split(cards: list[Scorecard]) -> go.Figure:
    """Plot each state's variance between and within personas, as shares of the human total."""
    cards = [card for card in cards if card.scores]
    names = [row.state for row in cards[0].states]
    figure = go.Figure()
    places = columns(min(4, len(names)))
    bands = [(0, 1)] if len(names) <= 4 else [(0.58, 1), (0, 0.42)]
    totals = [
        (row.between_share or 0) + (row.within_share or 0) for card in cards for row in card.states
    ]
    for n, name in enumerate(names):
        state = all_states()[name]
        band, column = divmod(n, 4)
        plot = Subplot(figure, n + 1, f"<b>{state.label}</b>", places[column], bands[band])
        plot.rows(["<b>People</b>", *(escape(c.label, 26) for c in cards)], labelled=column == 0)
        rows = [next((r for r in card.states if r.state == name), None) for card in cards]
        _variance_bars(plot, state, rows, in_legend=n == 0)
        plot.upright(1, _HUMAN)
        plot.axes({"range": [0, 1.05 * max(1, *totals)], "tickformat": ".0%", "nticks": 4}, {})
    style(figure, 90 + len(bands) * (40 + 36 * (len(cards) + 1)))
    return figure.update_layout(
        barmode="stack",
        uniformtext={"minsize": 11, "mode": "hide"},
        legend={"y": -0.14 / len(bands), "yanchor": "top", "traceorder": "normal"},
    )


def _variance_bars(
    plot: Subplot, state: State, rows: list[StateScores | None], in_legend: bool
) -> None:
    """Draw a stacked bar for people, then one for each rater. None is a rater without the state."""
    between = [(row.between_share, row.between_sd) if row else (None, None) for row in rows]
    within = [(row.within_share, row.within_sd) if row else (None, None) for row in rows]
    iccs = [score_text(row.icc if row else None) for row in rows]
    for part, name, hue, human_share, raters in (
        ("Between", "Between personas", BLUE, state.icc, between),
        ("Within", "Within a persona, day to day", SKY, 1 - state.icc, within),
    ):
        details = [
            f"{part} SD {score_text(sd) or 'unavailable'}<br>ICC {icc or 'undefined'}"
            for icc, (_, sd) in zip(iccs, raters, strict=True)
        ]
        plot.add(
            go.Bar,
            x=[human_share, *(share for share, _ in raters)],
            y=list(range(len(rows) + 1)),
            orientation="h",
            marker_color=hue,
            name=name,
            showlegend=in_legend,
            texttemplate="%{x:.0%}",
            textposition="inside",
            textangle=0,
            insidetextanchor="middle",
            hovertext=[f"Published norm: ICC {state.icc:.2f}", *details],
            hoverinfo="text",
        )


def effects(card: Scorecard) -> go.Figure:
    """Plot observed against published correlations. Shaded quadrants have the published sign."""
    by_cause = {
        "Traits, between personas": [row for row in card.effects if row.kind == "trait"],
        "Daily events, within personas": [row for row in card.effects if row.kind != "trait"],
    }
    groups = {title: rows for title, rows in by_cause.items() if rows}
    figure = go.Figure()
    for n, (title, rows) in enumerate(groups.items()):
        plot = Subplot(figure, n + 1, f"<b>{title}</b>", columns(len(groups), 0.09)[n])
        limit = 1.1 * max(abs(r or 0) for row in rows for r in (row.target, row.low, row.high))
        for end in (-limit, limit):
            plot.shade((0, end), (0, end), tint(GREEN, 0.08))
        plot.add(
            x=[-limit, limit],
            y=[-limit, limit],
            mode="lines",
            line=_HUMAN,
            name="As strong as in people",
            showlegend=not n,
            hoverinfo="skip",
        )
        same = [row for row in rows if (row.mean or 0) * row.target > 0]
        opposite = [row for row in rows if (row.mean or 0) * row.target <= 0]
        for name, hue, symbol, own in (
            ("Same sign", BLUE, "circle", same),
            ("Opposite sign", VERMILION, "x", opposite),
        ):
            plot.add(
                x=[row.target for row in own],
                y=[row.mean for row in own],
                error_y=whiskers(own, tint(hue, 0.3)),
                mode="markers",
                marker={"color": hue, "size": 7, "symbol": symbol},
                name=name,
                showlegend=n == len(groups) - 1,
                hovertext=[
                    escape(f"{label(row.cause)} and {label(row.state).lower()}")
                    + f"<br>observed {score_text(row)}<br>published {row.target:.2f}"
                    for row in own
                ],
                hoverinfo="text",
            )
        limits = {"range": [-limit, limit]}
        plot.axes(limits | {"title": "Published r"}, limits | {"title": "Observed r"})
    return style(figure, 440).update_layout(legend={"y": 1.08}, margin={"t": 60})


def cultures(scores: CultureScores) -> go.Figure:
    """Plot each nation's mean of the core states, with 95% intervals, against the human mean."""
    means = [row for row in scores.means if all_states()[row.state].core]
    names = list(dict.fromkeys(row.state for row in means))
    figure = go.Figure()
    for n, name in enumerate(names):
        rows = [row for row in means if row.state == name]
        state = all_states()[name]
        plot = Subplot(figure, n + 1, f"<b>{state.label}</b>", columns(len(names))[n])
        plot.rows([escape(row.nation) for row in rows], labelled=not n)
        plot.add(
            x=[row.mean for row in rows],
            y=list(range(len(rows))),
            error_x=whiskers(rows, BLUE),
            mode="markers",
            marker={"color": BLUE, "size": 9},
            hovertext=[f"{score_text(row)}<br>{row.personas} personas" for row in rows],
            hoverinfo="text",
        )
        plot.upright(state.mean, _HUMAN)
    return style(figure, 300, legend=False).update_layout(margin={"t": 28})


def leaderboard(ranking: list[LeaderboardEntry]) -> go.Figure:
    """Plot the ranked raters' variance errors, with 95% intervals."""
    figure = go.Figure()
    plot = Subplot(figure, 1, "", (0, 1))
    plot.rows([escape(entry.label, 48) for entry in ranking])
    for reference, hue, symbol in ((False, BLUE, "circle"), (True, GREY, "diamond")):
        own = {n: e.error for n, e in enumerate(ranking) if e.card.is_reference == reference}
        plot.add(
            x=[error.mean for error in own.values()],
            y=list(own),
            error_x=whiskers(list(own.values()), hue),
            mode="markers",
            marker={"color": hue, "size": 10, "symbol": symbol},
            hovertext=[score_text(error, 3) for error in own.values()],
            hoverinfo="text",
        )
    title = "Variance error, corrected"
    plot.axes({"title": title, "rangemode": "tozero", "nticks": 8, "showgrid": True}, {})
    return style(figure, 80 + 40 * len(ranking), legend=False)


def published(table: pd.DataFrame) -> go.Figure:
    """Plot the authors' variance errors, for the models that they did not exclude."""
    kept = table[table["excluded"] == 0]
    bars = go.Bar(x=kept["model"], y=kept["variance_error"], marker_color=tint(ORANGE, 0.75))
    figure = go.Figure(bars.update(hovertemplate="%{x}: %{y:.4f}<extra></extra>"))
    figure.update_xaxes(tickangle=-50, dtick=1, tickfont_size=11)
    figure.update_yaxes(title="Published error")
    return style(figure, 330, legend=False)
