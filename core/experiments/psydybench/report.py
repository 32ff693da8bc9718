"""A dynamics or variability summary as the parts of a report."""

from typing import TypeAlias

import pandas as pd
import plotly.graph_objects as go

from ...domain import Json
from ..variability import figures as variability
from . import figures as dynamics
from . import tables as readouts
from .scorecard_figure import scorecard
from .verdict import cultures_verdict, effects_verdict, search_verdict, verdict

Block: TypeAlias = go.Figure | pd.DataFrame | str
# A title, how to read the blocks, the blocks, and whether the part starts folded.
Part = tuple[str, str, list[Block], bool]

HOW_TO_READ = {
    "scorecard": (
        "Each mark is a gap from people, with its 90% interval. A rater counts as equivalent to "
        "them where the whole interval lies in the shaded band."
    ),
    "split": (
        "Variance as a share of the human total (dashed). People split about evenly between "
        "lasting differences and change from day to day."
    ),
    "effects": (
        "One point for each published correlation, with its 95% interval. The days' indicators "
        "are independent, so no rater can reach the published sizes for daily events."
    ),
    "cultures": "Each nation's mean with its 95% interval. The dashed line is the human mean.",
    "variability": (
        "Each agent rated its user's held-out items. Lines are 95% intervals over users, and the "
        "dashed line is what those users really did."
    ),
}


def report_parts(kind: str, summary: Json) -> list[Part]:
    """For a run of kind `dynamics` or `variability`. The headline is `summary["verdict"]`."""
    return _variability(summary) if kind == "variability" else _dynamics(summary)


def _dynamics(summary: Json) -> list[Part]:
    cards, parts = summary["raters"], []
    if cards:
        about = f"{summary['scoring'].capitalize()} scoring, with 95% intervals."
        notes = readouts.caveats(summary, cards[0])
        blocks: list[Block] = [readouts.raters_table(cards), *notes]
        parts.append(("Raters and references", about, blocks, False))
        parts.append(("Between and within", HOW_TO_READ["split"], [dynamics.split(cards)], False))
    for card in cards:
        if card["engine"] != "reference" and card["scores"]:
            parts += _rater(card)
    if searches := summary.get("search"):
        blocks = [*map(search_verdict, searches), readouts.search_table(summary)]
        parts.append(("Prompt search", "Higher is better.", blocks, False))
    return parts


def _rater(card: Json) -> list[Part]:
    name = card["name"]
    blocks: list[Block] = [verdict(card), scorecard(card), readouts.states_table(card)]
    parts = [(f"Scorecard: {name}", HOW_TO_READ["scorecard"], blocks, False)]
    if card["effects"]:
        tables = readouts.known_groups_table(card), readouts.extra_states_table(card)
        blocks = [effects_verdict(card), dynamics.effects(card), *(t for t in tables if len(t))]
        parts.append((f"Effects: {name}", HOW_TO_READ["effects"], blocks, False))
    if card["cultures"]:
        blocks = [cultures_verdict(card), dynamics.cultures(card), readouts.cultures_table(card)]
        parts.append((f"Cultures: {name}", HOW_TO_READ["cultures"], blocks, False))
    blocks = [readouts.scores_table(card), readouts.checks_table(card)]
    return [*parts, (f"Every score: {name}", "", blocks, True)]


def _variability(summary: Json) -> list[Part]:
    compared: list[Block] = [variability.comparison(summary), readouts.lag_note(summary)]
    return [
        ("Agents against their users", HOW_TO_READ["variability"], compared, False),
        ("Use of the scale", "", [variability.histogram(summary)], False),
        ("Every measure", "With 95% intervals.", [readouts.variability_table(summary)], False),
    ]
