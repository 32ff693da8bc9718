"""The equivalence battery as a picture: each interval against its bounds."""

import plotly.graph_objects as go

from ...charts.panels import Panel, columns, whiskers
from ...charts.theme import BLUE, GREEN, GREY, ORANGE, VERMILION, escape, style, tint
from ...domain import Json
from .tables import with_interval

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
_TOP, _BOTTOM = (0.62, 0.92), (0, 0.42)
_WIDE = (0, 0.36)
# Statistic, title, what its axis measures, column, row.
_PANELS = (
    ("mean", "L1 Mean", "gap in human SDs", 0, _TOP),
    ("total_sd", "L1 Total spread", "log ratio to people", 1, _TOP),
    ("within_sd", "L2 Daily spread", "log ratio to people", 2, _TOP),
    ("icc", "L2 ICC", "less the human one", 3, _TOP),
    ("between_r", "L3 Links", "r less the human one", 0, _BOTTOM),
    ("lag", "L4 Carry-over", "lag-1 slope", 2, _BOTTOM),
    ("lag_excess", "L4 Carry-over", "lag-1 slope, less shuffled days'", 2, _BOTTOM),
    ("ends", "L7 Pile-up", "share at the fuller end", 3, _BOTTOM),
)


def scorecard(card: Json) -> go.Figure:
    """Estimates with 90% intervals. The shaded bands are the equivalence bounds."""
    figure, places = go.Figure(), columns(4)
    listed: set[str] = set()
    found = [(panel, checks) for panel in _PANELS if (checks := _checks(card, panel[0]))]
    for n, ((statistic, title, unit, column, row), checks) in enumerate(found, 1):
        place = _WIDE if statistic == "between_r" else places[column]
        panel = Panel(figure, n, f"<b>{title}</b><br>{unit}", place, row)
        labelled = column == 0 or statistic.startswith("lag")
        panel.rows([_short(check["subject"]) for check in checks], labelled)
        _bounds(panel, checks, one_sided=statistic == "ends")
        _marks(panel, checks, listed)
    style(figure, 330 + 40 * len(card["states"]))
    return figure.update_layout(legend={"y": -0.08, "yanchor": "top"}, margin={"t": 8})


def _checks(card: Json, statistic: str) -> list[Json]:
    if statistic != "ends":
        return [check for check in card["checks"] if check["statistic"] == statistic]
    ends = zip(_checks(card, "floor"), _checks(card, "ceiling"), strict=True)
    return [max(pair, key=lambda check: check["estimate"] or 0) for pair in ends]


def _short(subject: str) -> str:
    subject = subject.lower()
    for full, short in _SHORT.items():
        subject = subject.replace(full, short)
    return escape(subject.capitalize())


def _bounds(panel: Panel, checks: list[Json], one_sided: bool) -> None:
    sizes = [abs(c[name] or 0) for c in checks for name in ("estimate", "low", "high", "margin")]
    reach = 1.2 * max(0.15, *sizes)
    panel.axes({"range": [-0.06 * reach if one_sided else -reach, reach]}, {})
    panel.upright(0)
    for row, check in enumerate(checks):
        if margin := check["margin"]:
            band = (0 if one_sided else -margin, margin)
            panel.shade(band, (row - 0.5, row + 0.5), tint(GREEN, 0.14))


def _marks(panel: Panel, checks: list[Json], listed: set[str]) -> None:
    placed = [check | {"row": row} for row, check in enumerate(checks)]
    for verdict, (name, hue, symbol) in _LOOKS.items():
        own = [c for c in placed if c["verdict"] == verdict and c["estimate"] is not None]
        if own:
            panel.add(
                x=[c["estimate"] for c in own],
                y=[c["row"] for c in own],
                error_x=whiskers(own, hue, "estimate"),
                mode="markers",
                marker={"color": hue, "symbol": symbol, "size": 9},
                name=name,
                legendgroup=name,
                showlegend=name not in listed,
                hovertext=[_hover(check) for check in own],
                hoverinfo="text",
            )
            listed.add(name)
    if blank := [c for c in placed if c["estimate"] is None]:
        words = ["unavailable" if c["verdict"] == "unavailable" else "never varies" for c in blank]
        panel.add(
            x=[0] * len(blank),
            y=[c["row"] for c in blank],
            text=words,
            mode="text",
            textfont={"color": [GREY if word == "unavailable" else VERMILION for word in words]},
            showlegend=False,
            hoverinfo="skip",
        )


def _hover(check: Json) -> str:
    value = with_interval(check | {"mean": check["estimate"]})
    return f"{_short(check['subject'])}<br>{value}: {check['verdict']}"
