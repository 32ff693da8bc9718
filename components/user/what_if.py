"""Editing a profile's words, with the new decision beside the original."""

from collections.abc import Mapping, Sequence
from uuid import uuid4

import streamlit as st
from pydantic import BaseModel

from core.agents.what_if import what_if
from core.domain import Decision, Instance, Json, Persona, digest
from core.profiles import Agent
from core.reading.negation import negate

from ..common import web
from ..common.calls import call_button
from ..common.errors import explained
from ..common.text import lead, plain
from ..shell.choices import Choices
from .deciding import decided
from .lanes import answer_of, answer_step, change_lanes
from .outcome import difference, outcome
from .readings import reading_of
from .wish_list import wish_list_panel

_LONGEST = 400


class _Edits(BaseModel):
    """The visitor's edits to a profile.

    `changes` maps a trait's id to its new text, or to None if it is switched off. `parked` keeps
    the new text of a trait while it is off. `loaded` identifies the call of `load_edits` that the
    edits began from, if any.
    """

    changes: dict[str, str | None] = {}
    added: list[str] = []
    parked: dict[str, str] = {}
    loaded: str = ""


def load_edits(agent: Agent, changes: Mapping[str, str | None], added: Sequence[str] = ()) -> None:
    """Add these edits to the panel's, as `what_if` takes them, and scroll to the panel.

    Call it before the panel is drawn: earlier in the same rerun, or as a button's `on_click`.
    """
    edits = _edits(agent, _editor_key(agent))
    edits.changes |= changes
    edits.added += [text for text in added if text not in edits.added]
    edits.loaded = uuid4().hex
    st.session_state[f"edits-{agent.profile.id}"] = edits.model_dump()


def _editor_key(agent: Agent) -> str:
    return f"editor-{agent.profile.id}"


def _edits(agent: Agent, editor: str) -> _Edits:
    """Return the current edits. They are copied, as Streamlit forgets a hidden editor's state."""
    key = f"edits-{agent.profile.id}"
    edits = _Edits.model_validate(st.session_state.get(key, {}))
    reported = st.session_state.get(editor, {}).get("edits")
    if reported and reported["loaded"] == edits.loaded:
        edits = _Edits.model_validate(reported)
    st.session_state[key] = edits.model_dump()
    return edits


@st.fragment
def what_if_panel(chosen: Choices, agent: Agent, instance: Instance, original: Decision) -> None:
    """Draw the trait editor, and beside it the original and the new decision.

    The edits belong to the profile, so they last across tasks, instances and pages.
    """
    with explained():
        key = _editor_key(agent)
        edits = _edits(agent, key)
        left, right = st.columns([9, 11], gap="medium")
        with left:
            web.draw("editor", _editor(chosen, agent, edits), key=key, reports=["edits"])
        with right:
            persona = what_if(agent.persona, edits.changes, edits.added)
            edited = bool(edits.changes or edits.added)
            _result(chosen, instance, original, persona if edited else None)
        wish_list_panel(chosen, agent.persona, persona)


def _editor(chosen: Choices, agent: Agent, edits: _Edits) -> Json:
    tested = {c.trait: c.variant for c in agent.policy.counterfactuals} if agent.policy else {}
    traits = [
        {"id": t.id, "text": t.text, "negated": tested.get(t.id) or negate(t.text)}
        for t in agent.persona.traits
    ]
    # Only the embedded engine can show how it understands a trait.
    typed = [] if chosen.engine.prompted else [*edits.added, *filter(None, edits.changes.values())]
    return {
        "readings": [[text, reading_of(text, chosen.context().reader)] for text in typed],
        "version": digest([traits, edits.loaded]),
        "profile": agent.profile.id,
        "traits": traits,
        "edits": edits.model_dump(),
        "longest": _LONGEST,
    }


def _result(
    chosen: Choices, instance: Instance, original: Decision, persona: Persona | None
) -> None:
    with st.container(key="what-if-result"):
        after = original
        if persona is None:
            lead("Edit a trait on the left, and the new answer appears here.")
        elif made := decided(
            [(chosen.engine, persona)], instance, label="Decide again", key="again"
        ):
            [after] = made
            if after.invalid:
                st.warning(plain(outcome(instance, after)))
                call_button(after.calls, key="unusable-what-if")
                return
            lead(difference(instance, original, after) or _unmoved(original, after))
        else:
            return
    change_lanes(
        instance,
        answer_step(instance),
        [answer_of(original), answer_of(after)],
        ["Original", "What if"],
        [original.calls, after.calls],
        key="what-if-lanes",
    )


def _unmoved(original: Decision, after: Decision) -> str:
    outputs = [[(step.items, step.ratings) for step in d.steps] for d in (original, after)]
    if outputs[0] != outputs[1]:
        return "Earlier steps moved, but the answer is the same."
    return "The answer is the same. The edit may concern none of these candidates."
