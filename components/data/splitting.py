"""The import form's choice of a split, with how many users each leaves to test."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import streamlit as st

from core.datasets import ImportOptions
from core.datasets.formats.table import SourceTable
from core.datasets.importing.split_options import SplitOptions, split_options
from core.datasets.split import Split
from core.domain.wording import count

from ..common.remedies import CONTROLS
from ..common.text import plain, section
from .mapping import KEY

_ABOUT = (
    "Some events are kept from the profiles, to test agents and recommenders on. A date is the "
    "strictest split, since nobody's later events can help."
)


def split_picker(tables: list[SourceTable], token: object, settings: ImportOptions) -> str:
    """Draw the choice, and return it as the option `split` of an import."""
    section(CONTROLS["split"], _ABOUT)
    found = _counted(tables, token, replace(settings, split="", scale=None))
    choices = {}
    if found.own:
        choices[""] = (found.own.text.capitalize(), found.by_own)
    choices["user"] = (Split().text.capitalize(), found.by_user)
    left, right, _ = st.columns([2, 1, 1], vertical_alignment="center")
    by_date = Split("date")
    if len(found.times):
        first, *_, usual, _, last = (datetime.fromtimestamp(t, UTC).date() for t in found.times)
        day = right.date_input("The date", usual, first, last, key=f"{KEY}-date") or usual
        by_date = Split("date", day.isoformat())
        choices["date"] = ("Events from the date on kept for testing", found.by_date(by_date))
    choices["none"] = ("Nothing kept for testing, for profiles of all that is known", 0)
    chosen = left.radio(
        CONTROLS["split"],
        list(choices),
        format_func=lambda name: plain(choices[name][0]),
        captions=[
            f"{users:,} of {count(found.users, 'user')} can be tested"
            for _, users in choices.values()
        ],
        key=f"{KEY}-split",
        label_visibility="collapsed",
    )
    return by_date.value if chosen == "date" else chosen


def _counted(tables: list[SourceTable], token: object, settings: ImportOptions) -> SplitOptions:
    """Count once for each choice of files and of their columns, since it reads the whole log."""
    kept: dict[str, Any] = st.session_state.setdefault("data-splits", {})
    if kept.get("key") != (token, settings):
        with st.spinner("Counting the users whom each split leaves to test"):
            kept.update(found=split_options(tables, settings), key=(token, settings))
    found: SplitOptions = kept["found"]
    return found
