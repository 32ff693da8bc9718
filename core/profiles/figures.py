"""A policy drawn as a static heat map, for reports."""

import plotly.graph_objects as go

from ..charts.theme import SEQUENTIAL, escape, style
from ..domain import Attribution, Policy, Profile
from ..domain.glossary import verdict_name


def effect_map(profile: Profile, policy: Policy) -> go.Figure:
    """Draw how far each step's output moves when a trait is negated. Direct effects are bold."""
    cells = {(cell.trait, cell.step): cell for cell in policy.attributions}
    verdicts = {c.trait: verdict_name(c.verdict) for c in policy.counterfactuals}
    rows = [[cells.get((trait.id, step.id)) for step in policy.path] for trait in profile.traits]
    figure = go.Figure(
        go.Heatmap(
            z=[[cell and cell.effect for cell in row] for row in rows],
            text=[[_label(cell) for cell in row] for row in rows],
            texttemplate="%{text}",
            textfont={"color": "#1d2530"},
            colorscale=SEQUENTIAL,
            zmin=0,
            zmax=1.4 * max([0.1, *(cell.effect for cell in cells.values())]),
            showscale=False,
            hoverinfo="skip",
            xgap=3,
            ygap=3,
        )
    )
    labels = [
        f"{escape(trait.text, 70)} <i>({verdicts.get(trait.id, 'not tested')})</i>"
        for trait in profile.traits
    ]
    steps = [escape(step.name, 18) for step in policy.path]
    bare = {"showgrid": False, "zeroline": False}
    figure.update_xaxes(tickvals=list(range(len(steps))), ticktext=steps, side="top", **bare)
    figure.update_yaxes(
        tickvals=list(range(len(labels))), ticktext=labels, autorange="reversed", **bare
    )
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    return style(figure, 60 + (12 + 17 * lines) * len(labels), legend=False)


def _label(cell: Attribution | None) -> str:
    if cell is None or not cell.effect:
        return ""
    return f"<b>{cell.effect:.2f}</b>" if cell.direct else f"{cell.effect:.2f}"
