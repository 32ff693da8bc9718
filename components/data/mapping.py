"""The controls that correct an import's guesses about its columns, scale and file format."""

from collections.abc import Iterable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets.formats.table import SourceTable
from core.datasets.importing.histories import ORDERS
from core.datasets.importing.mapping.columns import EVENT_ROLES, SIGNAL_ROLES, is_demographic
from core.datasets.importing.mapping.table_plan import Plan
from core.datasets.importing.values.numbers import DECIMALS
from core.datasets.importing.values.times import DATE_ORDERS
from core.domain import CONTENT_FIELDS, Scale

_CORRECTED = "data-set-columns"
_NONE = "none"
_LABELS = {"item_key": "Id in the item table", "brand": "Brand or author", "kind": "Kind of event"}
_HELP = {
    "amount": "Plays, hours or a quantity. Without ratings, this is the feedback.",
    "kind": "Such as view, cart and purchase, or a status such as returned.",
    "label": "1 for a choice, and 0 for an item that was only shown.",
}
_ONE_PERSON = "One person"
_READING_OPTIONS = ("scale", "dates", "decimal", "separator", "encoding", "sheet")


def corrected_columns() -> dict[str, str]:
    """Return the columns that the visitor chose, by role. Other roles are still guessed."""
    return dict(st.session_state.get(_CORRECTED, {}))


def reading_options() -> dict[str, Any]:
    """Return the import options that the controls hold. An empty one means "guess"."""
    texts = {
        name: st.session_state.get(f"data-set-{name}") or ""
        for name in (*_READING_OPTIONS, "order")
    }
    return texts | {"keep_all": bool(st.session_state.get("data-set-keep-all"))}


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
            current = plan.columns.get(role, _NONE)
            key = f"data-set-role-{role}"
            if role == "user":
                names = [*names, _ONE_PERSON]
                current = _ONE_PERSON if plan.events[0].one_person else current
            st.session_state[key] = current
            place.selectbox(
                _LABELS.get(role, role.capitalize()),
                list(dict.fromkeys([_NONE, *names, current])),
                format_func=lambda name: "–" if name == _NONE else name,
                key=key,
                on_change=_correct,
                args=(role, key),
                help=_HELP.get(role),
            )
    _row_controls(*places[3:])


def _row_controls(order: DeltaGenerator, keep: DeltaGenerator) -> None:
    order.selectbox(
        "Order of rows",
        ORDERS,
        index=None,
        key="data-set-order",
        placeholder="Automatic",
        help="For a log without times. Rows that are sorted by their feedback are shuffled.",
    )
    keep.checkbox(
        "Keep rows that are no choice",
        key="data-set-keep-all",
        help="Returns, cancellations, zero labels, unclicked impressions and to-read shelves.",
    )


def reading_controls(scale: Scale | None) -> None:
    """Draw the controls for the scale, dates, decimals, separator, encoding and sheet."""
    guess = f"{scale.low:g}:{scale.high:g}:{scale.step:g}" if scale else "None"
    places = dict(zip(_READING_OPTIONS, st.columns(6), strict=True))
    places["scale"].text_input(
        "Scale", key="data-set-scale", placeholder=guess, help="LOW:HIGH or LOW:HIGH:STEP."
    )
    choices = (
        ("dates", "Order of dates", DATE_ORDERS),
        ("decimal", "Decimal mark", list(DECIMALS)),
        ("separator", "Separator", ["comma", "semicolon", "tab", "bar", "space", "::"]),
        ("encoding", "Encoding", ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis"]),
    )
    for name, label, options in choices:
        places[name].selectbox(
            label,
            options,
            index=None,
            key=f"data-set-{name}",
            placeholder="Automatic",
            accept_new_options=name in ("separator", "encoding"),
        )
    places["sheet"].text_input("Sheet", key="data-set-sheet", placeholder="Automatic")


def _names(tables: Iterable[SourceTable]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.columns))


def _correct(role: str, key: str) -> None:
    chosen = st.session_state[key]
    st.session_state[_CORRECTED] = corrected_columns() | {
        role: _NONE if chosen == _ONE_PERSON else chosen
    }
