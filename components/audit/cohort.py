"""The cohort at a glance, and finding users by trait."""

import streamlit as st

from core.domain import Json
from core.experiments.audit.figures import by_influence, commonest, most_influential

from ..common.charts import show
from ..common.text import count, lead, plain, section
from .queue import Audit, card, pick


def overview(audit: Audit) -> None:
    themes, users = audit.summary["themes"], len(audit.summary["users"])
    if not themes:
        lead("These profiles have no traits.")
        return
    first, strongest = themes[0], by_influence(themes)[0]
    lead(
        f"The commonest trait is “{first['label']}”, in {first['users']:,} of "
        f"{count(users, 'profile')}. “{strongest['label']}” moves its holders' decisions most."
    )
    left, right = st.columns(2, gap="large")
    with left:
        section("Commonest", "Traits that say the same thing are counted together.")
        show(commonest(themes, users), "commonest")
    with right:
        section("Most influential", "The effect of negating the trait, with its 95% interval.")
        show(most_influential(themes), "influential")
    _find(audit)


def _find(audit: Audit) -> None:
    section(
        "Find users by trait", "Pick a trait, or type words that it contains. Any can be reviewed."
    )
    themes = {theme["label"]: theme for theme in reversed(audit.summary["themes"])}
    left, right = st.columns(2, gap="medium")
    with left:
        query = st.selectbox(
            "Trait",
            list(dict.fromkeys(theme["label"] for theme in audit.summary["themes"])),
            accept_new_options=True,
            label_visibility="collapsed",
            key=f"find-{audit.run.id}",
        )
        found = _matching(audit.summary["traits"], query or "", themes.get(query))
        if not found:
            st.caption(plain(f"No trait in this cohort has all of “{query}”. Try one word."))
            return
        picked = pick(found, f"found-{audit.run.id}-{query}")
    with right:
        card(audit, picked, f"{count(len({t['user'] for t in found}), 'user')} found")


def _matching(traits: list[Json], query: str, theme: Json | None) -> list[Json]:
    if theme:
        members = {tuple(member) for member in theme["members"]}
        found = [trait for trait in traits if (trait["user"], trait["trait"]) in members]
    else:
        words = query.casefold().split()
        found = [trait for trait in traits if all(w in trait["text"].casefold() for w in words)]
    return sorted(found, key=lambda trait: -(trait["influence"] or 0))
