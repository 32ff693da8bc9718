"""Replaces a page about many users when the dataset is one person's history."""

import streamlit as st

from core.domain import Unavailable
from core.runs.job import require_users
from core.runs.kinds import kind_named

from ..common.text import header, lead
from .choices import DEFAULT_DATASET, Choices, link


def has_users_for(chosen: Choices, kind: str) -> bool:
    """Return whether the dataset supports this kind of run. If not, show why, with links."""
    try:
        require_users(kind, chosen.dataset)
    except Unavailable as error:
        header("This takes many users", chosen.dataset.name)
        lead(str(error))
        page = kind_named(kind).page or kind
        params = kind_named(kind).address
        with st.container(horizontal=True):
            link(
                page,
                "See it on MovieLens",
                icon=":material/group:",
                dataset=DEFAULT_DATASET,
                **params,
            )
            link("users", "Back to this person", icon=":material/person:")
        return False
    return True
