"""Keeps widgets' values in the URL, so that a link reopens the same view."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from core.domain import UnknownChoice

from ..common.text import plain


def read(
    name: str, options: Sequence[str], default: str | None = None, *, elsewhere: Sequence[str] = ()
) -> str:
    """Return the option that the URL's parameter `name` selects, or else the default.

    An unknown value is reported as an error, unless it is listed in `elsewhere`. That is for values
    which were valid a moment ago, such as a method of the run that was shown before.
    """
    fallback = options[0] if default is None else default
    value = st.query_params.get(name, fallback)
    if value in options:
        return value
    if value not in elsewhere:
        reject(UnknownChoice(name, value, options), name, fallback)
    return fallback


def read_many(name: str, options: Sequence[str], default: Sequence[str]) -> list[str]:
    """Return the options that the URL's parameter `name` lists, separated by commas."""
    if name not in st.query_params:
        return list(default)
    values = list(dict.fromkeys(filter(None, st.query_params[name].split(","))))
    for value in values:
        if value not in options:
            reject(UnknownChoice(name.removesuffix("s"), value, options), name, ", ".join(default))
            return list(default)
    return values


def reject(error: Exception, name: str, fallback: str) -> None:
    """Show why a parameter is invalid and what is shown instead, and remove it from the URL."""
    instead = f" Showing {fallback} instead." if fallback else ""
    st.error(plain(f"{error}{instead}"), icon=":material/link_off:")
    st.query_params.pop(name, None)


def bound(
    name: str, value: object, clears: Sequence[str] = (), among: Sequence[str] = ()
) -> dict[str, Any]:
    """Return the keyword arguments that make a widget show `value` and write changes to the URL.

    A change also removes the parameters in `clears`. If the widget's options can change between
    reruns, pass them as `among`. Otherwise Streamlit would take the old value for a new choice.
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
    """Draw a row of buttons that picks a view, and return the one that the URL selects."""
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
