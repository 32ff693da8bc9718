"""The queue of flagged traits, and the card on which one is judged."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape

import streamlit as st

from core.domain import Event, Json, Scale, TraitscopeError, digest, feedback_words, user_name
from core.experiments.audit.checks import CHECKS
from core.experiments.audit.checks.protocol import TraitFlag
from core.experiments.audit.queue import NOT_REVIEWED, ReviewQueue
from core.experiments.audit.results import CohortTrait
from core.experiments.audit.reviews import PAST_TENSE
from core.experiments.audit.tables import NOT_CHECKED, queue_table
from core.workspace.reviews import Action

from ..common.calls import call_button
from ..common.kept import kept
from ..common.tables import downloads
from ..common.text import item_details, paragraph, plain, rows_html, tag
from ..shell import address
from ..shell.choices import link

_UNCHECKED = "unchecked"
_EVIDENCE_SHOWN = 5
_LISTED = 44  # the characters that fit the queue; the card has the whole trait


@contextmanager
def noting_problems() -> Iterator[None]:
    """Catch an error in a button's callback, so that `last_review` shows it under the queue."""
    try:
        yield
    except TraitscopeError as error:
        st.session_state["audit-problem"] = str(error)


def queue(audit: ReviewQueue) -> None:
    """Draw the traits that wait for review, filtered by check, beside the picked trait's card."""
    unchecked = [trait for trait in audit.summary.unchecked if not audit.review_of(trait)]
    labels = {"all": "Every flag"} | {name: known.label for name, known in CHECKS.items()}
    labels[_UNCHECKED] = f"{NOT_CHECKED} ({len(unchecked):,})"
    check = address.read("check", list(labels))
    offered = {"all", check} | {flag.check for trait in audit.waiting for flag in trait.flags}
    if unchecked:
        offered.add(_UNCHECKED)
    if check == _UNCHECKED:
        shown = unchecked
        state = "not checked"
    else:
        shown = [trait for trait in audit.waiting if check == "all" or trait.has(check)]
        state = "waiting, worst first"
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True, wrap=False):
            st.selectbox(
                "Check",
                [name for name in labels if name in offered],
                format_func=labels.__getitem__,
                label_visibility="collapsed",
                **address.bound("check", check),
            )
            if check in CHECKS:
                _accept_all(audit, check)
        if shown:
            picked = pick(shown, f"queue-{audit.run.id}-{check}")
        else:
            st.success("Nothing here is waiting for a look.", icon=":material/task_alt:")
        flagged = len(audit.summary.flagged)
        if reviewed := flagged - len(audit.waiting):
            paragraph(f"You have reviewed {reviewed:,} of {flagged:,}.")
    if shown:
        with right:
            card(audit, picked, f"{shown.index(picked) + 1:,} of {len(shown):,} {state}")


def _accept_all(audit: ReviewQueue, check: str) -> None:
    traits = audit.flagged_only(check)
    label = CHECKS[check].label
    if audit.workspace.demo or len(traits) < 2:
        return
    accept = noting_problems()(audit.accept_all)
    with st.popover("Accept all", icon=":material/done_all:"):
        st.caption(f"These are the traits whose only flag is “{label}”. Their words do not change.")
        st.button(f"Accept {len(traits):,} traits", type="primary", on_click=accept, args=(check,))


def pick(traits: Sequence[CohortTrait], name: str) -> CohortTrait:
    """Draw a table of traits, and return the picked one. When it leaves, the next takes over."""
    row = min(st.session_state.get(f"{name}-row", 0), len(traits) - 1)
    key = f"{name}-{len(traits)}"

    def remember() -> None:
        for number, _ in st.session_state[key].selection.cells:
            st.session_state[f"{name}-row"] = number

    frame = queue_table(traits)
    st.dataframe(
        {
            "User": [f"▶ {u}" if n == row else u for n, u in enumerate(frame["User"])],
            "Flag": [flags.split(", ")[:1] if flags else [] for flags in frame["Flags"]],
            "Trait": [textwrap.shorten(text, _LISTED, placeholder="…") for text in frame["Trait"]],
        },
        key=key,
        hide_index=True,
        height=318 if len(traits) > 8 else "content",
        on_select=remember,
        selection_mode="single-cell",
        column_config={
            "User": st.column_config.TextColumn(width=64),
            "Flag": st.column_config.MultiselectColumn(
                width=128,
                options=[*(check.label for check in CHECKS.values()), NOT_CHECKED],
                color=[*("red" if c.serious else "orange" for c in CHECKS.values()), "gray"],
            ),
            "Trait": st.column_config.TextColumn(width=250),
        },
    )
    downloads(frame, "traits")
    return traits[row]


