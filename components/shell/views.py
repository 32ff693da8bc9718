"""What each page was last showing, so that the sidebar's links lead back to it."""

import streamlit as st

from .choices import SETTINGS, Choices

_SHARED = ("dataset", "user", "task", "engine", "run", *SETTINGS)
# These name one question put to one user, and follow the visitor between the pages that show it.
_INSTANCE = ("instance", "picks", "condition", "size", "negatives")
_INSTANCE_PAGES = ("decisions", "compare")


def remember(page: str, chosen: Choices) -> None:
    """Note the page's own part of the address."""
    views = st.session_state.setdefault("views", {})
    own = {name: value for name, value in st.query_params.items() if name not in _SHARED}
    if page in _INSTANCE_PAGES:
        views[_question(chosen)] = {name: own.pop(name) for name in _INSTANCE if name in own}
    views[page, *_data(chosen)] = own


def last(page: str, chosen: Choices) -> dict[str, str]:
    """The page's own part of the address, as it was last seen with this dataset and run."""
    views: dict[tuple[str, ...], dict[str, str]] = st.session_state.get("views", {})
    instance = views.get(_question(chosen), {}) if page in _INSTANCE_PAGES else {}
    return views.get((page, *_data(chosen)), {}) | instance


def _data(chosen: Choices) -> tuple[str, str]:
    return chosen.dataset.name, chosen.run.id if chosen.run else ""


def _question(chosen: Choices) -> tuple[str, ...]:
    return (*_data(chosen), chosen.user, chosen.task)
