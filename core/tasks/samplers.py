"""Negative samplers. Each draws distinct item positions that the user never touched.

A draw costs time in proportion to its size; the orderings behind it are made once per dataset.
"""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import cycle, islice
from weakref import WeakKeyDictionary

import numpy as np

from ..datasets import Dataset
from ..domain import Unavailable, choose, rng_for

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


Sampler = Callable[[ItemPool, np.ndarray, set[int], int, np.random.Generator], list[int]]


def uniform(
    pool: ItemPool, positives: np.ndarray, touched: set[int], count: int, rng: np.random.Generator
) -> list[int]:
    """Evenly from the whole catalogue."""
    drawn = _by_rejection(lambda n: rng.integers(pool.size, size=n), touched, count)
    return drawn or _by_enumeration(np.arange(pool.size), touched, count, rng)


def popular(
    pool: ItemPool, positives: np.ndarray, touched: set[int], count: int, rng: np.random.Generator
) -> list[int]:
    """In proportion to training count."""
    total = max(1, int(pool.cumulative[-1]))

    def draw(n: int) -> np.ndarray:
        return np.searchsorted(pool.cumulative, rng.integers(total, size=n), side="right")

    drawn = _by_rejection(draw, touched, count)
    return drawn or _by_enumeration(
        np.flatnonzero(pool.popularity), touched, count, rng, pool.popularity
    )


def niche(
    pool: ItemPool, positives: np.ndarray, touched: set[int], count: int, rng: np.random.Generator
) -> list[int]:
    """Evenly from the less popular half."""
    half = pool.by_popularity[: (pool.size + 1) // 2]
    drawn = _by_rejection(lambda n: half[rng.integers(len(half), size=n)], touched, count)
    return drawn or _by_enumeration(half, touched, count, rng)


def matched(
    pool: ItemPool, positives: np.ndarray, touched: set[int], count: int, rng: np.random.Generator
) -> list[int]:
    """For each positive in turn, from its cell of a fixed popularity × mean rating grid.

    A window centred on the positive would make it the median, and so give it away.
    """
    drawn: list[int] = []
    for positive in islice(cycle(positives.tolist()), count):
        for cell in pool.neighbourhoods(positive):
            free = [item for item in cell.tolist() if item not in touched and item not in drawn]
            if free:
                drawn.append(free[rng.integers(len(free))])
                break
    return drawn


SAMPLERS: dict[str, Sampler] = {
    "uniform": uniform,
    "popular": popular,
    "niche": niche,
    "matched": matched,
}

_pools: WeakKeyDictionary[Dataset, ItemPool] = WeakKeyDictionary()
_pools_lock = threading.Lock()


def draw_negatives(
    dataset: Dataset,
    sampler: str,
    *,
    positives: np.ndarray,
    touched: set[int],
    count: int,
    rng: np.random.Generator,
) -> list[int]:
    """`count` item positions, or `Unavailable` if the sampler has too few to offer."""
    draw = SAMPLERS[choose("sampler", sampler, SAMPLERS)]
    with _pools_lock:
        if dataset not in _pools:
            _pools[dataset] = ItemPool(dataset.popularity, dataset.item_ratings)
        pool = _pools[dataset]
    drawn = draw(pool, positives, touched, count, rng)
    if len(drawn) < count:
        raise Unavailable(
            f"The {sampler} sampler needs {count} items that the user never touched, and "
            f"'{dataset.name}' offers only {len(drawn)}. Its profiles can still be read, and with "
            "ratings the rating task can be run."
        )
    return drawn


def _by_rejection(draw: Callable[[int], np.ndarray], touched: set[int], count: int) -> list[int]:
    """Draw, discarding touched items and repeats. Empty if too few turn up."""
    kept: dict[int, None] = {}
    for _ in range(_ROUNDS):
        kept |= dict.fromkeys(item for item in draw(3 * count).tolist() if item not in touched)
        if len(kept) >= count:
            return list(kept)[:count]
    return []


def _by_enumeration(
    allowed: np.ndarray,
    touched: set[int],
    count: int,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
) -> list[int]:
    """The slow way, for a user who has touched most of the allowed items."""
    free = np.setdiff1d(allowed, list(touched))
    if len(free) <= count:
        return list(free.tolist())
    shares = None if weights is None else weights[free] / weights[free].sum()
    return list(rng.choice(free, count, replace=False, p=shares).tolist())
