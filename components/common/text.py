"""Puts text on a page, escaped so that what users and models wrote is never read as markup."""

import re
from collections.abc import Iterable
from html import escape

import streamlit as st

from core.domain import Item
from core.domain.wording import first_sentence

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, arrows and icons of these even when they are escaped.
_STILL_SPECIAL = re.compile(
    r"(?<=:)(?=//|material|streamlit)|(?<=www)(?=\.)|(?<=\w)(?=@\w+\.[a-z])|(?<=[-<>])(?=[-=>])"
)
_JOINER = "\u2060"  # an invisible character, which breaks up those patterns
# A command's option is set as code instead, because with that character it would fail when pasted.
_OPTION = re.compile(r"(?<!\S)(--[a-z][a-z-]*)(?=[.,;:]?(?:\s|$))")


def plain(text: object) -> str:
    """Escape text, on one line, for anything that reads Markdown: labels, captions and alerts."""
    pieces = _OPTION.split(" ".join(str(text).split()))
    pieces[::2] = map(_escaped, pieces[::2])
    pieces[1::2] = (f"`{option}`" for option in pieces[1::2])
    return "".join(pieces)


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_SPECIAL.sub(_JOINER, text))


def header(question: str, context: str = "") -> None:
    """Draw the page's title, and under it the `context`, such as the dataset and the engine."""
    st.html(
        f'<h1 class="ts-title">{escape(question)}</h1><p class="ts-context">{escape(context)}</p>'
    )


def lead(text: str) -> None:
    """Draw the sentence that answers the page's question, with any further ones in small type."""
    answer, more = first_sentence(text)
    details = f" <small>{escape(more)}</small>" if more else ""
    st.html(f'<p class="ts-lead">{escape(answer)}{details}</p>')


def section(title: str, how_to_read: str = "") -> None:
    """Draw a section's heading, with a line under it on how to read the section."""
    st.html(
        f'<h2 class="ts-section">{escape(title)}</h2>'
        f'<p class="ts-context">{escape(how_to_read)}</p>'
    )


def paragraph(text: str) -> None:
    """Draw text exactly as it was typed, with its line breaks."""
    st.html(f'<p class="ts-paragraph">{escape(text)}</p>')


def tag(text: str, tone: str = "") -> str:
    """Return the HTML of a small label. `tone` is `good`, `warn`, `bad`, `info` or empty."""
    return f'<span class="ts-tag {tone}">{escape(text)}</span>'


def rows_html(rows: Iterable[tuple[str, str]]) -> str:
    """Return the HTML of a list. Each row is some text, and HTML made by `tag`."""
    lines = "".join(
        f"<li><span>{escape(text)}</span><span>{tags}</span></li>" for text, tags in rows
    )
    return f'<ul class="ts-rows">{lines}</ul>'


def item_details(item: Item) -> str:
    """Describe an item's visible fields, other than its title, on one line."""
    parts = [
        str(item.year or ""),
        "" if item.rating is None else f"mean {item.rating:.1f}",
        item.brand,
        ", ".join(item.categories[-8:]),
        "" if item.price is None else f"price {item.price:g}",
        "" if item.popularity is None else f"{item.popularity:,} events",
    ]
    return " · ".join(filter(None, parts))
