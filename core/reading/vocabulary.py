"""Indexes a catalogue's categories, brands and title words, and counts how common each is.

A *term* is the stem of a word, or the stems of two adjacent words joined by a space.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ..domain import Catalogue, Item
from .words import empty_stems, quoted, stem, stems, stems_of, word_list, words

_OPENING = 160  # characters of a description that stand in for a missing title
_BREAK = re.compile(r"[,:;()\[\]/|]| - ")


@dataclass(frozen=True, slots=True)
class Tokens:
    """The terms of a text, each with its spelling there, and the stems that follow a number."""

    terms: dict[str, str]
    after_numbers: frozenset[str]


@lru_cache(maxsize=60_000)
def tokenise(text: str) -> Tokens:
    """Find the terms of a text, leaving out stop words and numbers. No pair spans punctuation."""
    terms: dict[str, str] = {}
    after_numbers: set[str] = set()
    empty = empty_stems()
    for part in _BREAK.split(text):
        tokens = [(stem(word), word) for word in words(part)]
        for root, word in tokens:
            if len(root) > 1 and root not in empty and not root[0].isdigit():
                terms.setdefault(root, word)
        for (root, word), (next_root, next_word) in pairwise(tokens):
            if root in terms and next_root in terms:
                terms.setdefault(f"{root} {next_root}", f"{word} {next_word}")
            elif root[:1].isdigit():
                after_numbers.add(next_root)
    return Tokens(terms, frozenset(after_numbers))


def text_of(item: Item) -> str:
    """Return the words that say what an item is: its title, or else its description's start."""
    return item.title or item.description[:_OPENING]


def main_title(title: str) -> str:
    """Return a title without its subtitle, or anything in brackets after it."""
    return re.split(r": | \(| \[| - ", title)[0]


def short_title(title: str, longest: int = 32) -> str:
    """Shorten a title for a trait to quote: drop its subtitle, then cut it short with "…"."""
    title = quoted(title)[1:-1]
    main = main_title(title)
    if len(title) > longest and len(main) > 3:
        title = main
    if len(title) <= longest:
        return title.rstrip(" :;")
    kept = (title[:longest].rpartition(" ")[0] or title[:longest]).split()
    while len(kept) > 1 and (kept[-1].lower() in word_list("fillers") or not words(kept[-1])):
        kept.pop()
    return " ".join(kept).rstrip(",-:;(&") + "…"


class Vocabulary:
    """Inverted indexes and numeric columns over the catalogue's sample of items.

    An index (`categories`, `brands`, `terms`) maps a name to positions in `items`. A column
    (`years`, `prices`, `ratings`, `popularity`) has one value for each item, or NaN. Nothing here
    depends on a held-out event.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.items = catalogue.sample
        self.scale = catalogue.scale
        self.mean_rating = catalogue.mean_rating
        self.size = max(len(self.items), 1)
        self.categories = _index(item.categories for item in self.items)
        self.brands = _index([item.brand] if item.brand else [] for item in self.items)
        self.years = _column(item.year for item in self.items)
        self.prices = _column(item.price for item in self.items)
        self.ratings = _column(item.rating for item in self.items)
        self.popularity = _column(item.popularity for item in self.items)
        counts = np.nan_to_num(self.popularity, nan=1.0)
        self.event_shares = counts / max(counts.sum(), 1.0)
        self.quantile = lru_cache(maxsize=32)(self._quantile)
        self.spelling = lru_cache(maxsize=20_000)(self._spelling)
        # Unless a few categories tell items apart, themes have to be found in the titles.
        distinctive = sum(len(members) < 0.9 * self.size for members in self.categories.values())
        self.categorised = distinctive > 3

    @cached_property
    def terms(self) -> dict[str, list[int]]:
        """For each term, the positions of the items whose text has it."""
        return _index(tokenise(text_of(item)).terms for item in self.items)

    @cached_property
    def common_terms(self) -> list[str]:
        """The terms that at least five items have, the commonest first."""
        counts = {term: len(items) for term, items in self.terms.items() if len(items) >= 5}
        return sorted(counts, key=lambda term: (-counts[term], term))

    @cached_property
    def units(self) -> frozenset[str]:
        """The stems that mostly follow a number, and so are units such as "oz" or "pack"."""
        counts: Counter[str] = Counter()
        for item in self.items:
            counts.update(tokenise(text_of(item)).after_numbers)
        return frozenset(
            root
            for root, count in counts.items()
            if count > 2 and count > 0.6 * len(self.terms.get(root, ()))
        )

    @cached_property
    def names(self) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        """Categories and brands by `name_key`, as (field, name) pairs, the commonest first."""
        found = defaultdict(list)
        for field, index in (("category", self.categories), ("brand", self.brands)):
            for name in sorted(index, key=lambda name: (-len(index[name]), name)):
                found[name_key(name)].append((field, name))
        return dict(found)

    @cached_property
    def main_categories(self) -> list[str]:
        """Up to 300 categories, the largest first."""
        return sorted(self.categories, key=lambda name: (-len(self.categories[name]), name))[:300]

    def idf(self, term: str) -> float:
        """Return a term's inverse document frequency, which is higher the fewer items have it."""
        return math.log((self.size + 1) / (len(self.terms.get(term, ())) + 1))

    def is_informative(self, term: str) -> bool:
        """Whether a term could name a taste, like "hair dryer" and unlike "oz" or "best"."""
        parts = term.split()
        if len(term) < 3 or not (self.units | stems_of("listing")).isdisjoint(parts):
            return False
        return not (stems_of("vague") | stems_of("attitude")).issuperset(parts)

    def _spelling(self, term: str) -> str:
        """The term's commonest spelling, in lower case."""
        containing = (tokenise(text_of(self.items[n])) for n in self.terms[term][:30])
        spellings = Counter(tokens.terms[term].lower().removesuffix("'s") for tokens in containing)
        return spellings.most_common(1)[0][0]

    def _quantile(self, name: str, share: float) -> float | None:
        """A quantile of the column of this name, or None if no item has a value in it."""
        column = getattr(self, name)
        known = column[~np.isnan(column)]
        return float(np.quantile(known, share)) if len(known) else None


def is_format(category: str) -> bool:
    """Whether a category says how an item is delivered, not what it is: "IMAX", "Kindle eBooks"."""
    return stems_of("formats").issuperset(name_key(category))


@lru_cache(maxsize=60_000)
def name_key(name: str) -> tuple[str, ...]:
    """Return the stems by which names are compared, so that "Bath & Body" is "bath and body"."""
    return tuple(root for root in stems(name) if root != "and")


def _index(rows: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for position, keys in enumerate(rows):
        for key in keys:
            index[key].append(position)
    return dict(index)


def _column(values: Iterable[float | None]) -> np.ndarray:
    return np.array([np.nan if value is None else value for value in values], float)
