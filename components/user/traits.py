"""A profile's traits as a list."""

import streamlit as st

from core.domain import Profile
from core.domain.wording import count
from core.profiles.wording import EMPTY_PROFILE

from ..common.text import rows_html, tag


def trait_list(profile: Profile) -> None:
    """List a profile's traits, each with the number of items that support it."""
    if not profile.traits:
        st.info(EMPTY_PROFILE)
    st.html(
        rows_html(
            (
                trait.text,
                tag(f"from {count(len(trait.evidence), 'item')}") if trait.evidence else "",
            )
            for trait in profile.traits
        )
    )
