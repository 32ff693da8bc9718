"""Item-to-item similarity, for traits that name titles: "Drawn to items like “Fargo”".

A language model knows from a title which items are alike. The embedded engine gets that knowledge
from item vectors that were learnt from everybody's training events.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..domain import Item, ItemVectors, derive_seed
from ..stats.taste import direction
from .vocabulary import Vocabulary, main_title, short_title, tokenise
from .words import words

ContentFeature = tuple[str, str]
"""A kind of feature and its value, such as ("category", "Crime")."""

# How much each of an item's features counts in the vector that its content gives it.
_FEATURE_WEIGHT = {"category": 0.4, "brand": 1.0, "term": 0.4, "year": 0.4}
_HALF_TRUST = 8  # training events at which an item's own vector and its content weigh the same
_PRIOR_ITEMS = 3  # shrinks the vector of a feature that few items have
_TYPICAL_ITEMS = 600  # the size of the sample that stands for what people choose
_SAME_BRAND = 0.6  # the similarity that a shared brand gives, when there is only content to go by
_MIN_DENSITY = 0.4  # so that an isolated item's chance cosines are not inflated
_MAX_PER_TITLE = 8  # items indexed under one title; a shop may have thousands called "T-shirt"
_NAME_LENGTHS = (40, 56, 72, 200)  # in characters, tried in turn until a title is unambiguous


class ItemKnowledge:
    """Finds items by their titles, never their ids, and gives each a unit vector.

    An item's vector blends its learnt vector with one made from its content: the mean vectors of
    the items that share its brand, categories, year and words. The rarer the item, the more its
    content counts. An item whose title is hidden has a vector of zeros.

    `find`, `named` and `centroid` are the cached forms of the methods of those names.
    """

    def __init__(self, learnt: ItemVectors, vocabulary: Vocabulary) -> None:
        self._learnt = learnt
        self._vocabulary = vocabulary
        self._zero = np.zeros(learnt.vectors.shape[1], np.float32)
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, title in enumerate(learnt.titles):
            if title and len(self._rows[title]) < _MAX_PER_TITLE:
                self._rows[title].append(row)
        self.find = lru_cache(maxsize=20_000)(self._find)
        self._item_at = lru_cache(maxsize=30_000)(learnt.item)
        self._vector = lru_cache(maxsize=30_000)(self._place)
        self.named = lru_cache(maxsize=20_000)(self._named)
        self.centroid = lru_cache(maxsize=10_000)(self._centroid)
        self._density = lru_cache(maxsize=30_000)(self._measure_density)
        self._stacked = lru_cache(maxsize=64)(self._stack)
        self._stacked_liking = lru_cache(maxsize=64)(self._stack_liking)

    def vector(self, item: Item) -> np.ndarray:
        """Return an item's unit vector, centred on the catalogue."""
        return self._vector(self._identity(item))

    def likeness(self, name: str, items: Sequence[Item]) -> list[float]:
        """Return each item's similarity to the named title, from 0 to 1.

        An item in a dense part of the catalogue is near to many titles, so its nearness to this
        one says less. Its cosine is therefore divided by that density.
        """
        if self._vocabulary.catalogue.one_person:  # there are no other users to learn vectors from
            named = self.find(name)
            return [_shared_content(named, item) if named and item.title else 0.0 for item in items]
        vectors, density = self._stacked(tuple(items))
        # Summed row by row, so that an item's place in the matrix cannot change the last digit.
        cosines = np.maximum(np.add.reduce(vectors * self.named(name), axis=1), 0)
        # However dense its surroundings, an item is still like itself and its near twins.
        return list(np.minimum(np.maximum(cosines / density, cosines**4), 1).tolist())

    def liking(self, item: Item) -> np.ndarray:
        """Return an item's liking vector, which is all zeros if its title is hidden or unknown."""
        row = self._row(item)
        vectors = self._learnt.liking
        return np.zeros(vectors.shape[1], np.float32) if row is None else vectors[row]

    def shared_liking(self, name: str, items: Sequence[Item]) -> list[float]:
        """Return how far each item pleases those who liked a title, as a share of the scale."""
        named = self.find(name)
        if named is None:
            return [0.0] * len(items)
        taste = direction(self.liking(named))
        return list(np.vecdot(self._stacked_liking(tuple(items)), taste).tolist())

    def known(self, item: Item) -> Item | None:
        """Return the catalogue's item of the same title, with all its fields, or None."""
        row = self._row(item)
        return None if row is None else self._item_at(row)

    def name(self, item: Item) -> str:
        """Return the shortest form of an item's title that means no other item, or else ""."""
        is_known = self._row(item) is not None
        for length in _NAME_LENGTHS:
            name = short_title(item.title, length)
            found = self.find(name)
            if is_known and found and _is_same(item, found):
                return name
            if not is_known and not found:
                return name
        return ""

    def _find(self, name: str) -> Item | None:
        """The item that a trait means by a title. Of several, it is the most popular.

        The name may leave out a subtitle, or be cut short with "…".
        """
        key = _title_key(name)
        keys = self._keys
        if not key:
            return None
        with_prefix = keys[bisect_left(keys, (key,)) : bisect_left(keys, (key + "\U0010ffff",))]
        if name.endswith(("…", "...")):
            rows = [row for _, row in with_prefix]
        else:
            rows = [row for whole, row in with_prefix if whole == key]
            if not rows:
                titles = self._learnt.titles
                rows = [row for _, row in with_prefix if _title_key(main_title(titles[row])) == key]
        return self._item_at(min(rows)) if rows else None

    def _named(self, name: str) -> np.ndarray:
        """The vector of a title. One that is not in the catalogue gets a vector from its words."""
        return self.vector(self.find(name) or Item("", name))

    def _identity(self, item: Item) -> int | Item:
        """The key of an item's vector: its row, whichever fields are shown, or else the item."""
        row = self._row(item)
        return item if row is None else row

    def _stack(self, items: tuple[Item, ...]) -> tuple[np.ndarray, np.ndarray]:
        identities = list(map(self._identity, items))
        vectors = np.array(list(map(self._vector, identities))).reshape(-1, len(self._zero))
        return vectors, np.array(list(map(self._density, identities)))

    def _stack_liking(self, items: tuple[Item, ...]) -> np.ndarray:
        return np.array(list(map(self.liking, items))).reshape(-1, self._learnt.liking.shape[1])

    def _measure_density(self, identity: int | Item) -> float:
        """The standard deviation of an item's cosines with typical items, relative to the usual."""
        if not (vector := self._vector(identity)).any():
            return 1.0
        covariance, usual = self._typical_spread
        spread = float(np.sqrt(max(vector @ covariance @ vector, 0)))
        return max(spread / usual, _MIN_DENSITY) if usual else 1.0

    def _place(self, identity: int | Item) -> np.ndarray:
        if isinstance(identity, Item) and not identity.title:
            return self._zero
        blend = self._blend(identity)
        return unit(blend - self._mean_vector) if blend.any() else blend

    def _blend(self, identity: int | Item) -> np.ndarray:
        """The weighted mean of an item's learnt vector and of the vector of its content."""
        if isinstance(identity, Item):
            item = identity
            learnt = self._zero
            trust = 0.0
        else:
            item = self._item_at(identity)
            learnt = self._learnt.vectors[identity]
            trust = _trust(item.popularity or 0)
        content = self._zero
        for feature in _features(item):
            content = content + _FEATURE_WEIGHT[feature[0]] * self.centroid(feature)
        return unit(trust * learnt + (1 - trust) * content)

    def _row(self, item: Item) -> int | None:
        """The row of an item's learnt vector. Year and brand tell a remake from its original."""
        for row in self._rows.get(item.title, ()):
            if _is_same(item, self._item_at(row)):
                return row
        return None

    def _centroid(self, feature: ContentFeature) -> np.ndarray:
        """The mean vector of the sample's items that have the feature."""
        kind, value = feature
        vocabulary = self._vocabulary
        indexes = {"category": vocabulary.categories, "brand": vocabulary.brands}
        if kind == "year":
            members = np.flatnonzero(vocabulary.years == int(value)).tolist()
        else:
            members = indexes.get(kind, vocabulary.terms).get(value, [])
        vectors, trust = self._sample
        weights = trust[members, None]
        return np.asarray((vectors[members] * weights).sum(axis=0) / (weights.sum() + _PRIOR_ITEMS))

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        """For each item of the vocabulary's sample, its learnt vector and that vector's weight."""
        items = self._vocabulary.items
        learnt = self._learnt.vectors
        vectors = np.zeros((len(items), len(self._zero)), np.float32)
        for n, item in enumerate(items):
            rows = self._rows.get(item.title, ())
            row = rows[0] if len(rows) == 1 else self._row(item)
            if row is not None:
                vectors[n] = learnt[row]
        trust = np.array([_trust(item.popularity or 0) for item in items], np.float32)
        return vectors, trust * vectors.any(axis=1)

    @cached_property
    def _typical_items(self) -> tuple[list[Item], np.ndarray]:
        """A sample that stands for what people choose, and a weight for each of its items.

        Each item has a fixed lot, which is held against its share of the events. So a few more
        events leave the sample nearly as it was.
        """
        items = self._vocabulary.items
        shares = self._vocabulary.event_shares
        chances = np.minimum(shares * _TYPICAL_ITEMS, 1)
        lots = np.array([derive_seed("typical", item.id) for item in items]) / 2**60
        drawn = np.flatnonzero(lots < chances)
        weights = shares[drawn] / chances[drawn]
        return [items[n] for n in drawn.tolist()], weights / weights.sum()

    @cached_property
    def _mean_vector(self) -> np.ndarray:
        """The mean of the typical items. Unless it is subtracted, all items are a little alike."""
        items, weights = self._typical_items
        blends = [self._blend(self._identity(item)) for item in items]
        return np.asarray(weights @ np.reshape(blends, (-1, len(self._zero))), np.float32)

    @cached_property
    def _typical_spread(self) -> tuple[np.ndarray, float]:
        """The covariance of typical items' vectors, and the usual deviation of their cosines."""
        items, weights = self._typical_items
        vectors = np.reshape([self.vector(item) for item in items], (-1, len(self._zero)))
        centred = vectors - weights @ vectors
        covariance = (centred.T * weights) @ centred
        variances = np.maximum(((vectors @ covariance) * vectors).sum(axis=1), 0)
        return covariance, float(weights @ np.sqrt(variances))

    @cached_property
    def _keys(self) -> list[tuple[str, int]]:
        return sorted((_title_key(title), row) for row, title in enumerate(self._learnt.titles))


