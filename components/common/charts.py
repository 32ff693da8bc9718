"""Draws Plotly figures with the settings that all pages share."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

_CONFIG = {"displayModeBar": False}
_MOST_BARS = 20


def show(figure: go.Figure, key: str, **options: Any) -> Any:
    """Draw a figure across its container. `options` go to `st.plotly_chart`.

    One with several panels or many bars is marked as wide, so that a phone scrolls it sideways.
    """
    bars = max((len(trace.x) for trace in figure.data if trace.type == "bar"), default=0)
    is_wide = "xaxis2" in figure.layout or bars > _MOST_BARS
    with st.container(key=f"wide-chart-{key}" if is_wide else None):
        return st.plotly_chart(figure, key=key, config=_CONFIG, **options)
