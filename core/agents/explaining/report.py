"""An explained decision as a section of a report: a bar chart, and a table of the candidates."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ...charts.sections import Block, Chart, Section, Table
from ...charts.theme import BLUE, GREY, VERMILION, escape, style
from .verdict import Explained


def contributions_figure(explained: Explained, item: str) -> go.Figure:
    """Plot how much each trait helped or hurt one candidate."""
    assert explained.explanation
    rows = explained.explanation.of_item(item)
    unit = explained.explanation.unit
    labels = [escape(explained.texts[row.trait], 70) for row in rows]
    bars = go.Bar(
        x=[row.value for row in rows],
        orientation="h",
        marker_color=[BLUE if row.value > 0 else VERMILION for row in rows],
        error_x={
            "array": [None if row.high is None else row.high - row.value for row in rows],
            "visible": not explained.explanation.exact,
            "color": GREY,
            "width": 0,
        },
        hovertemplate=f"%{{x:+.2f}} {unit}<extra></extra>",
    )
    figure = go.Figure(bars)
    figure.update_xaxes(title=escape(f"Hurt or helped “{explained.labels[item]}”, in {unit}", 60))
    figure.update_yaxes(tickvals=list(range(len(rows))), ticktext=labels, autorange="reversed")
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    return style(figure, 90 + (8 + 17 * lines) * len(rows), legend=False)


def candidate_table(explained: Explained) -> pd.DataFrame:
    """Tabulate the candidates, best first, with the decision on each and any reason for it."""
    items = explained.ordered
    table = {
        "Candidate": [explained.labels[item] for item in items],
        "Decision": [explained.status(item) for item in items],
    }
    if explained.explanation:
        table["Why"] = [f"{explained.reason(i)} {explained.remedy(i)}".strip() for i in items]
    return pd.DataFrame(table)


def contribution_table(explained: Explained) -> pd.DataFrame:
    """Tabulate every trait's contribution to every candidate, for a download."""
    assert explained.explanation
    made = explained.explanation
    labels = explained.labels
    texts = explained.texts
    rows = [
        (made.engine, labels[c.item], texts[c.trait], c.value, c.low, c.high)
        for item in explained.ordered
        for c in made.of_item(item)
    ]
    return pd.DataFrame(rows, columns=["engine", "candidate", "trait", made.unit, "low", "high"])


def decision_section(explained: Explained, note: str = "") -> Section:
    """Lay out an explained decision. If there is no explanation, `note` says why."""
    blocks: list[Block] = [explained.headline()]
    if explained.explanation and explained.explanation.contributions:
        figure = partial(contributions_figure, explained, explained.focus)
        blocks.append(Chart("contributions", figure))
    blocks.append(Table("candidates", partial(candidate_table, explained)))
    title = f"One decision, explained: {explained.instance.question.task}"
    return Section(title, blocks, explained.method or note)
