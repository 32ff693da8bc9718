"""The style sheets and scripts in `data/web`, and the custom components made of them."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from core.domain import DATA_DIR


def asset_path(name: str) -> Path:
    return DATA_DIR / "web" / name


@cache
def asset(name: str) -> str:
    return asset_path(name).read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False)
def component(name: str) -> Any:
    """The component drawn by `NAME.js` and `NAME.css`. It sets all text with `textContent`."""
    return st.components.v2.component(
        f"traitscope_{name}",
        js=asset("dom.js") + asset(f"{name}.js"),
        css=asset("parts.css") + asset(f"{name}.css"),
    )
