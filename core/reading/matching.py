"""How well an item matches a subject, from 0 to 1."""

import math
from collections import Counter
from collections.abc import KeysView, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from operator import mul

import numpy as np

from ..domain import Item
from .embeddings import Embedder
from .knowledge import ItemKnowledge
from .semantics import SemanticSpace
from .subjects import ANYTHING, OPEN, Span, Subject
from .vocabulary import Vocabulary, name_key, text_of, tokenise
from .words import stems

_COLUMNS = {"year": "years", "price": "prices", "rating": "ratings", "popularity": "popularity"}
_PARTLY = 0.5
_DESCRIBED = 0.2  # the match that "crime like “Fargo”" gives any crime film
_BY_WORDING = 0.7  # the weight of titles that read alike, where there are no categories
_LOOSE_SHARE = 0.05  # assumed for a subject whose items cannot be counted

# Outside a range, a match decays exponentially over this distance: in years, and in log price.
_YEAR_DECAY = 0.8
_PRICE_DECAY = 0.3

# The cosines that map to a match of 0 and of 1, with a straight line between. Titles are a weak
# guide where a catalogue has categories, and the only one (`_NEAR_THEME`) where it has none.
_NEAR_CATEGORY = (0.455, 0.7)
_NEAR_TITLE = (0.3, 0.6)
_NEAR_THEME = (-0.1, 0.7)
_NEAR_EXAMPLE = (0.0, 0.7)
_NEAR_PHRASE = (0.1, 2.0)


