"""The keys that the dashboard holds: Streamlit's secrets, and what was typed into this session."""

import streamlit as st

from core.llm import KEY_VARIABLES

_TYPED = "typed_keys"


def held_keys() -> dict[str, str]:
    """Keys by name, for a `Session` or a background run. There are none in demo mode."""
    if _demo():
        return {}
    return secret_keys() | typed_keys()


def typed_keys() -> dict[str, str]:
    """This browser session's keys. They live in the server's memory and nowhere else."""
    keys: dict[str, str] = st.session_state.setdefault(_TYPED, {})
    return keys


def secret_keys() -> dict[str, str]:
    try:
        return {name: str(st.secrets[name]) for name in KEY_VARIABLES if name in st.secrets}
    except FileNotFoundError:
        return {}


def _demo() -> bool:
    import os

    return bool(os.environ.get("TRAITSCOPE_DEMO"))
