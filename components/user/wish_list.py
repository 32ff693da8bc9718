"""The unseen items that an agent wants most and least, which follow the edits to its profile."""

from html import escape

import streamlit as st

from core.domain import Item, Persona
from core.engines import ScoringEngine
from core.experiments.explanation.own_candidates import WISH_LIST_POOL, wish_list

from ..common.text import rows_html, tag
from ..shell.choices import Choices

_UNMOVED = (
    "Your edits brought no new item into either list. Traits add up, so a new one can be "
    "outweighed by the rest. Switch those off to see what it does alone."
)


def wish_list_panel(chosen: Choices, original: Persona, edited: Persona) -> None:
    """Draw both lists in an expander. A language model gets none, as it would pay for each item."""
    engine = chosen.context().engine(chosen.engine)
    if not isinstance(engine, ScoringEngine) or chosen.dataset.one_person:
        return
    panel = st.expander("What they would want most, and least", key="wish-list", on_change="rerun")
    if not panel.open:
        return
    with panel:
        before, now = (
            wish_list(engine, chosen.dataset, chosen.user, persona, chosen.settings)
            for persona in (original, edited)
        )
        left, right = st.columns(2)
        left.html(_list("Most", now.most, before.most))
        right.html(_list("Least", now.least, before.least))
        if edited != original and set(now.most + now.least) == set(before.most + before.least):
            st.info(_UNMOVED, icon=":material/info:")
        st.caption(
            f"Among the {min(WISH_LIST_POOL, chosen.dataset.n_items):,} most chosen items, "
            "leaving out those that the user is known to have chosen."
        )


def _list(heading: str, items: list[Item], before: list[Item]) -> str:
    rows = [(item.label, "" if item in before else tag("new", "info")) for item in items]
    body = rows_html(rows) if rows else "<p>The profile speaks of none of these items.</p>"
    return f"<b>{escape(heading)}</b>{body}"