class Matcher:
    """Matches by the catalogue's own names first, then by shared words, then by meaning."""

    def __init__(self, vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self.vocabulary = vocabulary
        self.semantics = SemanticSpace(vocabulary, embedder) if embedder else None
        self.share = lru_cache(maxsize=20_000)(self._share)
        self._related = lru_cache(maxsize=2_000)(self._related_categories)
        self._idf_vector = lru_cache(maxsize=60_000)(self._weigh_terms)

    @cached_property
    def knowledge(self) -> ItemKnowledge:
        return ItemKnowledge(self.vocabulary.catalogue.item_vectors(), self.vocabulary)

    def match(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        if subject.example:
            return self._match_example(subject, items)
        if subject.loose:
            return self._match_loose(subject, items)
        if subject.kind == "category":
            return [1.0 if subject.categories[0] in item.categories else 0.0 for item in items]
        values = [1.0] * len(items)
        for name in subject.categories:
            values = [
                v if name in i.categories else 0.0 for v, i in zip(values, items, strict=True)
            ]
        if subject.brand:
            values = _product(values, _made_by(subject.brand, items))
        for field, span in subject.spans:
            values = _product(values, [_within(field, getattr(i, field), span) for i in items])
        if subject.phrase:
            values = _product(values, self._mentions(subject.phrase, items))
        return values

    def members(self, subject: Subject) -> np.ndarray:
        """Which items of the sample meet the subject's exact conditions."""
        vocabulary = self.vocabulary
        lists = [vocabulary.categories.get(name, []) for name in subject.categories]
        lists += [vocabulary.brands.get(subject.brand, [])] if subject.brand else []
        lists += [vocabulary.terms.get(term, []) for term in tokenise(subject.phrase).terms]
        inside = np.ones(len(vocabulary.items), bool)
        for positions in lists:
            marked = np.zeros_like(inside)
            marked[positions] = True
            inside &= marked
        for field, (low, high) in subject.spans:
            column = getattr(vocabulary, _COLUMNS[field])
            inside &= (column >= low) & (column <= high)
        return inside

    def resemblance(self, example: str, items: Sequence[Item]) -> list[float]:
        """Each item's likeness to a title: by who chose them and, if that says little, by words."""
        known = self.knowledge.find(example)
        alike = self.knowledge.likeness(example, items)
        if known and self.vocabulary.categorised:
            return alike
        title, weight = (known.title, _BY_WORDING) if known else (example, 1.0)
        own = self._idf_vector(title)
        others = [self._idf_vector(text_of(item)) for item in items]
        shared = [0.0 if own.keys().isdisjoint(o) else _cosine(own, o) for o in others]
        near = self._semantic_match(title, items, _NEAR_EXAMPLE, title=True)
        worded = [max(a, (b + b * b) / 2) for a, b in zip(shared, near, strict=True)]
        return _either(alike, worded, weight)

    def _match_example(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        alike = self.resemblance(subject.example, items)
        described = _described(subject)
        if described == ANYTHING:
            return alike
        return _either(alike, self.match(described, items), _DESCRIBED)

    def _share(self, subject: Subject) -> tuple[float, float]:
        """The subject's share of the catalogue's items, and of its training events."""
        if subject.example or subject.loose:
            return _LOOSE_SHARE, _LOOSE_SHARE
        inside = self.members(subject)
        return int(inside.sum()) / self.vocabulary.size, float(
            self.vocabulary.event_shares[inside].sum()
        )

    def _weigh_terms(self, text: str) -> dict[str, float]:
        vocabulary = self.vocabulary
        terms = [t for t in tokenise(text).terms if t not in vocabulary.units]
        weights = {term: vocabulary.idf(term) for term in terms if " " not in term}
        length = math.hypot(*weights.values()) or 1.0
        return {term: weight / length for term, weight in weights.items()}

    def _mentions(self, phrase: str, items: Sequence[Item]) -> list[float]:
        terms = tokenise(phrase).terms.keys()
        if not terms:
            return [float(phrase.casefold() in item.title.casefold() != "") for item in items]
        exact = [_has(terms, item) for item in items]
        if self.vocabulary.categorised or not all(t in self.vocabulary.terms for t in terms):
            return exact
        return list(map(max, exact, self._semantic_match(phrase, items, _NEAR_PHRASE)))

    def _match_loose(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        """Words with no exact name: "space" reaches Sci-Fi, and titles that speak of space."""
        related = self._related(subject.loose)
        weights = self._idf_vector(subject.loose)
        known = bool(weights) and all(term in self.vocabulary.terms for term in weights)
        near = [0.0] * len(items)
        if known or related:
            ramp = _NEAR_TITLE if self.vocabulary.categorised else _NEAR_THEME
            near = self._semantic_match(subject.loose, items, ramp)
        values = []
        for item, by_meaning in zip(items, near, strict=True):
            found = _all_terms(item)
            overlap = sum(w * w for term, w in weights.items() if term in found)
            overlap = overlap if overlap > 0.99 else overlap * overlap * known
            by_category = max((related.get(name, 0.0) for name in item.categories), default=0.0)
            values.append(min(1.0, max(overlap if overlap > 0.2 else 0.0, by_category, by_meaning)))
        exact = replace(subject, loose="")
        if exact == ANYTHING:
            return values
        named = self.match(exact, items)
        if not exact.categories:
            return [
                b * (a if related or known else 1.0) for a, b in zip(values, named, strict=True)
            ]
        # "Space adventures" partly matches an item that is only one of the two. Where the loose
        # words suggest no category, as in "gripping adventures", the named category is required.
        loose_only, named_only = (_PARTLY, _PARTLY) if related else (0.0, 0.75)
        pairs = zip(values, named, strict=True)
        return [a * b + loose_only * a * (1 - b) + named_only * b * (1 - a) for a, b in pairs]

    def _related_categories(self, text: str) -> dict[str, float]:
        """Categories tied to the words by part of a name, abbreviation, co-occurrence or sense."""
        vocabulary = self.vocabulary
        own = stems(text)
        names = [n for n in vocabulary.main_categories if self.share(Subject((n,)))[0] < 0.9]
        related = {name: 0.8 for name in names if set(own) <= set(name_key(name))}
        for name in names:
            key = name_key(name)
            if len(key) == len(own) > 1 and all(map(str.startswith, own, key)):
                return {name: 1.0}
        containing = vocabulary.terms.get(" ".join(own), [])
        if len(containing) >= 5:
            together = Counter(c for n in containing for c in vocabulary.items[n].categories)
            for name, count in together.items():
                rate = count / (len(containing) + 2)
                if rate > max(0.3, 4 * len(vocabulary.categories[name]) / vocabulary.size):
                    related[name] = max(related.get(name, 0.0), rate)
        if self.semantics and names:
            embedder = self.semantics.embedder
            cosines = (embedder.vectors(names) @ embedder.vector(text)).tolist()
            least = max(_NEAR_CATEGORY[0], max(cosines) - 0.08)
            for name, cosine in zip(names, cosines, strict=True):
                if cosine > least:
                    related[name] = max(
                        related.get(name, 0), 0.6 + 0.4 * _ramp(cosine, _NEAR_CATEGORY)
                    )
        return related

    def _semantic_match(
        self, text: str, items: Sequence[Item], ramp: Span, title: bool = False
    ) -> list[float]:
        if not self.semantics:
            return [0.0] * len(items)
        vector = self.semantics.title(text) if title else self.semantics.theme(text)
        cosines = self.semantics.closeness(vector, [text_of(item) for item in items])
        return [_ramp(cosine, ramp) for cosine in cosines]


@lru_cache(maxsize=256)
def _described(subject: Subject) -> Subject:
    return replace(subject, example="")


def _ramp(cosine: float, ramp: Span) -> float:
    low, high = ramp
    return 0.0 if cosine <= low else 1.0 if cosine >= high else (cosine - low) / (high - low)


def _cosine(first: dict[str, float], second: dict[str, float]) -> float:
    return min(1.0, sum(weight * second.get(term, 0.0) for term, weight in first.items()))


def _product(first: list[float], second: list[float]) -> list[float]:
    return list(map(mul, first, second))


def _either(first: list[float], second: list[float], weight: float) -> list[float]:
    return [a + weight * b * (1 - a) for a, b in zip(first, second, strict=True)]


def _has(terms: KeysView[str], item: Item) -> float:
    if terms <= tokenise(text_of(item)).terms.keys():
        return 1.0
    return 0.5 if item.description and terms <= _all_terms(item) else 0.0


@lru_cache(maxsize=20_000)
def _all_terms(item: Item) -> frozenset[str]:
    texts = (item.title, item.brand, item.description[:600], *item.categories)
    return frozenset(term for text in texts for term in tokenise(text).terms)


def _made_by(brand: str, items: Sequence[Item]) -> list[float]:
    key = name_key(brand)
    opening = brand.casefold() + " "
    return [
        float(name_key(i.brand) == key if i.brand else i.title.casefold().startswith(opening))
        for i in items
    ]


def _within(field: str, value: float | None, span: Span) -> float:
    if value is None:
        return 0.0
    edge = min(max(value, span[0]), span[1])
    if edge == value:
        return 1.0
    if field == "year" and OPEN not in map(abs, span):
        distance = abs(value - edge) / _YEAR_DECAY
    elif field == "price" and min(value, edge) > 0:
        distance = abs(math.log(value / edge)) / _PRICE_DECAY
    else:
        return 0.0
    return math.exp(-distance) if distance < 3 else 0.0
