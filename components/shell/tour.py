"""The guided route for a newcomer: an example user, the merge, the decision, the scores."""

import streamlit as st

from .choices import link

_STOPS = (
    ("users", "Meet a real user"),
    ("profile", "Watch their profile form"),
    ("decisions", "See why the agent chooses"),
    ("segments", "Meet everyone"),
    ("evaluate", "Check the scores"),
)


def invitation() -> None:
    """The route, on the first screen, until it is dismissed."""
    if st.session_state.get("tour-dismissed"):
        return
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(
                "**New here?** Traitscope turns a person's history into a simulated user, and "
                "shows why it decides as it does.",
                width="stretch",
            )
            st.button(
                "Hide",
                type="tertiary",
                on_click=st.session_state.update,
                args=({"tour-dismissed": True},),
            )
        with st.container(horizontal=True, gap="medium"):
            for number, (page, label) in enumerate(_STOPS, 1):
                link(page, label, icon=f":material/counter_{number}:")


def next_stop(page: str) -> None:
    """A link to the stop after this page."""
    number = [name for name, _ in _STOPS].index(page) + 1
    if not st.session_state.get("tour-dismissed"):
        following, label = _STOPS[number]
        link(following, f"Next: {label.lower()}", icon=":material/arrow_forward:")
