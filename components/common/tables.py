"""Draws tables, with buttons to download them as CSV and LaTeX."""

from typing import Any

import pandas as pd
import streamlit as st

from core.reports.tables import in_words, to_csv, to_latex


def table(frame: pd.DataFrame, name: str, *, caption: str = "", **options: Any) -> Any:
    """Show `frame` without its index, with CSV and LaTeX files called `name`.

    `caption` goes into the LaTeX table, and `options` to `st.dataframe`. Only the CSV file has
    methods and metrics by their ids.
    """
    options.setdefault("placeholder", "–")
    shown = st.dataframe(in_words(frame), hide_index=True, **options)
    downloads(frame, name, caption)
    return shown


def downloads(frame: pd.DataFrame, name: str, caption: str = "") -> None:
    """Draw the buttons that download `frame` as `NAME.csv` and `NAME.tex`."""
    files = (
        ("CSV", "csv", "text/csv", lambda: to_csv(frame).encode("utf-8-sig")),
        ("LaTeX", "tex", "application/x-tex", lambda: to_latex(in_words(frame), caption)),
    )
    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads-{name}"):
        for label, suffix, mime, make in files:
            st.download_button(
                label,
                make,
                f"{name}.{suffix}",
                mime,
                key=f"download-{name}-{suffix}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
