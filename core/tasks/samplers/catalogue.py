"""Negative samplers that draw from the whole catalogue by the items' training statistics."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from ...domain import rng_for
from .protocol import NegativesRequest, once_per_dataset

QUANTILE = 70  # about how many items make one popularity quantile
_ROUNDS = 6  # of rejection sampling, before the allowed items are enumerated


class ItemPool:
    """A dataset's items, arranged by their training statistics."""

    def __init__(self, popularity: np.ndarray, ratings: np.ndarray) -> None:
        self.popularity = np.asarray(popularity)
        self.ratings = np.asarray(ratings)
        self.size = len(popularity)

    @cached_property
    def cumulative(self) -> np.ndarray:
        """The running total of popularity, for drawing in proportion to it."""
        return np.cumsum(self.popularity, dtype=np.int64)

    @cached_property
    def by_popularity(self) -> np.ndarray:
        """The items, least popular first. Ties are shuffled, as item order often follows age."""
        shuffled = rng_for("stock").permutation(self.size)
        return shuffled[np.argsort(self.popularity[shuffled], kind="stable")]

    @cached_property
    def edges(self) -> np.ndarray:
        """Where each popularity quantile starts in `by_popularity`, and where the last ends."""
        return np.linspace(0, self.size, max(1, round(self.size / QUANTILE)) + 1).astype(np.int64)

    @cached_property
    def quantile_of(self) -> np.ndarray:
        """Each item's popularity quantile."""
        quantiles = np.empty(self.size, dtype=np.int32)
        quantiles[self.by_popularity] = np.repeat(range(len(self.edges) - 1), np.diff(self.edges))
        return quantiles

    def neighbourhoods(self, item: int) -> Iterator[np.ndarray]:
        """Yield ever wider sets of items that are like this one in popularity and mean rating.

        The first is the item's half, by rating, of its popularity quantile. Then comes the whole
        quantile, and then more and more quantiles around it.
        """
        quantile = int(self.quantile_of[item])
        last = len(self.edges) - 1
        members = self.by_popularity[self.edges[quantile] : self.edges[quantile + 1]]
        if not np.isnan(self.ratings[members]).all():
            by_rating = members[np.argsort(self.ratings[members], kind="stable")]
            yield next(half for half in np.array_split(by_rating, 2) if item in half)
        for reach in range(last):
            low = max(0, quantile - reach)
            high = min(last, quantile + reach + 1)
            yield self.by_popularity[self.edges[low] : self.edges[high]]


_pool = once_per_dataset(lambda dataset: ItemPool(dataset.popularity, dataset.item_ratings))


def uniform(request: NegativesRequest) -> list[int]:
    """Draw uniformly from the whole catalogue."""
    size = request.dataset.n_items
    drawn = _by_rejection(request, lambda n: request.rng.integers(size, size=n))
    return drawn or _by_enumeration(request, np.arange(size))


def popular(request: NegativesRequest) -> list[int]:
    """Draw items in proportion to their number of training events."""
    pool = _pool(request.dataset)
    total = max(1, int(pool.cumulative[-1]))

    def propose(n: int) -> np.ndarray:
        return np.searchsorted(pool.cumulative, request.rng.integers(total, size=n), side="right")

    drawn = _by_rejection(request, propose)
    return drawn or _by_enumeration(request, np.flatnonzero(pool.popularity), pool.popularity)


def niche(request: NegativesRequest) -> list[int]:
    """Draw uniformly from the less popular half of the catalogue."""
    pool = _pool(request.dataset)
    half = pool.by_popularity[: (pool.size + 1) // 2]
    drawn = _by_rejection(request, lambda n: half[request.rng.integers(len(half), size=n)])
    return drawn or _by_enumeration(request, half)


def matched(request: NegativesRequest) -> list[int]:
    """Draw items that match each positive in turn in popularity and mean rating.

    They come from the positive's cell of a fixed grid. A window centred on the positive would make
    it the median of the candidates, and so give it away.
    """
    drawn: list[int] = []
    for positive in islice(cycle(request.positives.tolist()), request.count):
        for cell in _pool(request.dataset).neighbourhoods(positive):
            free = [i for i in cell.tolist() if i not in request.touched and i not in drawn]
            if free:
                drawn.append(free[request.rng.integers(len(free))])
                break
    return drawn


def _by_rejection(request: NegativesRequest, propose: Callable[[int], np.ndarray]) -> list[int]:
    """Take proposals, discarding touched items and repeats. Empty if too few turn up."""
    kept: dict[int, None] = {}
    for _ in range(_ROUNDS):
        proposed = propose(3 * request.count).tolist()
        kept |= dict.fromkeys(item for item in proposed if item not in request.touched)
        if len(kept) >= request.count:
            return list(kept)[: request.count]
    return []


def _by_enumeration(
    request: NegativesRequest, allowed: np.ndarray, weights: np.ndarray | None = None
) -> list[int]:
    """List the allowed items and draw from them. It is slow, but works when few are untouched."""
    free = np.setdiff1d(allowed, list(request.touched))
    if len(free) <= request.count:
        return list(free.tolist())
    shares = None if weights is None else weights[free] / weights[free].sum()
    return list(request.rng.choice(free, request.count, replace=False, p=shares).tolist())
