"""A guided tour of the main pages, for a first-time visitor."""

import streamlit as st

from .choices import current, link

_STOPS = (
    ("users", "Meet a real user"),
    ("profile", "Watch their profile form"),
    ("decisions", "See why the agent chooses"),
    ("segments", "Meet everyone"),
    ("evaluate", "See whether it works"),
)
_VIEWS = {"evaluate": {"view": "answer"}}


def _stops() -> tuple[tuple[str, str], ...]:
    """Return the stops of the tour that the current dataset supports."""
    dataset = current().dataset
    if not dataset.one_person:
        return _STOPS
    # One person has no segments, and can be evaluated only on their ratings.
    skipped = {"segments"} if dataset.scale else {"segments", "evaluate"}
    return tuple((page, label) for page, label in _STOPS if page not in skipped)


def _view(page: str) -> dict[str, str]:
    """Return the address of the view that the tour shows of a page."""
    return {} if current().dataset.one_person else _VIEWS.get(page, {})


def invitation() -> None:
    """Draw a box with links to the tour's stops, unless the visitor has hidden it."""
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
                link(page, label, icon=f":material/counter_{number}:", **_view(page))


def next_stop(page: str) -> None:
    """Draw a link to the tour's next stop after `page`."""
    stops = _stops()
    number = [name for name, _ in stops].index(page) + 1
    if number < len(stops) and not st.session_state.get("tour-dismissed"):
        following, label = stops[number]
        link(
            following, f"Next: {label.lower()}", icon=":material/arrow_forward:", **_view(following)
        )
