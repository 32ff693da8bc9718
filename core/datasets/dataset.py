"""A stored interaction log, split into training and held-out events."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
import pandas as pd

from ..domain import (
    CONTENT_FIELDS,
    Event,
    History,
    Item,
    Json,
    Levels,
    Scale,
    TraitscopeError,
    UnknownChoice,
    digest,
)
from .report import ImportReport
from .split import Split
from .storage import layout
from .storage.index import Index
from .storage.parts import write_part
from .storage.review_texts import ReviewReader
from .storage.vectors import StoredVectors, learn_once, needed

_ITEMS_KEPT = 60_000

_opened: "WeakSet[Dataset]" = WeakSet()
_opening = threading.Lock()


class Dataset:
    """A stored interaction log. It is read-only, safe to share between threads, and quick to open.

    Users and items have *positions*, from 0, by which the arrays here are indexed. Only `history`,
    `item_positions`, `held_out_events` and the counts of events know of held-out events.
    """

    def __init__(self, folder: Path, name: str, description: str | None, facts: Json) -> None:
        self.folder = folder
        self.name = name
        self.fingerprint: str = facts["fingerprint"]
        self.description: str = description or facts["description"]
        self.fields: tuple[str, ...] = tuple(facts["fields"])
        self.scale = _scale(facts)
        self.mean_rating: float | None = facts["mean_rating"]
        self.top_categories: tuple[str, ...] = tuple(facts["top_categories"])
        self.has_times: bool = facts["has_times"]
        self.split = Split(*facts.get("split", ()))
        self.source: str = facts["source"]
        self.report = ImportReport.from_json(facts["report"])
        self.partial: bool = facts["partial"]  # true of a `subset`
        self._facts = facts
        self._mapped: Index | None = None
        self._reviews = ReviewReader(folder / layout.REVIEWS)
        self._items: dict[int, Item] = {}
        self._positions: dict[str, int] = {}
        self._vectors: StoredVectors | None = None
        self._shuffles: dict[int, np.ndarray] = {}
        self.train_counts = self._index.train_counts
        self.popularity = self._index.popularity
        self.item_ratings = self._index.item_ratings
        self.n_users = len(self.train_counts)
        self.n_items = len(self.popularity)
        self.n_events = int(self._index.starts[-1])
        self.one_person = self.n_users == 1 and not self.partial
        if self.one_person:
            # An item's mean rating would be the person's own, and its count would tell their
            # training items from the held-out ones. So items have neither.
            self.fields = tuple(name for name in self.fields if name in CONTENT_FIELDS)
        with _opening:
            _opened.add(self)

    @classmethod
    def open(cls, folder: Path | str, *, name: str, description: str | None = None) -> "Dataset":
        """Open the dataset in a folder. A `description` replaces the one stored at import."""
        try:
            return cls(Path(folder), name, description, layout.read_facts(Path(folder)))
        except (KeyError, TypeError) as error:
            raise layout.damaged(Path(folder), "its metadata is incomplete") from error

    def close(self) -> None:
        """Let go of the dataset's files. They are opened again if it is used again."""
        self._mapped = None
        self._reviews.close()

    @property
    def _index(self) -> Index:
        index = self._mapped or Index(self.folder)
        self._mapped = index
        return index

    def set_origin(self, origin: Json) -> None:
        """Set what may differ between two imports that share a folder, such as the report."""
        self.split = Split(*origin.get("split", astuple(self.split)))
        self.source = origin["source"]
        self.report = ImportReport.from_json(origin["report"])

    def __repr__(self) -> str:
        counts = f"{self.n_users:,} users, {self.n_items:,} items, {self.n_events:,} events"
        return f"<Dataset {self.name}: {counts}>"

    def __contains__(self, user: str) -> bool:
        return self._index.user_position(user) is not None

    @cached_property
    def held_out_counts(self) -> np.ndarray:
        """Each user's number of held-out events."""
        return np.diff(self._index.starts) - self.train_counts

    @cached_property
    def testable(self) -> np.ndarray:
        """Marks the users who have both a training event and a held-out one."""
        return np.asarray((self.train_counts > 0) & (self.held_out_counts > 0))

    @cached_property
    def period(self) -> tuple[float, float] | None:
        """The times of the first and the last event."""
        times = self._index.events["time"]
        return (float(np.nanmin(times)), float(np.nanmax(times))) if self.has_times else None

    @cached_property
    def sample(self) -> Sequence[Item]:
        """Up to 12,000 items that have a training event, chosen by a hash of the id."""
        return tuple(self.items_at(self._index.sampled))

    def user_position(self, user: str) -> int:
        """Find the position of a user's id."""
        position = self._index.user_position(user)
        if position is None:
            first = self.user_ids(range(min(self.n_users, 10)))
            raise UnknownChoice("user", user, first, self.n_users)
        return position

    def user_ids(self, positions: Iterable[int]) -> list[str]:
        """Look up the ids of the users at these positions."""
        return self._index.users.take(np.fromiter(positions, np.int64)).to_pylist()

    def shuffled_users(self, seed: int) -> np.ndarray:
        """List the users' positions by a hash of seed and id, which other users cannot change."""
        if (order := self._shuffles.get(seed)) is None:
            ids = self._index.users.to_numpy(zero_copy_only=False)
            hashes = pd.util.hash_array(ids, hash_key=digest("users", seed)[:16], categorize=False)
            order = np.argsort(hashes, kind="stable")
            self._shuffles = {seed: order}
        return order

    def active_spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Give the time of each user's first event, and of their last."""
        times = self._index.events["time"]
        starts = self._index.starts[:-1]
        return np.fmin.reduceat(times, starts), np.fmax.reduceat(times, starts)

    def search_users(self, query: str = "", limit: int = 50) -> pd.DataFrame:
        """Users whose id starts with `query` or, if none does, contains it, in any case.

        An exact match comes first and the rest are in natural order.
        """
        query = query.strip()
        found = np.arange(min(limit, self.n_users))
        if query:
            found = self._index.users_starting(query)
            if not len(found):
                found = self._index.users_containing(query).astype(np.int64)
            found = np.sort(np.partition(found, limit)[:limit] if len(found) > limit else found)
            if (exact := self._index.user_position(query)) is not None:
                found = np.concatenate([[exact], found[found != exact]])[:limit]
        events = self._index.starts[found + 1] - self._index.starts[found]
        train = self.train_counts[found]
        users = pd.array(self.user_ids(found), dtype="str")
        return pd.DataFrame(
            {"user": users, "events": events, "train": train, "held_out": events - train}
        )

    def users_containing(self, text: str) -> np.ndarray:
        """The positions of the users whose id contains the text, in any case."""
        return self._index.users_containing(text).astype(np.int64)

    def items_named(self, text: str) -> np.ndarray:
        """The positions of the items whose title contains the text, or whose id it is."""
        return self._index.items_named(text)

    @cached_property
    def has_reviews(self) -> bool:
        """Whether any event has a review text."""
        return self._reviews.count() > 0

    def history(self, user: str) -> History:
        """Read a user's events, split into training and held-out ones."""
        start, cut, end = self._span(self.user_position(user))
        columns = {name: values[start:end] for name, values in self._index.events.items()}
        events = tuple(
            map(
                Event,
                self.items_at(columns["item"]),
                _optional(columns["rating"]),
                _optional(columns["time"]),
                self._reviews.tidy_at(columns["review"].tolist()),
            )
        )
        return History(user, events[: cut - start], events[cut - start :])

    def item_positions(self, user: str) -> tuple[np.ndarray, np.ndarray]:
        """The user's training items and held-out items, in history order."""
        start, cut, end = self._span(self.user_position(user))
        items = self._index.events["item"]
        return items[start:cut].copy(), items[cut:end].copy()

    def items_at(self, positions: Iterable[int]) -> list[Item]:
        """Read the items at these positions."""
        wanted = np.fromiter(positions, np.int64).tolist()
        known = self._items
        if len(known) > _ITEMS_KEPT:
            known = self._items = {}  # replaced, not cleared: other threads may be reading it
            self._positions = {}
        if missing := [position for position in wanted if position not in known]:
            rows = self._index.item_rows(missing)
            known.update({at: _item(row, self.one_person) for at, row in rows.items()})
            self._positions.update({known[at].id: at for at in missing})
        return [known[position] for position in wanted]

    def positions_of(self, ids: Iterable[str]) -> list[int]:
        """The position of each item, in order."""
        known = self._positions
        positions = []
        for item in ids:
            position = known[item] if item in known else self._index.item_position(item)
            if position is None:
                raise TraitscopeError(f"The dataset '{self.name}' has no item '{item}'.")
            positions.append(position)
        return positions

    def find_items(self, ids: Sequence[str]) -> np.ndarray:
        """Look up many ids at once, giving -1 for each that the dataset lacks."""
        return self._index.item_positions(ids)

    def items(self, ids: Iterable[str]) -> dict[str, Item]:
        """The items with these ids. Ids that the dataset lacks are left out."""
        positions = (self._index.item_position(item) for item in dict.fromkeys(ids))
        return {item.id: item for item in self.items_at(at for at in positions if at is not None)}

    def training_events(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """User positions, item positions and ratings (NaN where an event has none)."""
        events = self._index.events
        train = training_mask(np.diff(self._index.starts), self.train_counts)
        ratings = events["rating"][train] if self.scale else None
        return events["user"][train], events["item"][train], ratings

    def held_out_events(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """User positions, item positions and times, by user. Only for setting tests."""
        events = self._index.events
        held_out = ~training_mask(np.diff(self._index.starts), self.train_counts)
        return events["user"][held_out], events["item"][held_out], events["time"][held_out]

    def item_vectors(
        self, on_progress: Callable[[float, str], object] | None = None
    ) -> StoredVectors:
        """Give the item vectors, which are learnt from training events on first use and stored.

        A dataset without titles has none.
        """
        if self._vectors is None:
            if "title" in self.fields and not self.partial:
                learn_once(self.folder, self.training_events, self.scale, on_progress)
            self._vectors = StoredVectors(self.folder, self._index, self.items_at)
        return self._vectors

    def liking_vectors(self, ids: Sequence[str]) -> np.ndarray:
        """Give these items' liking vectors, which are learnt from training ratings."""
        return self.item_vectors().liking_at(self.positions_of(ids))

    @property
    def lacks_item_vectors(self) -> bool:
        return bool(self._missing_vector_files())

    def _missing_vector_files(self) -> list[str]:
        """A whole dataset lacks none, since it can learn them."""
        if not (self.partial and "title" in self.fields):
            return []
        return [name for name in needed(self.scale) if not (self.folder / name).exists()]

    @property
    def size_text(self) -> str:
        """The dataset's size in words."""
        counts = {"user": self.n_users, "item": self.n_items, "event": self.n_events}
        return ", ".join(f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items())

    def subset(self, users: Iterable[str], folder: Path | str) -> "Dataset":
        """Write a copy with these users only, and the same fingerprint, items and statistics."""
        # A dataset is never empty, so a subset of nobody holds the first user.
        owners = dict.fromkeys(list(users) or self.user_ids([0]), self)
        self.item_vectors()  # the part takes them along, since it could not learn them
        return self._part(owners, Path(folder), self.partial or len(owners) < self.n_users)

    @staticmethod
    def join(parts: Sequence["Dataset"], folder: Path) -> "Dataset":
        """Join several subsets of one dataset. A user who is in two is taken from the earlier."""
        owners = {u: part for part in reversed(parts) for u in part.user_ids(range(part.n_users))}
        source = min(parts, key=lambda part: len(part._missing_vector_files()))
        return source._part(owners, folder, all(part.partial for part in parts))

    def _part(self, owners: dict[str, "Dataset"], folder: Path, partial: bool) -> "Dataset":
        write_part(self.folder, owners, folder, partial, self.description)
        return self.open(folder, name=self.name)

    def stored_events(self, user: str) -> tuple[dict[str, np.ndarray], list[str]]:
        """The user's rows of the events file, and the text of each one's review."""
        start, _, end = self._span(self.user_position(user))
        columns = {name: values[start:end] for name, values in self._index.events.items()}
        return columns, self._reviews.at(columns["review"].tolist())

    def _span(self, position: int) -> tuple[int, int, int]:
        start, end = self._index.starts[position : position + 2].tolist()
        return start, start + int(self.train_counts[position]), end


def close_datasets(folder: Path) -> None:
    """Close this process's datasets in a folder. Windows can't rename or delete open files."""
    with _opening:
        datasets = list(_opened)
    for dataset in datasets:
        if dataset.folder.is_relative_to(folder):
            dataset.close()


def training_mask(counts: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Mark the training events, given each user's number of events and of training events."""
    runs = np.column_stack([train, counts - train]).ravel()
    return np.repeat(np.tile([True, False], len(counts)), runs)


def _scale(facts: Json) -> Scale | None:
    if not facts.get("levels"):
        return Scale(*facts["scale"]) if facts["scale"] else None
    (low, high, step) = facts["scale"]
    (measure, unit, names) = facts["levels"]
    return Levels(low, high, step, measure, unit, tuple(names))


def _optional(values: np.ndarray) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def _item(row: tuple[Any, ...], content_only: bool) -> Item:
    id_, title, categories, year, brand, price, description, rating, popularity, _ = row
    if content_only:
        rating = popularity = None
    return Item(id_, title, tuple(categories), year, brand, price, description, rating, popularity)
