"""Explaining terms where they appear."""

from html import escape

import streamlit as st

from core.domain.glossary import GLOSSARY

from .text import plain


def define(*names: str) -> str:
    """Definitions from the glossary, for a widget's or a column's `help`."""
    return "\n\n".join(f"**{plain(name)}**: {plain(GLOSSARY[name])}" for name in names)


def terms(*names: str) -> None:
    """A line of terms that show their meaning when pointed at or focused."""
    spans = "".join(
        f'<span class="ts-term" tabindex="0">{escape(name)}'
        f"<span>{escape(GLOSSARY[name])}</span></span>"
        for name in names
    )
    st.html(f'<p class="ts-terms">What is{spans}</p>')
