"""Words, word lists and stems, by which "comedies" matches "Comedy"."""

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
    """The English phrases and word lists that the reader knows. None is about one domain."""
    text = (DATA_DIR / "embedded" / "wording.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(lexicon()[name].split("|"))


@cache
def stems_of(name: str) -> frozenset[str]:
    return frozenset(map(stem, word_list(name)))


@cache
def empty_stems() -> frozenset[str]:
    """Stems that name no subject: "the", "items"."""
    return stems_of("fillers") | stems_of("generic")


def names_something(word: str) -> bool:
    """False of "the" and "items", and of words about the attitude itself: "reliably"."""
    root = stem(word)
    return root not in empty_stems() and root not in stems_of("attitude")


def words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        word = "".join(
            c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c)
        )
    return str(_STEMMER.stem_word(word))


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def listed(names: list[str], joint: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(text: str) -> str:
    """In quotation marks. Any inside the text become apostrophes, so it reads back as one quote."""
    return "“" + re.sub(r"[“”\"]", "'", " ".join(text.split())) + "”"


def category_words(categories: Sequence[str], decade: str = "") -> str:
    """A category named after people must not read as those people: "the Children category"."""
    said = decade + " with ".join(categories)
    people = any(stems_of("people").intersection(stems(name)[-1:]) for name in categories)
    return f"the {said} category" if people else said
