"""How much an item is what a subject names, from 0 to 1."""

import math
from collections import Counter
from collections.abc import KeysView, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..domain import Item
from . import tuning
from .embeddings import Embedder
from .meaning import Meaning
from .subjects import OPEN, Span, Subject
from .vocabulary import Vocabulary, name_key, text_of, wording_of
from .words import stems

_COLUMNS = {"year": "years", "price": "prices", "rating": "ratings", "popularity": "popularity"}
_PARTLY = 0.5


class Matcher:
    """Matches by the catalogue's own names first, then by shared words, then by meaning."""

    def __init__(self, vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self.vocabulary = vocabulary
        self.meaning = Meaning(vocabulary, embedder) if embedder else None
        self.share = lru_cache(maxsize=20_000)(self._share)
        # The passes over one window all start from the same candidates.
        self.remembered = lru_cache(maxsize=16)(
            lambda find, items: [*dict.fromkeys(find(items, self))]
        )
        self._kin = lru_cache(maxsize=2_000)(self._kindred_categories)
        self._profile = lru_cache(maxsize=60_000)(self._term_weights)

    def match(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        if subject.loose:
            return self._loosely(subject, items)
        if subject.kind == "category":
            return [1.0 if subject.categories[0] in item.categories else 0.0 for item in items]
        values = [1.0] * len(items)
        for name in subject.categories:
            values = [
                v if name in i.categories else 0.0 for v, i in zip(values, items, strict=True)
            ]
        if subject.brand:
            values = _both(values, [_made_by(subject.brand, item) for item in items])
        for field, span in subject.spans:
            values = _both(values, [_within(field, getattr(i, field), span) for i in items])
        if subject.phrase:
            values = _both(values, self._mentions(subject.phrase, items))
        if subject.example:
            values = _both(values, self.resemblance(subject.example, items))
        return values

    def members(self, subject: Subject) -> np.ndarray:
        """Which items of the sample meet the subject's exact conditions."""
        vocabulary = self.vocabulary
        lists = [vocabulary.categories.get(name, []) for name in subject.categories]
        lists += [vocabulary.brands.get(subject.brand, [])] if subject.brand else []
        lists += [vocabulary.terms.get(term, []) for term in wording_of(subject.phrase).terms]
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
        """Shared rare words, or closeness in meaning."""
        example = self.vocabulary.full_titles.get(example, example)
        own = self._profile(example)
        others = [self._profile(text_of(item)) for item in items]
        shared = [0.0 if own.keys().isdisjoint(o) else _cosine(own, o) for o in others]
        near = self._near(example, items, tuning.NEAR_EXAMPLE, title=True)
        return [max(a, (b + b * b) / 2) for a, b in zip(shared, near, strict=True)]

    def _share(self, subject: Subject) -> tuple[float, float]:
        """The subject's share of the catalogue's items, and of its training events."""
        if subject.example or subject.loose:
            return tuning.LOOSE_SHARE, tuning.LOOSE_SHARE
        inside = self.members(subject)
        return int(inside.sum()) / self.vocabulary.size, float(self.vocabulary.use[inside].sum())

    def _term_weights(self, text: str) -> dict[str, float]:
        vocabulary = self.vocabulary
        terms = [t for t in wording_of(text).terms if t not in vocabulary.measures]
        weights = {term: vocabulary.rarity(term) for term in terms if " " not in term}
        length = math.hypot(*weights.values()) or 1.0
        return {term: weight / length for term, weight in weights.items()}

    def _mentions(self, phrase: str, items: Sequence[Item]) -> list[float]:
        terms = wording_of(phrase).terms.keys()
        if not terms:
            return [float(phrase.casefold() in item.title.casefold() != "") for item in items]
        exact = [_has(terms, item) for item in items]
        if self.vocabulary.categorised or not all(t in self.vocabulary.terms for t in terms):
            return exact
        return list(map(max, exact, self._near(phrase, items, tuning.NEAR_PHRASE)))

    def _loosely(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        """Words with no exact name: "space" reaches Sci-Fi, and titles that speak of space."""
        kin = self._kin(subject.loose)
        weights = self._profile(subject.loose)
        known = bool(weights) and all(term in self.vocabulary.terms for term in weights)
        near = [0.0] * len(items)
        if known or kin:
            ramp = tuning.NEAR_TITLE if self.vocabulary.categorised else tuning.NEAR_THEME
            near = self._near(subject.loose, items, ramp)
        values = []
        for item, meaning in zip(items, near, strict=True):
            found = _all_terms(item)
            said = sum(w * w for term, w in weights.items() if term in found)
            said = said if said > 0.99 else said * said * known
            related = max((kin.get(name, 0.0) for name in item.categories), default=0.0)
            values.append(min(1.0, max(said if said > 0.2 else 0.0, related, meaning)))
        exact = replace(subject, loose="")
        if exact == Subject():
            return values
        named = self.match(exact, items)
        if not exact.categories:
            return [b * (a if kin or known else 1.0) for a, b in zip(values, named, strict=True)]
        # Half of "space adventures" is still something, unless the words only colour the name.
        alone, bare = (_PARTLY, _PARTLY) if kin else (0.0, 0.75)
        pairs = zip(values, named, strict=True)
        return [a * b + alone * a * (1 - b) + bare * b * (1 - a) for a, b in pairs]

    def _kindred_categories(self, text: str) -> dict[str, float]:
        """Categories that the words name in part, abbreviate, keep company with, or mean."""
        vocabulary, own = self.vocabulary, stems(text)
        names = [n for n in vocabulary.main_categories if self.share(Subject((n,)))[0] < 0.9]
        kin = {name: 0.8 for name in names if set(own) <= set(name_key(name))}
        for name in names:
            key = name_key(name)
            if len(key) == len(own) > 1 and all(map(str.startswith, own, key)):
                return {name: 1.0}
        holders = vocabulary.terms.get(" ".join(own), [])
        if len(holders) >= 5:
            company = Counter(c for n in holders for c in vocabulary.items[n].categories)
            for name, count in company.items():
                rate = count / (len(holders) + 2)
                if rate > max(0.3, 4 * len(vocabulary.categories[name]) / vocabulary.size):
                    kin[name] = max(kin.get(name, 0.0), rate)
        if self.meaning and names:
            embedder = self.meaning.embedder
            cosines = (embedder.vectors(names) @ embedder.vector(text)).tolist()
            least = max(tuning.NEAR_CATEGORY[0], max(cosines) - 0.08)
            for name, cosine in zip(names, cosines, strict=True):
                if cosine > least:
                    kin[name] = max(
                        kin.get(name, 0), 0.6 + 0.4 * _ramp(cosine, tuning.NEAR_CATEGORY)
                    )
        return kin

    def _near(
        self, text: str, items: Sequence[Item], ramp: Span, title: bool = False
    ) -> list[float]:
        if not self.meaning:
            return [0.0] * len(items)
        vector = self.meaning.title(text) if title else self.meaning.theme(text)
        cosines = self.meaning.closeness(vector, [text_of(item) for item in items])
        return [_ramp(cosine, ramp) for cosine in cosines]


def _ramp(cosine: float, ramp: Span) -> float:
    low, high = ramp
    return 0.0 if cosine <= low else 1.0 if cosine >= high else (cosine - low) / (high - low)


def _cosine(first: dict[str, float], second: dict[str, float]) -> float:
    return min(1.0, sum(weight * second.get(term, 0.0) for term, weight in first.items()))


def _both(first: list[float], second: list[float]) -> list[float]:
    return [a * b for a, b in zip(first, second, strict=True)]


def _has(terms: KeysView[str], item: Item) -> float:
    if terms <= wording_of(text_of(item)).terms.keys():
        return 1.0
    return 0.5 if item.description and terms <= _all_terms(item) else 0.0


@lru_cache(maxsize=20_000)
def _all_terms(item: Item) -> frozenset[str]:
    texts = (item.title, item.brand, item.description[:600], *item.categories)
    return frozenset(term for text in texts for term in wording_of(text).terms)


def _made_by(brand: str, item: Item) -> float:
    if item.brand:
        return float(item.brand == brand or name_key(item.brand) == name_key(brand))
    return float(item.title.casefold().startswith(brand.casefold() + " "))


def _within(field: str, value: float | None, span: Span) -> float:
    if value is None:
        return 0.0
    edge = min(max(value, span[0]), span[1])
    if edge == value:
        return 1.0
    if field == "year" and OPEN not in map(abs, span):
        distance = abs(value - edge) / tuning.YEAR_FADE
    elif field == "price" and min(value, edge) > 0:
        distance = abs(math.log(value / edge)) / tuning.PRICE_FADE
    else:
        return 0.0
    return math.exp(-distance) if distance < 3 else 0.0
