"""How personas vary: over days, between and within, with their traits, and across nations."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from ...charts.panels import Panel, columns, whiskers
from ...charts.theme import BLUE, GREEN, GREY, ORANGE, SKY, TRUTH, VERMILION, escape, style, tint
from ...domain import Json
from .norms import State, all_states, label
from .tables import rater_name, with_interval

_HUMAN = {"color": TRUTH, "width": 1.5, "dash": "dash"}
_LINES = 30


def trajectories(
    ratings: Mapping[str, pd.DataFrame], state: State, persona: str, day: int
) -> go.Figure:
    """The first personas' days under each rater, with one persona and day picked out.

    Each point's `customdata` is its persona.
    """
    figure, margin = go.Figure(), 0.05 * state.width
    for n, (name, frame) in enumerate(ratings.items()):
        panel = Panel(figure, n + 1, f"<b>{escape(name)}</b>", columns(len(ratings))[n])
        frame = frame.drop_duplicates(["persona_id", "day"]).sort_values(["persona_id", "day"])
        hue = TRUTH if n else BLUE
        others = frame[frame["persona_id"].isin(frame["persona_id"].unique()[:_LINES])]
        own = frame[frame["persona_id"] == persona]
        panel.add(**_lines(others, state), line={"color": tint(GREY, 0.35), "width": 1})
        panel.add(**_lines(own, state), line={"color": hue, "width": 3}, marker_size=8)
        today = own[own["day"] == day]
        ring = {"size": 18, "symbol": "circle-open", "color": hue, "line_width": 2}
        panel.add(x=today["day"], y=today[state.name], marker=ring, hoverinfo="skip")
        limits = [state.low - margin, state.high + margin]
        panel.axes(
            {"title": "Day", "showgrid": False, "dtick": max(1, frame["day"].nunique() // 8)},
            {"range": limits, "title": None if n else state.label, "showticklabels": not n},
        )
    figure.update_traces(unselected_marker_opacity=1)
    return style(figure, 320, legend=False).update_layout(margin={"t": 28}, hovermode="closest")


def _lines(frame: pd.DataFrame, state: State) -> Json:
    """All personas as one trace, with a gap between them."""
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


def split(cards: list[Json]) -> go.Figure:
    """Variance between and within personas, as shares of the human total."""
    cards = [card for card in cards if card["scores"]]
    names = [row["state"] for row in cards[0]["states"]]
    figure, across = go.Figure(), min(4, len(names))
    bands = [(0, 1)] if len(names) <= 4 else [(0.58, 1), (0, 0.42)]
    totals = [
        (row["between_share"] or 0) + (row["within_share"] or 0)
        for card in cards
        for row in card["states"]
    ]
    for n, name in enumerate(names):
        state = all_states()[name]
        panel = Panel(figure, n + 1, f"<b>{state.label}</b>", columns(across)[n % 4], bands[n // 4])
        panel.rows(["<b>People</b>", *(escape(rater_name(c), 26) for c in cards)], n % 4 == 0)
        rows: list[Json] = [
            next((r for r in card["states"] if r["state"] == name), {}) for card in cards
        ]
        for part, hue, human in (("between", BLUE, state.icc), ("within", SKY, 1 - state.icc)):
            details = [
                f"{part.capitalize()} SD {with_interval(row.get(f'{part}_sd')) or 'unavailable'}"
                f"<br>ICC {with_interval(row.get('icc')) or 'undefined'}"
                for row in rows
            ]
            panel.add(
                go.Bar,
                x=[human, *(row.get(f"{part}_share") for row in rows)],
                y=list(range(len(rows) + 1)),
                orientation="h",
                marker_color=hue,
                name="Between personas" if part == "between" else "Within a persona, day to day",
                showlegend=not n,
                texttemplate="%{x:.0%}",
                textposition="inside",
                textangle=0,
                insidetextanchor="middle",
                hovertext=[f"Published norm: ICC {state.icc:.2f}", *details],
                hoverinfo="text",
            )
        panel.upright(1, _HUMAN)
        panel.axes({"range": [0, 1.05 * max(1, *totals)], "tickformat": ".0%", "nticks": 4}, {})
    style(figure, 90 + len(bands) * (40 + 36 * (len(cards) + 1)))
    return figure.update_layout(
        barmode="stack",
        uniformtext={"minsize": 11, "mode": "hide"},
        legend={"y": -0.14 / len(bands), "yanchor": "top", "traceorder": "normal"},
    )


def effects(card: Json) -> go.Figure:
    """Observed against published correlations. The shaded quadrants have the published sign."""
    titles = {"trait": "Traits, between personas", "indicator": "Daily events, within personas"}
    groups = {
        title: rows
        for kind, title in titles.items()
        if (rows := [e for e in card["effects"] if (e["kind"] == "trait") == (kind == "trait")])
    }
    figure = go.Figure()
    for n, (title, rows) in enumerate(groups.items()):
        panel = Panel(figure, n + 1, f"<b>{title}</b>", columns(len(groups), 0.09)[n])
        reach = 1.1 * max(abs(row[key] or 0) for row in rows for key in ("target", "low", "high"))
        for end in (-reach, reach):
            panel.shade((0, end), (0, end), tint(GREEN, 0.08))
        panel.add(
            x=[-reach, reach],
            y=[-reach, reach],
            mode="lines",
            line=_HUMAN,
            name="As strong as in people",
            showlegend=not n,
            hoverinfo="skip",
        )
        for name, hue, symbol in (("Same sign", BLUE, "circle"), ("Opposite sign", VERMILION, "x")):
            own = [r for r in rows if (r["mean"] * r["target"] > 0) == (name == "Same sign")]
            panel.add(
                x=[row["target"] for row in own],
                y=[row["mean"] for row in own],
                error_y=whiskers(own, tint(hue, 0.3)),
                mode="markers",
                marker={"color": hue, "size": 7, "symbol": symbol},
                name=name,
                showlegend=n == len(groups) - 1,
                hovertext=[
                    escape(f"{label(row['cause'])} and {label(row['state']).lower()}")
                    + f"<br>observed {with_interval(row)}<br>published {row['target']:.2f}"
                    for row in own
                ],
                hoverinfo="text",
            )
        limits = {"range": [-reach, reach]}
        panel.axes(limits | {"title": "Published r"}, limits | {"title": "Observed r"})
    return style(figure, 440).update_layout(legend={"y": 1.08}, margin={"t": 60})


def cultures(card: Json) -> go.Figure:
    """Each nation's mean of the core states, with 95% intervals, against the human mean."""
    means = [row for row in card["cultures"]["means"] if all_states()[row["state"]].core]
    names = list(dict.fromkeys(row["state"] for row in means))
    figure = go.Figure()
    for n, name in enumerate(names):
        rows, state = [row for row in means if row["state"] == name], all_states()[name]
        panel = Panel(figure, n + 1, f"<b>{state.label}</b>", columns(len(names))[n])
        panel.rows([escape(row["nation"]) for row in rows], labelled=not n)
        panel.add(
            x=[row["mean"] for row in rows],
            y=list(range(len(rows))),
            error_x=whiskers(rows, BLUE),
            mode="markers",
            marker={"color": BLUE, "size": 9},
            hovertext=[f"{with_interval(row)}<br>{row['personas']} personas" for row in rows],
            hoverinfo="text",
        )
        panel.upright(state.mean, _HUMAN)
    return style(figure, 300, legend=False).update_layout(margin={"t": 28})


