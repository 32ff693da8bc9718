"""Items, and what users did with them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np


CONTENT_FIELDS = ("title", "categories", "year", "brand", "price", "description")
FIELDS = (*CONTENT_FIELDS, "rating", "popularity")


def user_name(user: str, *, capital: bool = False) -> str:
    """Name a user in a sentence. A personal export's only user, "me", is "this person"."""
    name = "this person" if user == "me" else f"user {user}"
    return name[0].upper() + name[1:] if capital else name


@dataclass(frozen=True, slots=True)
class Item:
    """A catalogue entry. Every field but `id` may be empty, or hidden from an agent.

    `brand` is whoever makes it: a brand, an author, a studio. `rating` (the mean) and
    `popularity` (the count) come from training events only.
    """

    id: str
    title: str = ""
    categories: tuple[str, ...] = ()
    year: int | None = None
    brand: str = ""
    price: float | None = None
    description: str = ""
    rating: float | None = None
    popularity: int | None = None

    def __hash__(self) -> int:
        return hash(self.id)  # items key many caches, and all fields take ten times as long

    def showing(self, fields: Collection[str]) -> Item:
        """Return a copy that has only the id and the named fields."""
        return _showing(self, tuple(fields))

    @property
    def label(self) -> str:
        """The item's display name: its title, or else its id."""
        return self.title or f"Item {self.id}"


@lru_cache(maxsize=30_000)  # the same items are offered to many users
def _showing(item: Item, fields: tuple[str, ...]) -> Item:
    return Item(item.id, **{name: getattr(item, name) for name in fields})


@dataclass(frozen=True, slots=True)
class Scale:
    """A rating scale. `step` is 0 when ratings are continuous."""

    low: float
    high: float
    step: float = 1.0

    def snap(self, value: float) -> float:
        """Round a value to the nearest rating on the scale."""
        if self.step:
            value = self.low + round((value - self.low) / self.step) * self.step
        return round(min(self.high, max(self.low, value)), 6)

    @property
    def noticeable(self) -> float:
        """The smallest move that counts as a change: a quarter star on a five-star scale."""
        return (self.high - self.low + self.step) / 20


@dataclass(frozen=True, slots=True)
class Event:
    """One interaction. `time` is in Unix seconds.

    In a window, a `standout` is an earlier event that was added for its very high or low rating.
    """

    item: Item
    rating: float | None = None
    time: float | None = None
    review: str = ""
    standout: bool = False


@dataclass(frozen=True, slots=True)
class CategoryTotal:
    """How many of a person's events are in a category, and their mean rating there.

    The total of all their events has no `category`.
    """

    category: str
    events: int
    rating: float | None


def category_totals(events: Sequence[Event]) -> tuple[CategoryTotal, ...]:
    """Total all the events, and then those of each category, the largest first."""
    groups: dict[str, list[Event]] = {"": list(events)}
    for event in events:
        for category in event.item.categories:
            groups.setdefault(category, []).append(event)
    totals = []
    for category, own in groups.items():
        ratings = [event.rating for event in own if event.rating is not None]
        totals.append(CategoryTotal(category, len(own), fmean(ratings) if ratings else None))
    return tuple(sorted(totals, key=lambda total: -total.events))


class Window(tuple[Event, ...]):
    """The events that a profile is built from, oldest first: any standouts, and then the latest.

    `totals` sum up all of the person's training events. It is empty if the window has them all, or
    if no standouts were asked for.
    """

    totals: tuple[CategoryTotal, ...]

    def __new__(cls, events: Iterable[Event] = (), totals: Iterable[CategoryTotal] = ()) -> Window:
        window = super().__new__(cls, events)
        window.totals = tuple(totals)
        return window


def latest_events(window: Sequence[Event]) -> list[Event]:
    """Leave out a window's standouts, which are no fair sample of how a person chooses or rates."""
    return [event for event in window if not event.standout]


@dataclass(frozen=True, slots=True)
class History:
    """A user's events in time order: the training ones for profiles, and those held out."""

    user: str
    train: tuple[Event, ...]
    held_out: tuple[Event, ...]

    def window(self, size: int) -> tuple[Event, ...]:
        """Return the latest `size` training events, oldest first."""
        return self.train[-size:]


class ItemVectors(Protocol):
    """Item embeddings learnt from interactions: unit vectors, the most popular item first."""

    @property
    def titles(self) -> Sequence[str]: ...

    @property
    def vectors(self) -> np.ndarray: ...

    @property
    def liking(self) -> np.ndarray:
        """For the same rows, vectors learnt from who liked what. Without feedback they are zero."""

    def item(self, row: int) -> Item: ...


class Catalogue(Protocol):
    """All that an engine may know of a dataset. None of it depends on a held-out event."""

    @property
    def description(self) -> str: ...

    @property
    def fields(self) -> tuple[str, ...]:
        """Those of `FIELDS` that the dataset has."""

    @property
    def scale(self) -> Scale | None: ...

    @property
    def mean_rating(self) -> float | None: ...

    @property
    def sample(self) -> Sequence[Item]:
        """Items with a training event: all of them, or a bounded sample of a large catalogue."""

    @property
    def top_categories(self) -> tuple[str, ...]:
        """Up to 40 categories, largest first."""

    @property
    def has_times(self) -> bool: ...

    @property
    def has_reviews(self) -> bool: ...

    @property
    def one_person(self) -> bool:
        """Whether the dataset is one person's history, so that they chose every item in it."""

    @property
    def lacks_item_vectors(self) -> bool:
        """Whether this is an extract with no item vectors and too few users to learn them."""

    def item_vectors(self) -> ItemVectors: ...
