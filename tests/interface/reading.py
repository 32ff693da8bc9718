"""Finds a verdict in a page, a report or a terminal, however it is laid out or marked up."""

import html
import re


def words(text):
    """The words and numbers of a text, without tags, punctuation or line breaks."""
    without_code = re.sub(r"<(script|style)\b.*?</\1>", " ", text, flags=re.DOTALL)
    without_tags = re.sub(r"<[^<>]*>", " ", without_code)
    return " ".join(re.findall(r"\w+", html.unescape(without_tags)))


def headline(document):
    """The words of the first sentence of a run's verdict."""
    first = words(document["verdict"].split(". ")[0])
    assert first
    return first
