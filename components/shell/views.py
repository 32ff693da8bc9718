"""Remembers what each page last showed, so that the sidebar's links lead back to it."""

import streamlit as st

from .choices import SETTINGS, Choices

_SHARED = ("dataset", "user", "task", "engine", "run", *SETTINGS)
# These name one question put to one user, and follow the visitor between the pages that show it.
_INSTANCE = ("instance", "picks", "condition", "size", "negatives")
_INSTANCE_PAGES = ("decisions", "compare")


def remember(page: str, chosen: Choices) -> None:
    """Store the URL's parameters that belong to this page alone."""
    views = st.session_state.setdefault("views", {})
    own = {name: value for name, value in st.query_params.items() if name not in _SHARED}
    if page in _INSTANCE_PAGES:
        views[_question_key(chosen)] = {name: own.pop(name) for name in _INSTANCE if name in own}
    views[page, *_data_key(chosen)] = own


def last(page: str, chosen: Choices) -> dict[str, str]:
    """Return the page's own parameters, as they last were for this dataset and run."""
    views: dict[tuple[str, ...], dict[str, str]] = st.session_state.get("views", {})
    instance = views.get(_question_key(chosen), {}) if page in _INSTANCE_PAGES else {}
    return views.get((page, *_data_key(chosen)), {}) | instance


def _data_key(chosen: Choices) -> tuple[str, str]:
    return chosen.dataset.name, chosen.run.id if chosen.run else ""


def _question_key(chosen: Choices) -> tuple[str, ...]:
    return (*_data_key(chosen), chosen.user, chosen.task)
