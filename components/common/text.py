"""Putting words on a page so that users' and models' text stays text."""

import re
from collections.abc import Iterable
from html import escape

import streamlit as st

from core.domain import Item

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, arrows and icons of these even when they are escaped.
_STILL_SPECIAL = re.compile(
    r"(?<=:)(?=//|material|streamlit)|(?<=www)(?=\.)|(?<=\w)(?=@\w+\.[a-z])|(?<=[-<>])(?=[-=>])"
)
_JOINER = "\u2060"


def plain(text: object) -> str:
    """Text for anything that reads Markdown: labels, captions, alerts, `help`."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_SPECIAL.sub(_JOINER, one_line))


def header(question: str, context: str = "") -> None:
    """The page's question as its title, and under it what is shown: the data and the engine."""
    st.html(
        f'<h1 class="ts-title">{escape(question)}</h1><p class="ts-context">{escape(context)}</p>'
    )


def lead(sentence: str) -> None:
    """The one plain sentence that answers the page's question."""
    st.html(f'<p class="ts-lead">{escape(sentence)}</p>')


def section(title: str, how_to_read: str = "") -> None:
    st.html(
        f'<h2 class="ts-section">{escape(title)}</h2>'
        f'<p class="ts-context">{escape(how_to_read)}</p>'
    )


def paragraph(text: str) -> None:
    """Any text, as typed, with its line breaks."""
    st.html(f'<p class="ts-paragraph">{escape(text)}</p>')


def tag(text: str, tone: str = "") -> str:
    """HTML for a small label. `tone` is `good`, `warn`, `bad`, `info` or nothing."""
    return f'<span class="ts-tag {tone}">{escape(text)}</span>'


def rows_html(rows: Iterable[tuple[str, str]]) -> str:
    """HTML for a list of (text, tags), where the tags come from `tag`."""
    lines = "".join(
        f"<li><span>{escape(text)}</span><span>{tags}</span></li>" for text, tags in rows
    )
    return f'<ul class="ts-rows">{lines}</ul>'


def item_details(item: Item) -> str:
    """An item's visible fields, other than its title, on one line."""
    parts = [
        str(item.year or ""),
        "" if item.rating is None else f"mean {item.rating:.1f}",
        item.brand,
        ", ".join(item.categories[-8:]),
        "" if item.price is None else f"price {item.price:g}",
        "" if item.popularity is None else f"{item.popularity:,} events",
    ]
    return " · ".join(filter(None, parts))
