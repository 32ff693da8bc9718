"""The controls that correct how a user's table is read, on any page that takes one."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets.tables.options import NO_COLUMN
from core.datasets.values.numbers import DECIMALS

from .remedies import CONTROLS, WITHOUT, role_label

FILE_OPTIONS = ("decimal", "separator", "encoding", "sheet")
_CHOICES = {
    "decimal": list(DECIMALS),
    "separator": ["comma", "semicolon", "tab", "bar", "space", "::"],
    "encoding": ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis"],
}


def corrected_columns(key: str) -> dict[str, str]:
    """Return the columns that the visitor chose, by role. Other roles are still guessed."""
    return dict(st.session_state.get(f"{key}-columns", {}))


def file_options(key: str) -> dict[str, str]:
    """Return the `FILE_OPTIONS` that the controls hold. An empty one means "guess"."""
    return {name: st.session_state.get(f"{key}-{name}") or "" for name in FILE_OPTIONS}


def role_picker(
    place: DeltaGenerator, key: str, role: str, names: Sequence[str], current: str, about: str = ""
) -> None:
    """Draw the picker of a role's column, set to the `current` one, which may be empty."""
    widget = f"{key}-role-{role}"
    st.session_state[widget] = current or NO_COLUMN
    place.selectbox(
        role_label(role),
        list(dict.fromkeys([NO_COLUMN, *names, current or NO_COLUMN])),
        format_func=lambda name: "–" if name == NO_COLUMN else name,
        key=widget,
        on_change=_correct,
        args=(key, role, widget),
        help=about or None,
    )


def file_controls(places: Sequence[DeltaGenerator], key: str) -> None:
    """Draw a control for each of the `FILE_OPTIONS`."""
    for place, name in zip(places, FILE_OPTIONS, strict=True):
        label = CONTROLS[name]
        widget = f"{key}-{name}"
        if name not in _CHOICES:
            place.text_input(label, key=widget, placeholder="Automatic", persist_state="session")
            continue
        place.selectbox(
            label,
            _CHOICES[name],
            index=None,
            key=widget,
            placeholder="Automatic",
            accept_new_options=name != "decimal",
            persist_state="session",
        )


def _correct(key: str, role: str, widget: str) -> None:
    chosen = st.session_state[widget]
    column = NO_COLUMN if chosen == WITHOUT.get(role) else chosen
    st.session_state[f"{key}-columns"] = corrected_columns(key) | {role: column}
