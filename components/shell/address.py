"""Choices that live in the URL, so that a link reopens the same view."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from core.domain import UnknownChoice

from ..common.text import plain


def read(
    name: str, options: Sequence[str], default: str | None = None, *, elsewhere: Sequence[str] = ()
) -> str:
    """The option that the URL names. An unknown one is reported, and the default is used.

    One that is valid `elsewhere`, such as for the run shown before, gives way without a word.
    """
    fallback = options[0] if default is None else default
    value = st.query_params.get(name, fallback)
    if value in options:
        return value
    if value not in elsewhere:
        reject(UnknownChoice(name, value, options), name, fallback)
    return fallback


def read_many(name: str, options: Sequence[str], default: Sequence[str]) -> list[str]:
    """The options that the URL lists, separated by commas."""
    if name not in st.query_params:
        return list(default)
    values = list(dict.fromkeys(filter(None, st.query_params[name].split(","))))
    for value in values:
        if value not in options:
            reject(UnknownChoice(name.removesuffix("s"), value, options), name, ", ".join(default))
            return list(default)
    return values


def reject(error: Exception, name: str, fallback: str) -> None:
    instead = f" Showing {fallback} instead." if fallback else ""
    st.error(plain(f"{error}{instead}"), icon=":material/link_off:")
    st.query_params.pop(name, None)


def bound(
    name: str, value: object, clears: Sequence[str] = (), among: Sequence[str] = ()
) -> dict[str, Any]:
    """Arguments that make a widget show `value` and write its changes to the URL.

    Pass options that can change unasked as `among`, or the old value would count as a choice.
    """
    key = "-".join(["url", name, *among])
    st.session_state[key] = value

    def write() -> None:
        chosen = st.session_state[key]
        params = {k: v for k, v in st.query_params.to_dict().items() if k not in (name, *clears)}
        if chosen is not None and chosen is not False:
            params[name] = ",".join(chosen) if isinstance(chosen, list) else str(chosen)
        st.query_params.from_dict(params)

    return {"key": key, "on_change": write}


def view_switch(
    name: str, options: Sequence[str], label: Callable[[str], str] = str, default: str | None = None
) -> str:
    """A row of buttons that picks one view of a page, and keeps it in the URL as `name`."""
    value = read(name, options, default)
    st.segmented_control(
        name.capitalize(),
        options,
        format_func=lambda option: plain(label(option)),
        required=True,
        label_visibility="collapsed",
        **bound(name, value),
    )
    return value
