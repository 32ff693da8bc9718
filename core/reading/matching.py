"""Scores how well an item matches a subject, from 0 (not at all) to 1 (fully)."""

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
_PARTLY = 0.5  # the match that "space adventures" gives an item that is only one of the two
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
    """Matches items to the subjects of one catalogue.

    It goes by the catalogue's own names first, then by shared words, and then by meaning if there
    is an embedder. `share` is the cached form of `_share`.
    """

    def __init__(self, vocabulary: Vocabulary, embedder: Embedder | None) -> None:
        self.vocabulary = vocabulary
        self.semantics = SemanticSpace(vocabulary, embedder) if embedder else None
        self.share = lru_cache(maxsize=20_000)(self._share)
        self._related = lru_cache(maxsize=2_000)(self._related_categories)
        self._idf_vector = lru_cache(maxsize=60_000)(self._weigh_terms)

    @cached_property
    def knowledge(self) -> ItemKnowledge:
        """Which items are alike. It is built on first use, since only quoted titles need it."""
        return ItemKnowledge(self.vocabulary.catalogue.item_vectors(), self.vocabulary)

    def match(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        """Return each item's match with a subject, which is the product over its conditions."""
        if subject.example:
            return self._match_example(subject, items)
        if subject.loose:
            return self._match_loose(subject, items)
        if subject.kind == "category":
            return _in_category(subject.categories[0], items)
        values = [1.0] * len(items)
        for name in subject.categories:
            values = _product(values, _in_category(name, items))
        if subject.brand:
            values = _product(values, _made_by(subject.brand, items))
        for field, span in subject.spans:
            in_range = [_within(field, getattr(item, field), span) for item in items]
            values = _product(values, in_range)
        if subject.phrase:
            values = _product(values, self._mentions(subject.phrase, items))
        return values

    def knows(self, subject: Subject) -> bool:
        """Whether a subject means anything in this catalogue, as a made-up word does not."""
        if replace(subject, loose="") != ANYTHING or self._related(subject.loose):
            return True
        return any(term in self.vocabulary.terms for term in self._idf_vector(subject.loose))

    def members(self, subject: Subject) -> np.ndarray:
        """Return a boolean mask of the sample's items that meet a subject's exact conditions."""
        vocabulary = self.vocabulary
        required = [vocabulary.categories.get(name, []) for name in subject.categories]
        if subject.brand:
            required.append(vocabulary.brands.get(subject.brand, []))
        required += [vocabulary.terms.get(term, []) for term in tokenise(subject.phrase).terms]
        inside = np.ones(len(vocabulary.items), bool)
        for positions in required:
            marked = np.zeros_like(inside)
            marked[positions] = True
            inside &= marked
        for field, (low, high) in subject.spans:
            column = getattr(vocabulary, _COLUMNS[field])
            inside &= (column >= low) & (column <= high)
        return inside

    def resemblance(self, example: str, items: Sequence[Item]) -> list[float]:
        """Return each item's similarity to a title, by who chose them.

        Similar wording counts too if the title is unknown, or the catalogue has no categories.
        """
        known = self.knowledge.find(example)
        by_choices = self.knowledge.likeness(example, items)
        if not known:
            return _either(by_choices, self._similar_wording(example, items), 1.0)
        if self.vocabulary.categorised:
            return by_choices
        return _either(by_choices, self._similar_wording(known.title, items), _BY_WORDING)

    def _similar_wording(self, title: str, items: Sequence[Item]) -> list[float]:
        """How alike each item's text is to a title, by shared words or else by meaning."""
        own = self._idf_vector(title)
        by_meaning = self._semantic_match(title, items, _NEAR_EXAMPLE, title=True)
        values = []
        for item, near in zip(items, by_meaning, strict=True):
            other = self._idf_vector(text_of(item))
            by_words = 0.0 if own.keys().isdisjoint(other) else _cosine(own, other)
            values.append(max(by_words, (near + near * near) / 2))
        return values

    def _match_example(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        alike = self.resemblance(subject.example, items)
        described = _without_example(subject)
        if described == ANYTHING:
            return alike
        return _either(alike, self.match(described, items), _DESCRIBED)

    def _share(self, subject: Subject) -> tuple[float, float]:
        """The subject's share of the catalogue's items, and of its training events."""
        if subject.example or subject.loose:
            return _LOOSE_SHARE, _LOOSE_SHARE
        inside = self.members(subject)
        of_items = int(inside.sum()) / self.vocabulary.size
        of_events = float(self.vocabulary.event_shares[inside].sum())
        return of_items, of_events

    def _weigh_terms(self, text: str) -> dict[str, float]:
        """A text as a sparse unit vector: its single words, weighted by their IDF."""
        vocabulary = self.vocabulary
        terms = [t for t in tokenise(text).terms if t not in vocabulary.units]
        weights = {term: vocabulary.idf(term) for term in terms if " " not in term}
        length = math.hypot(*weights.values()) or 1.0
        return {term: weight / length for term, weight in weights.items()}

    def _mentions(self, phrase: str, items: Sequence[Item]) -> list[float]:
        """How far each item's text has a phrase. With no categories, near meanings count too."""
        terms = tokenise(phrase).terms.keys()
        if not terms:  # the phrase is all stop words or numbers
            return [float(phrase.casefold() in item.title.casefold()) for item in items]
        exact = [_has_terms(terms, item) for item in items]
        if self.vocabulary.categorised or not all(term in self.vocabulary.terms for term in terms):
            return exact
        return list(map(max, exact, self._semantic_match(phrase, items, _NEAR_PHRASE)))

    def _match_loose(self, subject: Subject, items: Sequence[Item]) -> list[float]:
        """Match a subject that has words for which the catalogue has no name."""
        related = self._related(subject.loose)
        weights = self._idf_vector(subject.loose)
        in_titles = bool(weights) and all(term in self.vocabulary.terms for term in weights)
        by_words = self._match_words(subject.loose, items, in_titles)
        exact = replace(subject, loose="")
        if exact == ANYTHING:
            return by_words

        by_conditions = self.match(exact, items)
        if not exact.categories:
            # Words that mean nothing in this catalogue are ignored.
            return _product(by_conditions, by_words) if related or in_titles else by_conditions
        # "Space adventures" partly matches an item that is only one of the two. Where the loose
        # words suggest no category, as in "gripping adventures", the named category is required.
        loose_only = _PARTLY if related else 0.0
        named_only = _PARTLY if related else 0.75
        return [
            loose * named + loose_only * loose * (1 - named) + named_only * named * (1 - loose)
            for loose, named in zip(by_words, by_conditions, strict=True)
        ]

    def _match_words(self, text: str, items: Sequence[Item], in_titles: bool) -> list[float]:
        """Match loose words by the best of shared words, a related category, and meaning.

        So "space" matches titles with that word, the category Sci-Fi, and titles about space.
        `in_titles` says whether each of the words occurs in some title of the catalogue.
        """
        related = self._related(text)
        weights = self._idf_vector(text)
        meanings = [0.0] * len(items)
        if in_titles or related:
            ramp = _NEAR_TITLE if self.vocabulary.categorised else _NEAR_THEME
            meanings = self._semantic_match(text, items, ramp)
        values = []
        for item, by_meaning in zip(items, meanings, strict=True):
            terms = _all_terms(item)
            overlap = sum(weight * weight for term, weight in weights.items() if term in terms)
            if overlap <= 0.99:  # the item has only some of the words
                overlap = overlap * overlap if in_titles else 0.0
            by_words = overlap if overlap > 0.2 else 0.0
            by_category = max((related.get(name, 0.0) for name in item.categories), default=0.0)
            values.append(min(1.0, max(by_words, by_category, by_meaning)))
        return values

    def _related_categories(self, text: str) -> dict[str, float]:
        """The categories that some loose words suggest, each with a strength from 0 to 1."""
        vocabulary = self.vocabulary
        roots = stems(text)
        names = [
            name for name in vocabulary.main_categories if self.share(Subject((name,)))[0] < 0.9
        ]
        # The name abbreviates the words: "Sci-Fi" for "science fiction".
        for name in names:
            key = name_key(name)
            if len(key) == len(roots) > 1 and all(map(str.startswith, roots, key)):
                return {name: 1.0}

        # The words are part of the name.
        related = {name: 0.8 for name in names if set(roots) <= set(name_key(name))}

        # Items with the words in their titles are in the category far more often than others are.
        containing = vocabulary.terms.get(" ".join(roots), [])
        if len(containing) >= 5:
            together = Counter(name for n in containing for name in vocabulary.items[n].categories)
            for name, count in together.items():
                rate = count / (len(containing) + 2)
                if rate > max(0.3, 4 * len(vocabulary.categories[name]) / vocabulary.size):
                    related[name] = max(related.get(name, 0.0), rate)

        # The name is close to the words in meaning.
        if self.semantics and names:
            embedder = self.semantics.embedder
            cosines = (embedder.vectors(names) @ embedder.vector(text)).tolist()
            least = max(_NEAR_CATEGORY[0], max(cosines) - 0.08)
            for name, cosine in zip(names, cosines, strict=True):
                if cosine > least:
                    strength = 0.6 + 0.4 * _ramp(cosine, _NEAR_CATEGORY)
                    related[name] = max(related.get(name, 0), strength)
        return related

    def _semantic_match(
        self, text: str, items: Sequence[Item], ramp: Span, title: bool = False
    ) -> list[float]:
        """Each item's closeness in meaning to a theme or a `title`. It is 0 with no embedder."""
        if not self.semantics:
            return [0.0] * len(items)
        vector = self.semantics.title(text) if title else self.semantics.theme(text)
        cosines = self.semantics.closeness(vector, [text_of(item) for item in items])
        return [_ramp(cosine, ramp) for cosine in cosines]


@lru_cache(maxsize=256)
def _without_example(subject: Subject) -> Subject:
    return replace(subject, example="")


def _ramp(cosine: float, ramp: Span) -> float:
    """Map a cosine linearly to a match, which is 0 up to the ramp's start and 1 from its end."""
    low, high = ramp
    if cosine <= low:
        return 0.0
    if cosine >= high:
        return 1.0
    return (cosine - low) / (high - low)


def _cosine(first: dict[str, float], second: dict[str, float]) -> float:
    return min(1.0, sum(weight * second.get(term, 0.0) for term, weight in first.items()))


def _product(first: list[float], second: list[float]) -> list[float]:
    return list(map(mul, first, second))


def _either(first: list[float], second: list[float], weight: float) -> list[float]:
    """Combine two matches as a probabilistic "or", with the second scaled by `weight`."""
    return [a + weight * b * (1 - a) for a, b in zip(first, second, strict=True)]


def _has_terms(terms: KeysView[str], item: Item) -> float:
    """1 if an item's title has all the terms, 0.5 if its other text is needed too, and else 0."""
    if terms <= tokenise(text_of(item)).terms.keys():
        return 1.0
    return 0.5 if item.description and terms <= _all_terms(item) else 0.0


@lru_cache(maxsize=20_000)
def _all_terms(item: Item) -> frozenset[str]:
    texts = (item.title, item.brand, item.description[:600], *item.categories)
    return frozenset(term for text in texts for term in tokenise(text).terms)


def _in_category(name: str, items: Sequence[Item]) -> list[float]:
    return [1.0 if name in item.categories else 0.0 for item in items]


def _made_by(brand: str, items: Sequence[Item]) -> list[float]:
    """1 for each item of a brand. An item with no brand counts if its title opens with the name."""
    key = name_key(brand)
    opening = brand.casefold() + " "
    values = []
    for item in items:
        if item.brand:
            values.append(float(name_key(item.brand) == key))
        else:
            values.append(float(item.title.casefold().startswith(opening)))
    return values


def _within(field: str, value: float | None, span: Span) -> float:
    """1 for a value inside a range. Just outside an era or a price range, the match fades to 0."""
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
