"""Traits as lists, and where one came from."""

import streamlit as st

from core.domain import Event, Profile, Trait

from .calls import call_button
from .text import count, item_details, plain, rows_html, tag


def trait_list(profile: Profile) -> None:
    if not profile.traits:
        st.info("Nothing in this user's window stands out enough to be called a trait.")
    st.html(
        rows_html(
            (trait.text, tag(count(len(trait.evidence), "item")) if trait.evidence else "")
            for trait in profile.traits
        )
    )


def trait_sources(profile: Profile, trait: Trait, window: dict[str, Event]) -> None:
    """The raw traits that were merged into a trait, and the events that they cite."""
    sources = [
        (number, raw)
        for number, pool in enumerate(profile.raw_pools, 1)
        for raw in pool
        if raw.id in trait.merged_from
    ]
    with st.container(border=True):
        st.markdown(f"**{plain(trait.text)}**")
        left, right = st.columns(2, gap="large")
        with left:
            st.caption("Merged from")
            st.html(rows_html((raw.text, tag(f"pass {number}")) for number, raw in sources))
            with st.container(horizontal=True):
                extractions = [key for _, raw in sources for key in raw.calls]
                call_button(
                    extractions, key="extraction-calls", label="Extraction prompts and replies"
                )
                call_button(trait.calls, key="merge-calls", label="Consolidation prompt and reply")
        with right:
            st.caption("Evidence in the window" if trait.evidence else "It cites no single item.")
            st.html(rows_html(_evidence(window[item]) for item in trait.evidence if item in window))


def _evidence(event: Event) -> tuple[str, str]:
    details = item_details(event.item.showing(("year", "brand", "categories")))
    rating = "" if event.rating is None else tag(f"rated {event.rating:g}", "info")
    return " · ".join(filter(None, (event.item.label, details))), rating
