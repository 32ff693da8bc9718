"""An audited cohort's commonest and most influential traits, and finding users by trait."""

import streamlit as st

from core.domain.wording import count
from core.experiments.audit.figures import by_influence, commonest, most_influential
from core.experiments.audit.queue import ReviewQueue

from ..audit.queue import card, pick
from ..common.charts import show
from ..common.text import lead, plain, section


def overview(audit: ReviewQueue) -> None:
    """Draw the two charts of traits, and the search for users below them."""
    themes = audit.summary.themes
    users = len(audit.summary.users)
    if not themes:
        lead("These profiles have no traits.")
        return
    first = themes[0]
    strongest = by_influence(themes)[0]
    lead(
        f"The commonest trait is “{first.label}”, in {first.users:,} of "
        f"{count(users, 'profile')}. “{strongest.label}” moves its holders' decisions most."
    )
    left, right = st.columns(2, gap="large")
    with left:
        section("Commonest", "Traits that say the same thing are counted together.")
        show(commonest(themes, users), "commonest")
    with right:
        section("Most influential", "The effect of negating the trait, with its 95% interval.")
        show(most_influential(themes), "influential")
    _find(audit)


def _find(audit: ReviewQueue) -> None:
    section(
        "Find users by trait", "Pick a trait, or type words that it contains. Any can be reviewed."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        query = st.selectbox(
            "Trait",
            list(dict.fromkeys(theme.label for theme in audit.summary.themes)),
            accept_new_options=True,
            label_visibility="collapsed",
            key=f"find-{audit.run.id}",
        )
        found = audit.summary.search(query or "")
        if not found:
            st.caption(plain(f"No trait in this cohort has all of “{query}”. Try one word."))
            return
        picked = pick(found, f"found-{audit.run.id}-{query}")
    with right:
        card(audit, picked, f"{count(len({t.user for t in found}), 'user')} found")
