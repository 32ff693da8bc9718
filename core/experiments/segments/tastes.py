"""A profile as numbers: how much its words say for or against each category, brand, era or word."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from ...domain import Item, Profile
from ...reading import Subject, TraitReader, read_event
from ...reading.vocabulary import text_of, tokenise

# An affinity of -0.8 says as much about a person as one of 0.2: it is a cut, not a share.
_AGAINST = 0.25
_OF_EXAMPLE = 0.4  # a title stands for its categories, brand and decade, but less surely
_OF_ERA = 0.7
_UNIVERSAL = 0.9  # a category that holds this share of the catalogue tells nobody apart
_PANEL = 300  # the items on which loose wording is tried


class Feature(NamedTuple):
    """Something that a user can have a taste for, such as a category or a brand.

    An `era` is named by its decade's first year, and a `price` is low or high.
    """

    kind: Literal["category", "brand", "era", "price", "word"]
    name: str


Weights = dict[Feature, float]


class TasteReader:
    """Turns any profile's words into numbers, so that every method is grouped in the same way."""

    def __init__(self, reader: TraitReader) -> None:
        self._reader = reader
        self._matcher = reader.matcher
        self._vocabulary = reader.matcher.vocabulary
        self._of_subject = lru_cache(maxsize=20_000)(lambda subject: list(self._named(subject)))

    def weights(self, profile: Profile) -> Weights:
        """Weigh each feature: positive if the user is drawn to it. Ways of rating are ignored."""
        total: Weights = defaultdict(float)
        for trait in profile.traits:
            event = read_event(trait.text)
            for taste in self._reader.read(trait.text).tastes:
                strength = taste.affinity * (_AGAINST if taste.affinity < 0 else 1)
                named = self._of_item(event.item) if event else self._of_subject(taste.subject)
                for feature, weight in named:
                    total[feature] += strength * weight
        return dict(total)

    def _named(self, subject: Subject) -> Iterator[tuple[Feature, float]]:
        if subject.example:
            item = self._matcher.knowledge.find(subject.example)
            item = item or Item("", subject.example, subject.categories, brand=subject.brand)
            yield from ((feature, _OF_EXAMPLE * weight) for feature, weight in self._of_item(item))
            return
        yield from self._categories(subject.categories)
        if subject.brand:
            yield Feature("brand", subject.brand), 1.0
        if subject.years:
            yield from self._eras(*subject.years)
        if subject.prices and (usual := self._vocabulary.quantile("prices", 0.5)):
            low, high = subject.prices
            if high <= usual or low >= usual:
                yield Feature("price", "low" if high <= usual else "high"), _OF_ERA
        yield from self._words(subject.phrase or subject.loose)
        if subject.loose and not subject.categories and self._vocabulary.categorised:
            yield from self._categories_meant(subject)

    def _of_item(self, item: Item) -> Iterator[tuple[Feature, float]]:
        yield from self._categories(item.categories)
        if item.brand:
            yield Feature("brand", item.brand), 1.0
        if item.year is not None:
            yield Feature("era", str(item.year // 10 * 10)), _OF_ERA
        yield from self._words(text_of(item), 0.5 if self._vocabulary.categorised else 1.5)

    def _categories(self, names: Sequence[str]) -> Iterator[tuple[Feature, float]]:
        most = _UNIVERSAL * self._vocabulary.size
        telling = [name for name in names if len(self._vocabulary.categories.get(name, ())) < most]
        return ((Feature("category", name), len(telling) ** -0.5) for name in telling)

    def _words(self, text: str, weight: float = 1.0) -> Iterator[tuple[Feature, float]]:
        vocabulary = self._vocabulary
        terms = [
            term
            for term in tokenise(text).terms
            if len(vocabulary.terms.get(term, ())) >= 5 and vocabulary.is_informative(term)
        ]
        return (
            (Feature("word", vocabulary.spelling(t)), weight * len(terms) ** -0.5) for t in terms
        )

    def _eras(self, first: float, last: float) -> Iterator[tuple[Feature, float]]:
        """Each decade by its share of the training events in the span."""
        years = self._vocabulary.years
        shares = self._vocabulary.event_shares
        inside = (years >= first) & (years <= last)
        decades = years // 10 * 10
        for decade in np.unique(decades[inside]):
            share = shares[inside & (decades == decade)].sum() / shares[inside].sum()
            yield Feature("era", str(int(decade))), _OF_ERA * float(share)

    def _categories_meant(self, subject: Subject) -> Iterator[tuple[Feature, float]]:
        """The categories whose items mostly match the words, as Sci-Fi does "space operas"."""
        matches = defaultdict(list)
        for item, match in zip(self._panel, self._matcher.match(subject, self._panel), strict=True):
            for name in item.categories:
                matches[name].append(match)
        return self._categories([n for n, own in matches.items() if own[2:] and np.mean(own) > 0.5])

    @cached_property
    def _panel(self) -> Sequence[Item]:
        items = self._vocabulary.items
        return items[:: max(1, len(items) // _PANEL)]


def shared_features(users: Sequence[Weights], most: int = 400) -> list[Feature]:
    """List the features that enough users have to mark a group, the commonest first."""
    holders = Counter(feature for weights in users for feature in weights)
    shared = [feature for feature, count in holders.items() if count >= max(2, len(users) / 100)]
    return sorted(shared, key=lambda feature: (-holders[feature], feature))[:most]


def taste_matrix(users: Iterable[Weights], features: Sequence[Feature]) -> np.ndarray:
    """Arrange the weights in a row for each user and a column for each feature."""
    numbers = array("d")
    count = 0
    for weights in users:
        numbers.extend(weights.get(feature, 0.0) for feature in features)
        count += 1
    return np.frombuffer(numbers).reshape(count, len(features))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, so that a longer profile does not count for more."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
