"""Explains technical terms and methods on the page where they appear."""

from collections.abc import Iterable
from html import escape

import streamlit as st

from core.charts.theme import colour
from core.domain import method_name
from core.domain.glossary import GLOSSARY
from core.profiles import METHODS
from core.recommenders.references import REFERENCES

from .text import plain


def define(*names: str) -> str:
    """Return the terms' definitions as Markdown, for a widget's or a column's `help`."""
    return "\n\n".join(f"**{plain(name)}**: {plain(GLOSSARY[name])}" for name in names)


def terms(*names: str) -> None:
    """Draw a line of terms, each of which shows its definition on hover or focus."""
    spans = "".join(
        f'<span class="ts-term" tabindex="0">{escape(name)}'
        f"<span>{escape(GLOSSARY[name])}</span></span>"
        for name in names
    )
    st.html(f'<p class="ts-terms">What is{spans}</p>')


def method_key(methods: Iterable[str]) -> None:
    """Draw a legend that describes the built-in methods and references among `methods`."""
    about = {name: method.about for name, method in METHODS.items()} | REFERENCES
    lines = "".join(
        f'<li><i class="ts-dot" style="background:{colour(name)}"></i> '
        f"<b>{escape(method_name(name))}</b> {escape(about[name])}</li>"
        for name in dict.fromkeys(methods)
        if name in about
    )
    st.html(f'<ul class="ts-key">{lines}</ul>')
