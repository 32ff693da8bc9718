"""Draws Plotly figures with the settings that all pages share."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

_CONFIG = {"displayModeBar": False}


def show(figure: go.Figure, key: str | None = None, **options: Any) -> Any:
    """Draw a figure across its container. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, key=key, config=_CONFIG, **options)