def card(audit: ReviewQueue, trait: CohortTrait, place: str) -> None:
    """Draw a trait with its flags, its evidence and the buttons that review it.

    `place` says where it stands in its list.
    """
    objections = [(_flag_tags(flag), flag.reason) for flag in trait.flags]
    if trait.unchecked:
        objections.append((tag(NOT_CHECKED), trait.unchecked))
    flags = "".join(
        f'<p class="ts-paragraph" style="margin-top:0.45rem">{tags} {escape(reason)}</p>'
        for tags, reason in objections
    )
    judgement = audit.summary.judgements.get(trait.user)
    if judgement and judgement.unusable:
        why = escape(judgement.unusable)
        flags += f'<p class="ts-context">The judge gave no usable reply: {why}.</p>'
    inputs = (audit.run.id, trait.user, trait.trait, trait.flags)
    evidence = kept("evidence", audit.dataset, inputs, lambda: audit.evidence(trait))
    with st.container(border=True, gap="small"):
        st.html(
            f'<p class="ts-context">{escape(user_name(trait.user, capital=True))} · '
            f"{place} · influence "
            f"{trait.influence or 0:.2f}</p>"
            f'<p class="ts-paragraph" style="font-size:1.15rem;font-weight:650">'
            f"{escape(trait.text)}</p>{flags}" + _evidence(evidence, audit.dataset.scale)
        )
        if made := audit.review_of(trait):
            st.caption(plain(f"{PAST_TENSE[made.action]} in review. {made.new_text} {made.note}"))
        elif audit.named:
            st.caption(NOT_REVIEWED)
        elif not audit.target:
            st.caption("A baseline stays as its authors define it, so it is not reviewed.")
        else:
            _review(audit, trait)
        with st.container(horizontal=True, vertical_alignment="center"):
            link("profile", "Open the profile", icon=":material/merge:", user=trait.user)
            call_button(audit.original(trait).calls, key="audit-calls")
            if judgement:
                call_button(judgement.calls, key="judge-calls", label="The judge's prompt")


def _review(audit: ReviewQueue, trait: CohortTrait) -> None:
    """Draw the form that accepts, rejects or rewrites the trait."""
    space = audit.workspace
    key = digest(trait.profile, trait.trait)

    @noting_problems()
    def judge(action: Action) -> None:
        words = st.session_state[f"words-{key}"]
        note = st.session_state[f"note-{key}"]
        made = audit.judge(trait, action, words, note)
        st.session_state["audit-outcome"] = made
        if action == "rewrite" and (objection := audit.objection(words)):
            st.session_state["audit-problem"] = f"Saved, but {objection} Consider Undo."

    actions: tuple[tuple[Action, str, str], ...] = (
        ("accept", "check", "Keep the trait as it is."),
        ("reject", "close", "Take it out of the profile."),
        ("rewrite", "edit", "Replace it with the wording typed above."),
    )
    with st.form(f"judge-{key}", border=False, enter_to_submit=False):
        look: Json = {"disabled": space.demo, "label_visibility": "collapsed"}
        st.text_input("Wording", trait.text, key=f"words-{key}", icon=":material/edit:", **look)
        st.text_input("Note", placeholder="A note on why (optional)", key=f"note-{key}", **look)
        with st.container(horizontal=True):
            for action, icon, hint in actions:
                st.form_submit_button(
                    action.capitalize(),
                    icon=f":material/{icon}:",
                    help="Edits are off in demo mode." if space.demo else hint,
                    disabled=space.demo,
                    on_click=judge,
                    args=(action,),
                )
    if space.demo:
        st.caption("Reviewing is off in demo mode.")


def _evidence(events: Sequence[Event], scale: Scale | None) -> str:
    if not events:
        return '<p class="ts-context" style="margin-top:0.6rem">It cites no item.</p>'
    rows = []
    for event in events[-_EVIDENCE_SHOWN:]:
        details = item_details(event.item.showing(("year", "brand", "categories", "price")))
        rating = "" if event.rating is None else tag(feedback_words(event.rating, scale), "info")
        rows.append((" · ".join(filter(None, (event.item.label[:90], details))), rating))
    which = f": the latest {_EVIDENCE_SHOWN}" if len(events) > _EVIDENCE_SHOWN else ""
    return (
        f'<p class="ts-context" style="margin-top:0.6rem">Evidence{which}</p>'
        "<style>.ts-evidence li { font-size: 0.9rem; }</style>"
        f'<div class="ts-evidence">{rows_html(rows)}</div>'
    )


def _flag_tags(flag: TraitFlag) -> str:
    check = CHECKS[flag.check]
    source = " " + tag("A model's verdict", "info") if flag.judge else ""
    return tag(check.label, "bad" if check.serious else "warn") + source
