"""Why did the agent choose that? The path, the experiments behind it, and what-if editing."""

import pandas as pd
import streamlit as st

from components.common.calls import call_button
from components.common.glossary import terms
from components.common.tables import downloads
from components.common.text import header, lead, paragraph, section
from components.shell import address, choices, tour
from components.shell.router import route
from components.user.attribution import attribution_map
from components.user.deciding import (
    agents_for,
    decided,
    instance_for,
    instance_picker,
    methods_for,
    task_is_open,
)
from components.user.lanes import path_lanes
from components.user.outcome import outcome
from components.user.what_if import what_if_panel
from core.domain import Instance, Policy
from core.profiles import Agent


def render() -> None:
    chosen = choices.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="stretch"):
            header("Why did the agent choose that?", chosen.subtitle)
        methods = methods_for(chosen)
        of_run = chosen.run_methods(methods) or ["apg"]
        method = address.read("method", methods, "apg" if "apg" in of_run else of_run[-1])
        st.selectbox("Method", methods, width=140, **address.bound("method", method))
        number = instance_picker(chosen)
    if not task_is_open(chosen, "decisions"):
        return
    instance = instance_for(chosen, number)
    agents = agents_for(chosen, [method], number)
    if not agents:
        return
    [agent] = agents
    made = decided([(chosen.engine, agent.persona)], instance, label="Ask the agent", key="decide")
    decision = made[0] if made else None
    if decision:
        lead(outcome(instance, decision))
        if decision.invalid:
            call_button(decision.calls, key="unusable-calls")
        else:
            path_lanes(instance, agent.persona, agent.policy, decision)
            st.caption(_legend(instance, agent))

    if agent.policy and agent.profile.traits:
        _experiments(agent, agent.policy)
    if decision and not decision.invalid:
        section(
            "What if this user were different?",
            "Switch off, negate, reword or add a trait. The stored profile does not change.",
        )
        what_if_panel(chosen, agent, instance, decision)
    words = st.expander("The exact words that the agent reads", key="persona", on_change="rerun")
    if words.open:
        with words:
            paragraph(agent.persona.text or "Nothing: the profile is empty.")
    tour.next_stop("decisions")


def _experiments(agent: Agent, policy: Policy) -> None:
    section(
        "Which trait drives which step?",
        "Each trait was negated in turn and the agent decided again. A cell is how far that step's "
        "output moved, from 0 to 1; a dot marks a step that moved first. Click a cell.",
    )
    attribution_map(agent.profile, policy)
    texts = {trait.id: trait.text for trait in agent.profile.traits}
    names = {step.id: step.name for step in policy.path}
    rows = [
        (policy.engine, texts[c.trait], names[c.step], c.effect, c.placebo, c.changed, c.direct)
        for c in policy.attributions
    ]
    columns = ["engine", "trait", "step", "effect", "placebo", "changed", "direct"]
    with st.container(horizontal=True):
        terms("counterfactual", "probe", "placebo", "verified", "inconclusive", "policy")
        downloads(pd.DataFrame(rows, columns=columns), "attributions")


def _legend(instance: Instance, agent: Agent) -> str:
    truth = "Green marks what the user really went on to; the agent is never told."
    if instance.question.output == "number":
        truth = "Green is the user's own rating; the agent is never told."
    traits = " Filled traits act at that step; outlined ones carry over from an earlier one."
    return f"{truth}{traits if agent.policy else ''} Point at a candidate to follow it."


if __name__ == "__main__":
    route()
