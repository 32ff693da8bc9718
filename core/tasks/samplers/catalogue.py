"""Samplers that go by the items' training statistics."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from ...domain import rng_for
from .protocol import Draw, once_per_dataset

QUANTILE = 70
_ROUNDS = 6


class ItemPool:
    """A dataset's items, arranged by their training statistics."""

    def __init__(self, popularity: np.ndarray, ratings: np.ndarray) -> None:
        self.popularity = np.asarray(popularity)
        self.ratings = np.asarray(ratings)
        self.size = len(popularity)

    @cached_property
    def cumulative(self) -> np.ndarray:
        return np.cumsum(self.popularity, dtype=np.int64)

    @cached_property
    def by_popularity(self) -> np.ndarray:
        """Least popular first. Ties are shuffled, as item order often follows age or category."""
        shuffled = rng_for("stock").permutation(self.size)
        return shuffled[np.argsort(self.popularity[shuffled], kind="stable")]

    @cached_property
    def edges(self) -> np.ndarray:
        """Where each popularity quantile starts in `by_popularity`, and where the last ends."""
        return np.linspace(0, self.size, max(1, round(self.size / QUANTILE)) + 1).astype(np.int64)

    @cached_property
    def quantile_of(self) -> np.ndarray:
        quantiles = np.empty(self.size, dtype=np.int32)
        quantiles[self.by_popularity] = np.repeat(range(len(self.edges) - 1), np.diff(self.edges))
        return quantiles

    def neighbourhoods(self, item: int) -> Iterator[np.ndarray]:
        """The item's cell of the grid, then its whole quantile, then ever more quantiles."""
        quantile, last = int(self.quantile_of[item]), len(self.edges) - 1
        members = self.by_popularity[self.edges[quantile] : self.edges[quantile + 1]]
        if not np.isnan(self.ratings[members]).all():
            by_rating = members[np.argsort(self.ratings[members], kind="stable")]
            yield next(half for half in np.array_split(by_rating, 2) if item in half)
        for reach in range(last):
            low, high = max(0, quantile - reach), min(last, quantile + reach + 1)
            yield self.by_popularity[self.edges[low] : self.edges[high]]


_pool = once_per_dataset(lambda dataset: ItemPool(dataset.popularity, dataset.item_ratings))


def uniform(draw: Draw) -> list[int]:
    """Evenly from the whole catalogue."""
    size = draw.dataset.n_items
    drawn = _by_rejection(draw, lambda n: draw.rng.integers(size, size=n))
    return drawn or _by_enumeration(draw, np.arange(size))


def popular(draw: Draw) -> list[int]:
    """In proportion to training count."""
    pool = _pool(draw.dataset)
    total = max(1, int(pool.cumulative[-1]))

    def propose(n: int) -> np.ndarray:
        return np.searchsorted(pool.cumulative, draw.rng.integers(total, size=n), side="right")

    drawn = _by_rejection(draw, propose)
    return drawn or _by_enumeration(draw, np.flatnonzero(pool.popularity), pool.popularity)


def niche(draw: Draw) -> list[int]:
    """Evenly from the less popular half."""
    pool = _pool(draw.dataset)
    half = pool.by_popularity[: (pool.size + 1) // 2]
    drawn = _by_rejection(draw, lambda n: half[draw.rng.integers(len(half), size=n)])
    return drawn or _by_enumeration(draw, half)


def matched(draw: Draw) -> list[int]:
    """For each positive in turn, from its cell of a fixed popularity × mean rating grid.

    A window centred on the positive would make it the median, and so give it away.
    """
    drawn: list[int] = []
    for positive in islice(cycle(draw.positives.tolist()), draw.count):
        for cell in _pool(draw.dataset).neighbourhoods(positive):
            free = [i for i in cell.tolist() if i not in draw.touched and i not in drawn]
            if free:
                drawn.append(free[draw.rng.integers(len(free))])
                break
    return drawn


def _by_rejection(draw: Draw, propose: Callable[[int], np.ndarray]) -> list[int]:
    """Take proposals, discarding touched items and repeats. Empty if too few turn up."""
    kept: dict[int, None] = {}
    for _ in range(_ROUNDS):
        proposed = propose(3 * draw.count).tolist()
        kept |= dict.fromkeys(item for item in proposed if item not in draw.touched)
        if len(kept) >= draw.count:
            return list(kept)[: draw.count]
    return []


def _by_enumeration(
    draw: Draw, allowed: np.ndarray, weights: np.ndarray | None = None
) -> list[int]:
    """The slow way, for a user who has touched most of the allowed items."""
    free = np.setdiff1d(allowed, list(draw.touched))
    if len(free) <= draw.count:
        return list(free.tolist())
    shares = None if weights is None else weights[free] / weights[free].sum()
    return list(draw.rng.choice(free, draw.count, replace=False, p=shares).tolist())
