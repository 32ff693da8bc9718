"""The reviews made so far: undoing them, and scoring them against the originals."""

from collections import Counter

import streamlit as st

from core.domain import method_name
from core.domain.wording import count
from core.experiments.audit.queue import ReviewQueue
from core.experiments.audit.tables import review_table

from ..common.launch import launch
from ..common.tables import table
from ..common.text import lead, plain, section
from ..common.transfer import download
from ..shell.choices import go, link
from .queue import noting_problems


def last_review(audit: ReviewQueue) -> None:
    """Say what the latest click did, and offer Undo for as long as that review is the latest."""
    if problem := st.session_state.pop("audit-problem", ""):
        st.error(plain(problem), icon=":material/error:")
    made = st.session_state.get("audit-outcome")
    if made and audit.in_force and audit.in_force[-1].after == made.id:
        if st.session_state.get("audit-announced") is not made:
            st.session_state["audit-announced"] = made
            st.toast(plain(made.note))
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(plain(f"User {made.user} has a new version. {made.note}"))
            st.button("Undo", icon=":material/undo:", on_click=_undo, args=(audit, made.user))


def history(audit: ReviewQueue) -> None:
    """Draw the table of reviews, with buttons to undo one and to evaluate their effect."""
    in_force = audit.in_force
    users = list(dict.fromkeys(review.user for review in reversed(in_force)))
    actions = Counter(review.action for review in in_force)
    if in_force:
        lead(
            f"{count(len(in_force), 'trait')} reviewed in {count(len(users), 'profile')}: "
            f"{actions['accept']} accepted, {actions['reject']} rejected and {actions['rewrite']} "
            f"rewritten. {len(audit.waiting):,} still wait."
        )
    else:
        lead("No review stands yet. Each one makes a new version of a profile, and can be undone.")
    if audit.history:
        table(review_table(audit.history), "reviews")
    if not in_force:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        user = st.selectbox(
            "Reviewed user",
            users,
            format_func="User {}".format,
            label_visibility="collapsed",
            width=160,
        )
        st.button(
            "Undo their latest review",
            icon=":material/undo:",
            disabled=audit.workspace.demo,
            on_click=_undo,
            args=(audit, user),
        )
        methods = ",".join(audit.comparison().methods)
        link(
            "compare",
            "See both versions",
            icon=":material/view_column:",
            user=user,
            methods=methods,
        )
    _offer_evaluation(audit)


def _offer_evaluation(audit: ReviewQueue) -> None:
    edited = {review.user for review in audit.in_force if review.action != "accept"}
    changed = len(edited.intersection(trait.user for trait in audit.summary.traits))
    comparison = audit.comparison()
    original, reviewed = map(method_name, comparison.methods)
    section(
        "Did the review help?",
        f"The method “{reviewed}” plays the reviewed versions, and “{original}” the originals, on "
        f"the same users and questions. Reviews changed {changed:,} of the "
        f"{count(len(audit.summary.users), 'profile')}; the others will score the same.",
    )
    if run := launch("Evaluate against the originals", comparison, audit.dataset, key="rescore"):
        go("evaluate", run=run.id)

    def profiles() -> str:
        from core.workspace.transfer.profiles import export_profiles

        return export_profiles(audit.workspace, audit.reviewed_profiles())

    download("The cohort's profiles, as reviewed", profiles, "reviewed-profiles.jsonl")


@noting_problems()
def _undo(audit: ReviewQueue, user: str) -> None:
    if audit.is_current(user):  # or a double click would undo two reviews
        audit.undo(user)
