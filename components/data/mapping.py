"""The controls that correct an import's guesses about its columns, scale and file format."""

from collections.abc import Iterable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets.formats.table import SourceTable
from core.datasets.importing.histories import ORDERS
from core.datasets.importing.mapping.event_roles import EVENT_ROLES, SIGNAL_ROLES
from core.datasets.importing.mapping.table_plan import Plan
from core.datasets.tables.names import is_demographic
from core.datasets.values.times import DATE_ORDERS
from core.domain import CONTENT_FIELDS, Scale

from ..common.reading_controls import corrected_columns, file_controls, file_options, role_picker
from ..common.remedies import CONTROLS, WITHOUT

KEY = "data-set"  # starts the key of each control
_HELP = {
    "amount": "Plays, hours or a quantity. Without ratings, this is the feedback.",
    "kind": "Such as view, cart and purchase, or a status such as returned.",
    "label": "1 for a choice, and 0 for an item that was only shown.",
}


def import_options() -> dict[str, Any]:
    """Return the import options that the controls hold. An empty one means "guess"."""
    own = {
        name: st.session_state.get(f"{KEY}-{name}") or "" for name in ("scale", "dates", "order")
    }
    keep_all = bool(st.session_state.get(f"{KEY}-keep-all"))
    return own | file_options(KEY) | {"columns": corrected_columns(KEY), "keep_all": keep_all}


def column_pickers(plan: Plan) -> None:
    """Draw a picker for each role, such as user or rating, set to the column in use."""
    events = [name for name in _names(r.table for r in plan.events) if not is_demographic(name)]
    items = _names([*(mapping.table for mapping in plan.items), *plan.others])
    first_row = dict.fromkeys(EVENT_ROLES, events)
    if items:
        first_row["item_key"] = items
    rows = (
        first_row,
        dict.fromkeys(CONTENT_FIELDS, items + events),
        dict.fromkeys(SIGNAL_ROLES, events),
    )
    for row in rows:
        places = st.columns(
            [1, 1, 1, 1, 2.08] if "label" in row else 6, vertical_alignment="bottom"
        )
        for place, (role, names) in zip(places, row.items(), strict=False):
            current = plan.columns.get(role, "")
            if role == "user":
                names = [*names, WITHOUT[role]]
                current = WITHOUT[role] if plan.events[0].one_person else current
            role_picker(place, KEY, role, names, current, _HELP.get(role, ""))
    _row_controls(*places[3:])


def _row_controls(order: DeltaGenerator, keep: DeltaGenerator) -> None:
    order.selectbox(
        CONTROLS["order"],
        ORDERS,
        index=None,
        key=f"{KEY}-order",
        placeholder="Automatic",
        help="For a log without times. Rows that are sorted by their feedback are shuffled.",
    )
    keep.checkbox(
        CONTROLS["keep_all"],
        key=f"{KEY}-keep-all",
        help="Returns, cancellations, zero labels, unclicked impressions and to-read shelves.",
    )


def reading_controls(scale: Scale | None) -> None:
    """Draw the controls for the scale, dates, decimals, separator, encoding and sheet."""
    guess = f"{scale.low:g}:{scale.high:g}:{scale.step:g}" if scale else "None"
    scale_place, dates_place, *places = st.columns(6)
    scale_place.text_input(
        CONTROLS["scale"], key=f"{KEY}-scale", placeholder=guess, help="LOW:HIGH or LOW:HIGH:STEP."
    )
    dates_place.selectbox(
        CONTROLS["dates"], DATE_ORDERS, index=None, key=f"{KEY}-dates", placeholder="Automatic"
    )
    file_controls(places, KEY)


def _names(tables: Iterable[SourceTable]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.columns))
