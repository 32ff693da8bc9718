"""What a catalogue calls things, and how common each thing is."""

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

_OPENING = 160
_BREAK = re.compile(r"[,:;()\[\]/|]| - ")


@dataclass(frozen=True, slots=True)
class Tokens:
    """`terms` maps each stem, and each bigram of stems joined by a space, to its spelling."""

    terms: dict[str, str]
    after_numbers: frozenset[str]


@lru_cache(maxsize=60_000)
def tokenise(text: str) -> Tokens:
    terms: dict[str, str] = {}
    after_numbers: set[str] = set()
    empty = empty_stems()
    for part in _BREAK.split(text):
        tokens = [(stem(word), word) for word in words(part)]
        for root, word in tokens:
            if len(root) > 1 and root not in empty and not root[0].isdigit():
                terms.setdefault(root, word)
        for (a, first), (b, second) in pairwise(tokens):
            if a in terms and b in terms:
                terms.setdefault(f"{a} {b}", f"{first} {second}")
            elif a[:1].isdigit():
                after_numbers.add(b)
    return Tokens(terms, frozenset(after_numbers))


def text_of(item: Item) -> str:
    """The words that say what an item is: its title, or else how its description opens."""
    return item.title or item.description[:_OPENING]


def main_title(title: str) -> str:
    """The title without its subtitle, or what follows it in brackets."""
    return re.split(r": | \(| \[| - ", title)[0]


def short_title(title: str, longest: int = 32) -> str:
    """As much of a title as a trait can quote."""
    title = quoted(title)[1:-1]
    main = main_title(title)
    title = main if len(main) > 3 and len(title) > longest else title
    if len(title) <= longest:
        return title.rstrip(" :;")
    kept = (title[:longest].rpartition(" ")[0] or title[:longest]).split()
    while len(kept) > 1 and (kept[-1].lower() in word_list("fillers") or not words(kept[-1])):
        kept.pop()
    return " ".join(kept).rstrip(",-:;(&") + "…"


class Vocabulary:
    """Inverted indexes and columns over the catalogue's sample. It has no held-out events."""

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
        # With fewer categories than this, themes must come from the titles.
        self.categorised = sum(len(own) < 0.9 * self.size for own in self.categories.values()) > 3

    @cached_property
    def terms(self) -> dict[str, list[int]]:
        """For each term, the positions of the items whose text has it."""
        return _index(tokenise(text_of(item)).terms for item in self.items)

    @cached_property
    def common_terms(self) -> list[str]:
        """Terms that at least five items have, the commonest first."""
        terms = self.terms
        return sorted((t for t in terms if len(terms[t]) >= 5), key=lambda t: (-len(terms[t]), t))

    @cached_property
    def units(self) -> frozenset[str]:
        """Stems that mostly follow a number, as units do."""
        counts = Counter(s for i in self.items for s in tokenise(text_of(i)).after_numbers)
        terms = self.terms
        return frozenset(s for s, n in counts.items() if n > 2 and n > 0.6 * len(terms.get(s, ())))

    @cached_property
    def names(self) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        """Categories and brands by their stems, as (field, name), the commonest first."""
        found = defaultdict(list)
        for field, index in (("category", self.categories), ("brand", self.brands)):
            for name in sorted(index, key=lambda name: (-len(index[name]), name)):
                found[name_key(name)].append((field, name))
        return dict(found)

    @cached_property
    def main_categories(self) -> list[str]:
        """The categories that loose wording is compared with."""
        return sorted(self.categories, key=lambda c: (-len(self.categories[c]), c))[:300]

    def idf(self, term: str) -> float:
        return math.log((self.size + 1) / (len(self.terms.get(term, ())) + 1))

    def is_informative(self, term: str) -> bool:
        """Whether a term could be a taste: "hair dryer" could; "oz", "best" and "kindle" not."""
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
        column = getattr(self, name)
        known = column[~np.isnan(column)]
        return float(np.quantile(known, share)) if len(known) else None


def is_format(category: str) -> bool:
    """Whether it says how an item is delivered, not what it is: "IMAX", "Kindle eBooks"."""
    return stems_of("formats").issuperset(name_key(category))


@lru_cache(maxsize=60_000)
def name_key(name: str) -> tuple[str, ...]:
    """The same for "Bath & Body" and "bath and body"."""
    return tuple(root for root in stems(name) if root != "and")


def _index(rows: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for position, keys in enumerate(rows):
        for key in keys:
            index[key].append(position)
    return dict(index)


def _column(values: Iterable[float | None]) -> np.ndarray:
    return np.array([np.nan if value is None else value for value in values], float)
