"""Words, stems and word lists. Stemming is what lets "comedies" match "Comedy"."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from py_rust_stemmers import SnowballStemmer

from ..domain import DATA_DIR

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_STEMMER = SnowballStemmer("english")


@cache
def lexicon() -> dict[str, Any]:
    """Load the English phrases and word lists that the reader knows. None is about one domain."""
    text = (DATA_DIR / "embedded" / "wording.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


@cache
def word_list(name: str) -> frozenset[str]:
    """Return one of the lexicon's word lists, such as "negators"."""
    return frozenset(lexicon()[name].split("|"))


@cache
def stems_of(name: str) -> frozenset[str]:
    """Return the stems of one of the lexicon's word lists."""
    return frozenset(map(stem, word_list(name)))


@cache
def empty_stems() -> frozenset[str]:
    """Return the stop words: the stems that name no subject, such as "the" and "item"."""
    return stems_of("fillers") | stems_of("generic")


def names_something(word: str) -> bool:
    """Whether a word can be part of a subject, unlike "the", "items" or "reliably"."""
    root = stem(word)
    return root not in empty_stems() and root not in stems_of("attitude")


def words(text: str) -> list[str]:
    """Split a text into words, keeping apostrophes and dropping other punctuation."""
    return _WORD.findall(text.replace("’", "'"))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Return a word's Snowball stem, in lower case and without accents."""
    word = word.casefold()
    if not word.isascii():
        word = "".join(
            c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c)
        )
    return str(_STEMMER.stem_word(word))


def stems(text: str) -> tuple[str, ...]:
    """Return the stem of each word of a text."""
    return tuple(map(stem, words(text)))


def quoted(text: str) -> str:
    """Put a text in quotation marks. Any inside become apostrophes, so it stays one quotation."""
    return "“" + re.sub(r"[“”\"]", "'", " ".join(text.split())) + "”"


def category_words(categories: Sequence[str], decade: str = "") -> str:
    """Name a combination of categories in a sentence, such as "1990s Crime with Drama".

    One that is named after people becomes "the Children category", so that a taste for it is not
    taken for a statement about children.
    """
    text = decade + " with ".join(categories)
    names_people = any(stems_of("people").intersection(stems(name)[-1:]) for name in categories)
    return f"the {text} category" if names_people else text
