"""Finds the dashboard's API keys, in Streamlit's secrets or typed into this browser session."""

import streamlit as st

from core.llm import KEY_NAMES, KEY_VARIABLES, Keyring, bound_key_name

from ..shell.choices import workspace

_TYPED = "typed_keys"


def held_keys() -> dict[str, str]:
    """Return the API keys by name, to pass to a run. There are none in demo mode."""
    if workspace().demo:
        return {}
    return _secret_keys() | typed_keys()


def typed_keys() -> dict[str, str]:
    """Return the keys typed in this browser session. They are kept only in memory."""
    keys: dict[str, str] = st.session_state.setdefault(_TYPED, {})
    return keys


def key_name(provider: str, base_url: str) -> str:
    """Return the name that a typed key is kept under. A compatible server's has its address."""
    return bound_key_name(base_url) if provider == "compatible" else KEY_NAMES[provider]


def key_source(provider: str, base_url: str) -> str:
    """Say where a connection's key comes from: `typed`, `secrets`, `environment` or ''."""
    if typed_keys().get(key_name(provider, base_url)):
        return "typed"
    secrets = _secret_keys()
    key = Keyring(secrets).find(provider, base_url)
    if not key:
        return ""
    return "secrets" if key == secrets.get(KEY_NAMES[provider], "").strip() else "environment"


def _secret_keys() -> dict[str, str]:
    try:
        return {name: str(st.secrets[name]) for name in KEY_VARIABLES if name in st.secrets}
    except FileNotFoundError:
        return {}
