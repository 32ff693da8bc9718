"""Why did the agent choose that? One decision, what each trait did to it, and what-if editing."""

from functools import partial

import streamlit as st

from components.common.calls import call_button
from components.common.text import header, lead, paragraph, plain, section
from components.shell import address, choices, tour
from components.shell.choices import Choices
from components.shell.router import route
from components.user.attribution import practice_experiments
from components.user.deciding import instance_picker, methods_for, task_is_open
from components.user.explanation import explanation_panel
from components.user.lanes import path_lanes
from components.user.outcome import outcome
from components.user.own_candidates import own_candidates
from components.user.shown import (
    ShownDecision,
    again_switch,
    method_options,
    own_decision,
    shown_decision,
)
from components.user.what_if import load_edits, what_if_panel
from core.domain import Decision, Instance, Persona, method_name
from core.experiments.explanation.stored_user import UNEXPLAINED
from core.profiles import Agent
from core.profiles.wording import whose
from core.recommenders.references import REFERENCES

_QUESTION = "Why did the agent choose that?"


def render() -> None:
    """Draw the Decisions page."""
    chosen = choices.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="stretch"):
            header(_QUESTION)
        pickers = st.container(horizontal=True, width="content", vertical_alignment="bottom")
    about = st.empty()
    own = own_candidates(chosen.dataset)
    with pickers:
        method = _method_picker(chosen, own=bool(own))
        draw = None if own else instance_picker(chosen)
    shown = None
    if draw:
        shown = shown_decision(chosen, method, draw) if task_is_open(chosen, "decisions") else None
    elif len(own) > 1 or chosen.dataset.scale:
        shown = own_decision(chosen, method, own)
    else:
        lead("Add another item, and the agent will say which it prefers.")
    source = f" · {shown.source}" if shown and shown.source else ""
    about.caption(plain(_who(chosen, method) + source))
    if not shown:
        return
    agent = shown.agent
    decision = shown.decision
    if shown.changed:
        again_switch()
    if decision and decision.invalid:
        lead(outcome(shown.instance, decision))
        call_button(decision.calls, key="unusable-calls")
    elif decision:
        _decision(chosen, method, shown, decision)
    if agent and agent.policy and agent.profile.traits:
        practice_experiments(agent.profile, agent.policy)
    if agent:
        words = st.expander(
            "The exact words that the agent reads", key="persona", on_change="rerun"
        )
        if words.open:
            with words:
                paragraph(agent.persona.text or "Nothing: the profile is empty.")
    tour.next_stop("decisions")


def _method_picker(chosen: Choices, *, own: bool) -> str:
    """Offer the methods. The references play only in tests, and not on one's `own` candidates."""
    methods = methods_for(chosen) if own else method_options(chosen)
    of_run = chosen.run_methods(methods) or ["apg"]
    usual = "apg" if "apg" in of_run else of_run[-1]
    method = address.read("method", methods, usual, elsewhere=list(REFERENCES) if own else ())
    st.selectbox(
        "Method", methods, format_func=method_name, width=190, **address.bound("method", method)
    )
    return method


def _who(chosen: Choices, method: str) -> str:
    if method in UNEXPLAINED:
        return f"{whose(chosen.dataset, chosen.user)} · a reference"
    return chosen.subtitle


def _decision(chosen: Choices, method: str, shown: ShownDecision, decision: Decision) -> None:
    agent = shown.agent
    instance = shown.instance
    explanation_panel(
        chosen.engine,
        agent.persona if agent else Persona(),
        instance,
        decision,
        who=f"The reference “{method_name(method)}”" if method in REFERENCES else "The agent",
        item=st.query_params.get("item"),
        obstacle=shown.obstacle,
        on_try=partial(load_edits, agent) if agent else None,
    )
    if not agent:
        return
    if decision.steps:
        section("Step by step", _legend(agent, instance))
        path_lanes(instance, agent.persona, agent.policy, decision)
    else:
        call_button(decision.calls, key="decision-calls")
    if not shown.obstacle:
        section(
            "What if this user were different?",
            "Switch off, negate, reword or add a trait. The stored profile does not change.",
        )
        what_if_panel(chosen, agent, instance, decision)


def _legend(agent: Agent, instance: Instance) -> str:
    sentences = ["The same decision along the agent's path."]
    if instance.positives:
        sentences.append("Green is what the user really did, which the agent is never told.")
    if agent.policy:
        sentences.append(
            "Filled traits act at that step; outlined ones carry over from an earlier one."
        )
    sentences.append("Point at a candidate to follow it.")
    return " ".join(sentences)


if __name__ == "__main__":
    route()