def leaderboard(rows: list[Json]) -> go.Figure:
    """Variance errors with 95% intervals. Each row has a `label`, and may be a `reference`."""
    figure = go.Figure()
    panel = Panel(figure, 1, "", (0, 1))
    panel.rows([escape(row["label"], 48) for row in rows])
    for reference, hue, symbol in ((False, BLUE, "circle"), (True, GREY, "diamond")):
        own = [row | {"row": n} for n, row in enumerate(rows) if row["reference"] == reference]
        panel.add(
            x=[row["mean"] for row in own],
            y=[row["row"] for row in own],
            error_x=whiskers(own, hue),
            mode="markers",
            marker={"color": hue, "size": 10, "symbol": symbol},
            hovertext=[with_interval(row, 3) for row in own],
            hoverinfo="text",
        )
    title = "Variance error, corrected estimator (0 is human)"
    panel.axes({"title": title, "rangemode": "tozero", "nticks": 8, "showgrid": True}, {})
    return style(figure, 80 + 40 * len(rows), legend=False)


def published(table: pd.DataFrame) -> go.Figure:
    """The authors' variance errors, for the models that they did not exclude."""
    kept = table[table["excluded"] == 0]
    bars = go.Bar(x=kept["model"], y=kept["variance_error"], marker_color=tint(ORANGE, 0.75))
    figure = go.Figure(bars.update(hovertemplate="%{x}: %{y:.4f}<extra></extra>"))
    figure.update_xaxes(tickangle=-50, dtick=1, tickfont_size=11)
    figure.update_yaxes(title="Published error")
    return style(figure, 330, legend=False)
