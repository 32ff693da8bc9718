"""The queue of flagged traits, and the card on which one is judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

import streamlit as st

from core.audit.findings import CHECKS, SERIOUS
from core.audit.tables import queue_table
from core.domain import Event, Json, Profile, TraitscopeError, digest
from core.workspace import Run
from core.workspace.reviews import PAST, Action, Review, Reviews, reviewed_set

from . import address
from .calls import call_button
from .choices import Choices, link
from .tables import table
from .text import item_details, plain, rows_html, tag

_EVIDENCE_SHOWN = 6


@dataclass(frozen=True)
class Audit:
    """An audit's findings, and the reviews made so far."""

    chosen: Choices
    run: Run

    @property
    def summary(self) -> Json:
        return self.run.summary

    @property
    def target(self) -> str | None:
        return reviewed_set(self.run.spec["method"], self.summary["profile_engine"])

    @cached_property
    def history(self) -> list[Review]:
        return Reviews(self.chosen.workspace).history(self.run.dataset, self.target or "")

    @cached_property
    def _judged(self) -> dict[tuple[str, str, str], Review]:
        standing = [made for made in self.history if not made.undone]
        return {(m.user, m.trait, text): m for m in standing for text in (m.text, m.new_text)}

    def review_of(self, trait: Json) -> Review | None:
        return self._judged.get((trait["user"], trait["trait"], trait["text"]))

    @cached_property
    def waiting(self) -> list[Json]:
        return [t for t in self.summary["traits"] if t["flags"] and not self.review_of(t)]

    def profile_of(self, trait: Json) -> Profile:
        profile = self.chosen.workspace.profiles.find(trait["profile"])
        if profile is None:
            raise TraitscopeError(f"User {trait['user']}'s profile is not in this workspace.")
        return profile


def queue(audit: Audit) -> None:
    counts = {c: sum(_has(trait, c) for trait in audit.waiting) for c in CHECKS}
    check = address.read("check", ["all", *CHECKS])
    shown = [trait for trait in audit.waiting if check == "all" or _has(trait, check)]
    left, right = st.columns([9, 11], gap="medium")
    with left:
        st.selectbox(
            "Check",
            ["all", *(name for name in CHECKS if counts[name] or name == check)],
            format_func=lambda name: "Every flag" if name == "all" else CHECKS[name].label,
            label_visibility="collapsed",
            **address.bound("check", check),
        )
        if not shown:
            st.success("Nothing here is waiting for a look.", icon=":material/task_alt:")
            return
        picked = pick(shown, f"queue-{audit.run.id}-{check}", ["User", "Trait"])
    with right:
        card(audit, picked, f"{shown.index(picked) + 1:,} of {len(shown):,} waiting, worst first")


def pick(traits: Sequence[Json], name: str, columns: list[str]) -> Json:
    """A table of traits, and the picked one. When that leaves the list, the next takes over."""
    row = min(st.session_state.get(f"{name}-row", 0), len(traits) - 1)
    key = f"{name}-{len(traits)}"

    def remember() -> None:
        for number, _ in st.session_state[key].selection.cells:
            st.session_state[f"{name}-row"] = number

    frame = queue_table(traits)
    frame.insert(0, " ", ["▸" if number == row else "" for number in range(len(traits))])
    table(
        frame,
        "traits",
        key=key,
        height=min(388, 35 * len(traits) + 38),
        on_select=remember,
        selection_mode="single-cell",
        column_order=[" ", *columns],
        column_config={
            " ": st.column_config.TextColumn(width=26),
            "User": st.column_config.TextColumn(width=60),
            "Trait": st.column_config.TextColumn(width=290),
        },
    )
    chosen: Json = traits[row]
    return chosen


def card(audit: Audit, trait: Json, place: str) -> None:
    """A trait with each objection and its evidence, and the three things to do about it."""
    profile, user = audit.profile_of(trait), trait["user"]
    [original] = (known for known in profile.traits if known.id == trait["trait"])
    events = {event.item.id: event for event in audit.chosen.dataset.history(user).train}
    flags = "".join(
        f'<p class="ts-paragraph" style="margin:0.45rem 0 0 -0.3rem;padding-left:0.3rem">'
        f"{_flag_tag(flag['check'])} {escape(flag['reason'])}</p>"
        for flag in trait["flags"]
    )
    shown = next((flag["items"] for flag in trait["flags"] if flag.get("items")), original.evidence)
    with st.container(border=True, gap="small"):
        st.html(
            f'<p class="ts-context">User {escape(user)} · {place} · influence '
            f"{trait['influence'] or 0:.2f}</p>"
            f'<p class="ts-paragraph" style="font-size:1.15rem;font-weight:650">'
            f"{escape(trait['text'])}</p>{flags}"
            + _evidence([events[item] for item in shown if item in events])
        )
        if made := audit.review_of(trait):
            st.caption(plain(f"{PAST[made.action]} in review. {made.new_text} {made.note}"))
        elif audit.target is None:
            st.caption("A baseline stays as its authors define it, so it is not reviewed.")
        else:
            _judge(audit, profile, trait)
        with st.container(horizontal=True, vertical_alignment="center"):
            link("profile", "Open the profile", icon=":material/merge:", user=user)
            call_button(original.calls, key="audit-calls")


def _judge(audit: Audit, profile: Profile, trait: Json) -> None:
    space, key = audit.chosen.workspace, digest(trait["profile"], trait["trait"])

    def judge(action: Action) -> None:
        words, note = (st.session_state[f"{part}-{key}"] for part in ("words", "note"))
        method = audit.run.spec["method"]
        try:
            made = Reviews(space).review(
                profile, trait["trait"], action, text=words, note=note, method=method
            )
            st.session_state["audit-outcome"] = (made.note, made.user)
        except TraitscopeError as error:
            st.session_state["audit-problem"] = str(error)

    actions: tuple[tuple[Action, str, str], ...] = (
        ("accept", "check", "Keep the trait as it is."),
        ("reject", "close", "Take it out of the profile."),
        ("rewrite", "edit", "Replace it with the new wording."),
    )
    with st.form(f"judge-{key}", border=False, enter_to_submit=False):
        with st.container(horizontal=True, wrap=False):
            st.text_input("New wording", trait["text"], key=f"words-{key}", disabled=space.demo)
            st.text_input("Note", placeholder="Why", key=f"note-{key}", disabled=space.demo)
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
    if problem := st.session_state.pop("audit-problem", ""):
        st.error(plain(problem), icon=":material/error:")


def _evidence(events: Sequence[Event]) -> str:
    if not events:
        return '<p class="ts-context" style="margin-top:0.6rem">It cites no item.</p>'
    rows = []
    for event in events[-_EVIDENCE_SHOWN:]:
        details = item_details(event.item.showing(("year", "brand", "categories")))
        rating = "" if event.rating is None else tag(f"rated {event.rating:g}", "info")
        rows.append((" · ".join(filter(None, (event.item.label[:90], details))), rating))
    which = f": the latest {_EVIDENCE_SHOWN}" if len(events) > _EVIDENCE_SHOWN else ""
    return (
        f'<p class="ts-context" style="margin-top:0.6rem">Evidence{which}</p>'
        f'<div style="font-size:0.88rem">{rows_html(rows)}</div>'
    )


def _flag_tag(check: str) -> str:
    return tag(CHECKS[check].label, "bad" if CHECKS[check].weight >= SERIOUS else "warn")


def _has(trait: Json, check: str) -> bool:
    return any(flag["check"] == check for flag in trait["flags"])
