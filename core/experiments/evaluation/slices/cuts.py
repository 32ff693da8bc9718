"""The ways to cut a run's scores: by who the user is, and by what the real item is."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....datasets import Dataset
from ....domain import Item
from ....reading.vocabulary import text_of, tokenise

SEGMENT = "Segment"
HISTORY = "History length"
DRIFT = "Change of taste"
POPULARITY = "Real item's popularity"
CATEGORY = "Real item's category"
CUTS = (SEGMENT, HISTORY, DRIFT, POPULARITY, CATEGORY)
_CATEGORIES = 12
_NEARLY_ALL = 0.9
_DRIFTS = ("stayed close", "moved a little", "moved far")


@dataclass(frozen=True, slots=True)
class Cut:
    """One way to divide a run's scores. `inside` marks the slice, and `whom` names it in words."""

    by: str
    name: str
    whom: str
    inside: np.ndarray


def cuts(
    dataset: Dataset,
    users: Sequence[str],
    items: Sequence[Item],
    segments: Mapping[str, Collection[str]],
    window: int,
) -> Iterator[Cut]:
    """Yield every cut of a run's scores. `users` and `items` have an entry for each score."""
    for name, members in segments.items():
        yield Cut(SEGMENT, name, f"the segment “{name}”", np.isin(users, list(members)))

    def by_user(measure: Callable[[str], float]) -> tuple[np.ndarray, np.ndarray]:
        each = {user: measure(user) for user in set(users)}
        return np.array([each[user] for user in users]), np.array(list(each.values()))

    lengths, each = by_user(lambda user: len(dataset.item_positions(user)[0]))
    for inside in _thirds(lengths, each):
        events = f"{_span(lengths[inside])} past events"
        yield Cut(HISTORY, events, f"users with {events}", inside)

    drifts = _thirds(*by_user(lambda user: taste_drift(dataset, user, window)))
    for moved, inside in zip(_DRIFTS if len(drifts) > 2 else _DRIFTS[::2], drifts, strict=False):
        yield Cut(DRIFT, f"Taste {moved}", f"users whose taste {moved}", inside)

    counts = np.array([item.popularity or 0 for item in items])
    for inside in _thirds(counts, counts):
        chosen = f"{_span(counts[inside])} times"
        yield Cut(POPULARITY, f"Items chosen {chosen}", f"items chosen {chosen} before", inside)

    sizes = Counter(name for item in items for name in item.categories)
    telling = [name for name, size in sizes.most_common() if size < _NEARLY_ALL * len(items)]
    for name in telling[:_CATEGORIES]:
        inside = np.array([name in item.categories for item in items])
        yield Cut(CATEGORY, name, f"items in {name}", inside)


def taste_drift(dataset: Dataset, user: str, window: int) -> float:
    """Measure how far a user's taste moved between the window and the held-out events.

    It is 1 minus the cosine between their counts of categories. Items without categories count by
    the words of their titles, and with neither the result is NaN.
    """
    train, held_out = dataset.item_positions(user)
    before, after = (
        Counter(
            name
            for item in dataset.items_at(part)
            for name in item.categories or tokenise(text_of(item)).terms
        )
        for part in (train[-window:], held_out)
    )
    lengths = math.hypot(*before.values()) * math.hypot(*after.values())
    shared = sum(count * after[name] for name, count in before.items())
    return round(1 - shared / lengths, 9) if lengths else math.nan


def _thirds(values: np.ndarray, among: np.ndarray) -> list[np.ndarray]:
    """The lowest, middle and highest third. Equal values stay together, so there may be fewer."""
    if np.isnan(among).all():
        return []
    edges = np.nanquantile(among, [1 / 3, 2 / 3], method="lower")
    edges = np.where(edges < np.nanmax(among), edges, np.nextafter(edges, -np.inf))
    places = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
    return [places == place for place in range(3) if (places == place).any()]


def _span(counts: np.ndarray) -> str:
    low, high = int(counts.min()), int(counts.max())
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
