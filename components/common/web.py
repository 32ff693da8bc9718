"""Loads the style sheets and scripts in `data/web`, and draws custom components from them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from core.domain import DATA_DIR, Json


def asset_path(name: str) -> Path:
    """Return the path of a file in `data/web`."""
    return DATA_DIR / "web" / name


@cache
def asset(name: str) -> str:
    """Return the text of a file in `data/web`."""
    return asset_path(name).read_text(encoding="utf-8")


def draw(name: str, data: Json, *, key: str, reports: Sequence[str] = ()) -> Any:
    """Draw the custom component made of `NAME.js` and `NAME.css`, passing it `data`.

    `reports` names the values that the script sends back. They are attributes of the result.
    """
    callbacks: dict[str, Any] = {f"on_{report}_change": lambda: None for report in reports}
    # Registering again is cheap, and a test's fresh runtime needs it.
    component = st.components.v2.component(
        f"traitscope_{name}",
        js=asset("dom.js") + asset(f"{name}.js"),
        css=asset("parts.css") + asset(f"{name}.css"),
    )
    return component(data=data, key=key, **callbacks)