def unit(vector: np.ndarray) -> np.ndarray:
    """Scale a vector to a length of 1. A vector of zeros stays as it is."""
    return vector / max(float(np.sqrt(vector.dot(vector))), 1e-6)


def _features(item: Item) -> Iterator[ContentFeature]:
    for name in item.categories:
        yield "category", name
    if item.brand:
        yield "brand", item.brand
    if item.year:
        yield "year", str(item.year)
    for term in tokenise(item.title).terms:
        yield "term", term


def _shared_content(named: Item, item: Item) -> float:
    """The similarity of two items from 0 to 1, by their brand and the overlap of categories."""
    if _is_same(item, named):
        return 1.0
    first = set(named.categories)
    second = set(item.categories)
    overlap = len(first & second) / max(len(first | second), 1)
    by_brand = _SAME_BRAND if item.brand and item.brand == named.brand else 0.0
    return by_brand + (1 - _SAME_BRAND) * overlap**2


def _trust(events: int) -> float:
    """The weight of a learnt vector, which grows from 0 towards 1 with the item's events."""
    return events / (events + _HALF_TRUST)


def _is_same(shown: Item, known: Item) -> bool:
    """Whether an item as shown, perhaps with some fields hidden, is this item of the catalogue."""
    agree = shown.year in (None, known.year) and shown.brand in ("", known.brand)
    return agree and shown.title == known.title


def _title_key(title: str) -> str:
    """A title in the form in which titles are compared, so that “The Matrix” is “matrix”."""
    return " ".join(words(title.replace('"', "'"))).casefold().removeprefix("the ")
