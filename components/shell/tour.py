"""The guided route for a newcomer: an example user, the merge, the decision, the scores."""

import streamlit as st

from .choices import current, link

_STOPS = (
    ("users", "Meet a real user"),
    ("profile", "Watch their profile form"),
    ("decisions", "See why the agent chooses"),
    ("segments", "Meet everyone"),
    ("evaluate", "Check the scores"),
)


def _stops() -> tuple[tuple[str, str], ...]:
    dataset = current().dataset
    if not dataset.one_person:
        return _STOPS
    return (*_STOPS[:3], _STOPS[4]) if dataset.scale else _STOPS[:3]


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
            for number, (page, label) in enumerate(_stops(), 1):
                link(page, label, icon=f":material/counter_{number}:")


def next_stop(page: str) -> None:
    """A link to the stop after this page."""
    stops = _stops()
    number = [name for name, _ in stops].index(page) + 1
    if number < len(stops) and not st.session_state.get("tour-dismissed"):
        following, label = stops[number]
        link(following, f"Next: {label.lower()}", icon=":material/arrow_forward:")
