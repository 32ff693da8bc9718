"""Which items are alike, as somebody who knows the catalogue would say from their titles."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..domain import Item, ItemVectors
from .vocabulary import Vocabulary, main_title, short_title, tokenise
from .words import words

Feature = tuple[str, str]

# How much each of an item's features counts in the vector that its content gives it.
_FEATURE_WEIGHT = {"category": 0.4, "brand": 1.0, "term": 0.4, "year": 0.4}
_HALF_TRUST = 8  # training events at which an item's own vector and its content weigh the same
_PRIOR_ITEMS = 3  # shrinks the vector of a feature that few items have
_AVERAGED = 600
_SAME_MAKER = 0.6
_LEAST_CROWDING = 0.4  # so that a lone item's chance cosines are not blown up
_NAMESAKES = 8  # items told apart under one title; a shop may have thousands called "T-shirt"
_NAME_LENGTHS = (40, 56, 72, 200)


class ItemKnowledge:
    """A unit vector for any item with a title. Items are found by title, never by id.

    Content stands in for a new or rare item: the mean vectors of the items that share its maker,
    categories, year and words. An item whose title is hidden has a vector of zeros.
    """

    def __init__(self, learnt: ItemVectors, vocabulary: Vocabulary) -> None:
        self._learnt = learnt
        self._vocabulary = vocabulary
        self._zero = np.zeros(learnt.vectors.shape[1], np.float32)
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, title in enumerate(learnt.titles):
            if title and len(self._rows[title]) < _NAMESAKES:
                self._rows[title].append(row)
        self.find = lru_cache(maxsize=20_000)(self._find)
        self.vector = lru_cache(maxsize=30_000)(self._vector)
        self.named = lru_cache(maxsize=20_000)(self._named)
        self.centroid = lru_cache(maxsize=10_000)(self._centroid)
        self._crowding = lru_cache(maxsize=30_000)(self._measure_crowding)
        self._stacked = lru_cache(maxsize=64)(self._stack)

    def likeness(self, name: str, items: Sequence[Item]) -> list[float]:
        """From 0 to 1, how like the named title each item is.

        An item in a crowded part of the catalogue is near to many titles, so its nearness to this
        one says less. Its cosine is divided by how crowded that part is.
        """
        if self._vocabulary.catalogue.one_person:  # nobody else's choices say what is alike
            named = self.find(name)
            return [_shared_content(named, item) if named and item.title else 0.0 for item in items]
        vectors, crowding = self._stacked(tuple(items))
        # Summed row by row, so that an item's place in the matrix cannot change the last digit.
        cosines = np.maximum(np.add.reduce(vectors * self.named(name), axis=1), 0)
        # However crowded, an item is still like itself and its near twins.
        return list(np.minimum(np.maximum(cosines / crowding, cosines**4), 1).tolist())

    def known(self, item: Item) -> Item | None:
        """The catalogue's item of this title, with all its fields."""
        row = self._row(item)
        return None if row is None else self._learnt.item(row)

    def name(self, item: Item) -> str:
        """The shortest form of the title that tells it from others; empty if none does."""
        known = self._row(item) is not None
        for name in (short_title(item.title, length) for length in _NAME_LENGTHS):
            found = self.find(name)
            if (found and _is_same(item, found)) if known else not found:
                return name
        return ""

    def features(self, item: Item) -> Iterator[Feature]:
        yield from (("category", name) for name in item.categories)
        yield from [("brand", item.brand)] if item.brand else []
        yield from [("year", str(item.year))] if item.year else []
        yield from (("term", term) for term in tokenise(item.title).terms)

    def _find(self, name: str) -> Item | None:
        """The item that a trait means by a title. Of several, the most chosen.

        The name may leave out a subtitle, or be cut short with "…".
        """
        key = _key(name)
        keys = self._keys
        if not key:
            return None
        near = keys[bisect_left(keys, (key,)) : bisect_left(keys, (key + "\U0010ffff",))]
        if name.endswith(("…", "...")):
            rows = [row for _, row in near]
        else:
            titles = self._learnt.titles
            rows = [row for whole, row in near if whole == key]
            rows = rows or [row for _, row in near if _key(main_title(titles[row])) == key]
        return self._learnt.item(min(rows)) if rows else None

    def _named(self, name: str) -> np.ndarray:
        return self.vector(self.find(name) or Item("", name))

    def _stack(self, items: tuple[Item, ...]) -> tuple[np.ndarray, np.ndarray]:
        vectors = np.array([self.vector(item) for item in items]).reshape(-1, len(self._zero))
        return vectors, np.array([self._crowding(item) for item in items])

    def _measure_crowding(self, item: Item) -> float:
        """The spread of its cosines with what people choose, where the usual spread is 1."""
        if not (vector := self.vector(item)).any():
            return 1.0
        chosen, usual = self._crowd
        spread = float((chosen @ vector).std())
        return max(spread / usual, _LEAST_CROWDING) if usual else 1.0

    def _vector(self, item: Item) -> np.ndarray:
        blend = self._blend(item) if item.title else self._zero
        return unit(blend - self._middle) if blend.any() else blend

    def _blend(self, item: Item) -> np.ndarray:
        own = self._zero
        trust = 0.0
        if (row := self._row(item)) is not None:
            item = self._learnt.item(row)
            own = self._learnt.vectors[row]
            trust = _trust(item.popularity or 0)
        parts = (_FEATURE_WEIGHT[f[0]] * self.centroid(f) for f in self.features(item))
        return unit(trust * own + (1 - trust) * sum(parts, self._zero))

    def _row(self, item: Item) -> int | None:
        """A remake has its original's title, so year and maker must agree where they are shown."""
        rows = self._rows.get(item.title, ())
        return next((row for row in rows if _is_same(item, self._learnt.item(row))), None)

    def _centroid(self, feature: Feature) -> np.ndarray:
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
        """For each item of the vocabulary's sample, its own vector and how far that is trusted."""
        items = self._vocabulary.items
        learnt = self._learnt.vectors
        vectors = np.zeros((len(items), len(self._zero)), np.float32)
        for n, item in enumerate(items):
            rows = self._rows.get(item.title, ())
            if (row := rows[0] if len(rows) == 1 else self._row(item)) is not None:
                vectors[n] = learnt[row]
        trust = np.array([_trust(item.popularity or 0) for item in items], np.float32)
        return vectors, trust * vectors.any(axis=1)

    @cached_property
    def _chosen(self) -> list[Item]:
        """An even sample of what people choose."""
        vocabulary = self._vocabulary
        points = (np.arange(_AVERAGED) + 0.5) / _AVERAGED
        chosen = np.searchsorted(np.cumsum(vocabulary.event_shares)[:-1], points)
        return [vocabulary.items[n] for n in chosen]

    @cached_property
    def _middle(self) -> np.ndarray:
        """The mean of what people choose. Without it, all items would be a little alike."""
        return np.asarray(np.mean([self._blend(item) for item in self._chosen], axis=0))

    @cached_property
    def _crowd(self) -> tuple[np.ndarray, float]:
        """The vectors of what people choose, and the median spread of one's cosines with all."""
        vectors = np.array([self.vector(item) for item in self._chosen])
        return vectors, float(np.median((vectors @ vectors.T).std(axis=1)))

    @cached_property
    def _keys(self) -> list[tuple[str, int]]:
        return sorted((_key(title), row) for row, title in enumerate(self._learnt.titles))


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.sqrt(vector.dot(vector))), 1e-6)


def _shared_content(a: Item, b: Item) -> float:
    """From 0 to 1: a common maker says most, and then how far the categories coincide."""
    if _is_same(b, a):
        return 1.0
    ours = set(a.categories)
    theirs = set(b.categories)
    overlap = len(ours & theirs) / max(len(ours | theirs), 1)
    return _SAME_MAKER * (a.brand == b.brand != "") + (1 - _SAME_MAKER) * overlap**2


def _trust(events: int) -> float:
    return events / (events + _HALF_TRUST)


def _is_same(shown: Item, known: Item) -> bool:
    agree = shown.year in (None, known.year) and shown.brand in ("", known.brand)
    return agree and shown.title == known.title


def _key(title: str) -> str:
    """The same for “The Matrix” and “matrix”."""
    return " ".join(words(title.replace('"', "'"))).casefold().removeprefix("the ")
