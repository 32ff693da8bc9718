"""The real items among which a new one is offered.

They are of about its age and price, and are drawn as people choose: the popular more often. Only a
quarter are also of its kind. Among nothing but horror films, one more would appeal to horror fans
no more than to anybody else.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...domain import CONTENT_FIELDS, Item, Question, Unavailable, digest, rng_for
from ...reading.vocabulary import text_of, tokenise
from ...tasks import task_named

TASK = "ranking"  # the agent's first place is its choice
SHELF = 5  # the item, and the rivals that one agent sees with it
RIVALS = 16
_CLOSE = 4
_COMPARABLE = 0.25
_FEWEST_COMPARABLE = 100


@dataclass(frozen=True)
class Offer:
    """An item and its rivals. All show the same fields, so that none stands out as the new one."""

    item: Item
    rivals: tuple[Item, ...]

    def question(self, user: str, had: Collection[str], seed: int, number: int) -> Question:
        """Draw a shelf in a random order, avoiding rivals that the user `had` in training."""
        rng = rng_for(seed, user, "shelf", number)
        drawn = (self.rivals[n] for n in rng.permutation(len(self.rivals)))
        shelf = [self.item, *sorted(drawn, key=lambda rival: rival.id in had)[: SHELF - 1]]
        key = digest(seed, user, self.item.id, number)
        return task_named(TASK).question((shelf[n] for n in rng.permutation(SHELF)), key)


class Market:
    """The items that can be rivals. Like items get the same ones, so that they can be compared."""

    def __init__(self, items: Sequence[Item], seed: int) -> None:
        if len(items) < SHELF - 1:
            raise Unavailable(f"It takes {SHELF - 1} real items to offer a new one among.")
        self._items = items
        self._years = np.array([item.year for item in items], float)
        self._prices = np.log1p(np.array([item.price for item in items], float).clip(0))
        popularity = np.array([item.popularity or 1 for item in items])
        self._luck = rng_for(seed, "rivals").exponential(size=len(items)) / popularity

    def offer(self, item: Item, fields: Collection[str]) -> Offer:
        """Choose an item's rivals. They show those of the `fields` that the item has."""
        shown = [name for name in given_fields(item) if name in fields]
        item = item.showing(shown)
        distance = np.zeros(len(self._items))
        price = None if item.price is None else np.log1p(max(item.price, 0))
        for column, value in ((self._years, item.year), (self._prices, price)):
            if value is not None and not np.isnan(column).all():
                away = np.abs(column - value) / (np.nanstd(column) or 1)
                distance += np.where(np.isnan(away), np.inf, away)
        enough = min(len(distance), max(_FEWEST_COMPARABLE, int(_COMPARABLE * len(distance))))
        near = np.flatnonzero(distance <= np.sort(distance)[enough - 1])
        drawn = [self._items[n] for n in near[np.argsort(self._luck[near])]]
        kind = _kind(item, bool(item.categories))

        def likeness(other: Item) -> float:
            theirs = _kind(other, bool(item.categories))
            return len(kind & theirs) / (len(kind | theirs) or 1)

        close = sorted(drawn, key=likeness, reverse=True)[:_CLOSE]
        rivals = list(dict.fromkeys([*close, *drawn[:RIVALS]]))[:RIVALS]
        return Offer(item, tuple(rival.showing(shown) for rival in rivals))


def given_fields(item: Item) -> list[str]:
    """List the content fields for which an item has a value."""
    return [name for name in CONTENT_FIELDS if getattr(item, name) not in (None, "", ())]


def _kind(item: Item, by_category: bool) -> set[str]:
    return set(item.categories if by_category else tokenise(text_of(item)).terms)
