"""The trait × step heat map of the practice probes, and the experiment behind the chosen cell."""

from html import escape

import pandas as pd
import streamlit as st

from core.domain import (
    Attribution,
    Counterfactual,
    Json,
    Policy,
    Profile,
)
from core.domain.glossary import verdict_name
from core.domain.wording import count
from core.profiles.mapping.design import CALLS
from core.stats.intervals import wilson

from ..common import web
from ..common.calls import call_button
from ..common.errors import explained
from ..common.glossary import terms
from ..common.tables import downloads
from ..common.text import plain, section
from .cell_evidence import cell_evidence

_TONES = {"verified": "good", "inconclusive": "warn", "no effect": ""}


def practice_experiments(profile: Profile, policy: Policy) -> None:
    """Draw the section on the counterfactual experiments that made the policy."""
    questions = count(len(policy.probes), "practice question")
    if policy.probing == "joint":
        how = f"half of the traits were negated at a time, in {CALLS} ways on each of {questions}"
        beyond = " beyond chance"
    else:
        how = f"each trait was negated in turn on {questions}"
        beyond = ""
    section(
        "Practice decisions: which trait drives which step?",
        f"Not the decision above. While the profile was built, {how} made from the user's earlier "
        f"history. A cell is how far that step's output moved{beyond}, from 0 to 1; a dot marks a "
        "step that moved first. Click a cell.",
    )
    attribution_map(profile, policy)
    texts = {trait.id: trait.text for trait in profile.traits}
    names = {step.id: step.name for step in policy.path}
    rows = [
        (
            policy.engine,
            texts[c.trait],
            names[c.step],
            c.effect,
            c.placebo,
            c.changed,
            c.direct,
            c.p,
        )
        for c in policy.attributions
    ]
    columns = ["engine", "trait", "step", "effect", "placebo", "changed", "direct", "p"]
    with st.container(horizontal=True):
        terms("practice question", "by chance", "moves decisions", "unclear")
        downloads(pd.DataFrame(rows, columns=columns), "attributions")


@st.fragment
def attribution_map(profile: Profile, policy: Policy) -> None:
    """Draw the trait × step heat map, and beside it the experiment of the selected cell."""
    with explained():
        cells: dict[tuple[str, ...], Attribution] = {
            (cell.trait, cell.step): cell for cell in policy.attributions
        }
        if not cells:
            st.info("No experiment gave a usable reply, so every trait stays at every step.")
            return
        key = f"heat-{policy.id}"
        if clicked := st.session_state.get(key, {}).get("cell"):
            st.query_params["cell"] = ":".join(clicked)
        picked = tuple(st.query_params.get("cell", "").split(":", 1))
        cell = cells.get(picked) or max(cells.values(), key=lambda c: c.direct * c.effect)
        left, right = st.columns([11, 10], gap="medium")
        with left:
            web.draw("heat", _heat(profile, policy, cell), key=key, reports=["cell"])
        with right:
            _experiment(profile, policy, cell)
        if policy.invalid:
            st.caption(f"{policy.invalid} replies in these experiments were unusable and left out.")


def _heat(profile: Profile, policy: Policy, chosen: Attribution) -> Json:
    """Build the data that `heat.js` draws."""
    texts = {trait.id: trait.text for trait in profile.traits}
    names = {step.id: step.name for step in policy.path}

    def cell_data(cell: Attribution, tested: Counterfactual) -> Json:
        effect = cell.effect
        if policy.probing == "joint":
            # Other traits are negated at the same time, which adds noise to every cell.
            effect = max(cell.effect - cell.placebo, 0)
        return {
            "step": cell.step,
            "effect": effect,
            "direct": cell.direct > 0,
            "hint": f"{names[cell.step]}: {_finding(policy, cell, tested)}",
        }

    def row_data(tested: Counterfactual) -> Json:
        cells = [cell for cell in policy.attributions if cell.trait == tested.trait]
        return {
            "id": tested.trait,
            "text": texts[tested.trait],
            "verdict": verdict_name(tested.verdict),
            "tone": _TONES[tested.verdict],
            "hint": _verdict(tested),
            "cells": [cell_data(cell, tested) for cell in cells],
        }

    return {
        "version": policy.id,
        "steps": list(names.values()),
        "chosen": [chosen.trait, chosen.step],
        "rows": [row_data(tested) for tested in policy.counterfactuals],
    }


def _experiment(profile: Profile, policy: Policy, cell: Attribution) -> None:
    """Show one cell's trait, its perturbed wording, and the step's output under each."""
    [trait] = (trait for trait in profile.traits if trait.id == cell.trait)
    [tested] = (tested for tested in policy.counterfactuals if tested.trait == cell.trait)
    [step] = (step for step in policy.path if step.id == cell.step)
    st.html(
        f'<div class="ts-swap"><p><b>Original</b>{escape(trait.text)}</p>'
        f"<p><b>Negated</b>{escape(tested.variant)}</p></div>"
    )
    st.caption(plain(f"“{step.name}” {_finding(policy, cell, tested)} {_verdict(tested)}"))
    cell_evidence(profile, policy, cell)
    call_button(tested.calls, key="perturb-calls", label="The prompt that negated the trait")


def _finding(policy: Policy, cell: Attribution, tested: Counterfactual) -> str:
    """Describe how a step responded to a trait, as a sentence that lacks only its subject."""
    if cell.p is not None:
        if not cell.changed:
            seen = "did not clearly move with this trait"
        elif cell.direct:
            seen = "moved with this trait, and was the first to"
        else:
            seen = "moved with this trait, after an earlier step"
        sizes = f"Effect {cell.effect:.2f} less {cell.placebo:.2f} by chance"
        return f"{seen}. {sizes} (p = {cell.p:.3f})."
    moved = round(cell.changed * tested.probes)
    first = round(cell.direct * tested.probes)
    if not moved:
        [step] = (step for step in policy.path if step.id == cell.step)
        scale = policy.probes[0].scale if step.output == "number" else None
        least = f" by more than {scale.noticeable:g}" if scale else ""
        return f"did not move{least} on any of {count(tested.probes, 'question')}."
    origin = f"and was the first to move on {first}" if first else "always after an earlier step"
    low, high = wilson(moved, tested.probes)
    return (
        f"moved on {moved} of {count(tested.probes, 'question')} (95% interval {low:.0%} to "
        f"{high:.0%}), {origin}. Effect {cell.effect:.2f}, against {cell.placebo:.2f} by chance."
    )


def _verdict(tested: Counterfactual) -> str:
    if tested.verdict == "no effect":
        return "The trait moved no step, so it is deprioritised."
    if tested.p is not None:
        return (
            f"Over all steps, against chance: {verdict_name(tested.verdict)} (p = {tested.p:.3f})."
        )
    if tested.verdict == "verified":
        return "Any change counts here, so the trait moves decisions."
    return "The trait could not be tested, so it stays at every step."
