"""Checks whether a recommender's lists were made with knowledge of the held-out events.

A ranker that was fitted on the whole log either filters those events out, and then never finds one,
or has learnt them, and finds too many. Both show against the number of hits that is expected of the
very items that it lists. That number comes from how often other users hold each item out, and from
how well the item suits the user by training events alone, so it is low for a weak ranker's lists
and high for a strong one's. A ranker that has learnt them stands out most where training events say
least, so hits are also counted among the unlikelier half of its items, and among rare items.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..datasets import Dataset
from ..domain import rng_for
from ..tasks.samplers.protocol import once_per_dataset
from .tuned.choices import choice_model

Leak = Literal["filtered", "seen"]

MOST_USERS = 2_000  # whose lists are checked
DEPTH = 25  # items of each list that are checked
_CONTROLS = 60  # items drawn for each user, to compare their held-out ones with
_EDGES = (0.05, 0.15, 0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98)  # quantiles of suitability
# Of many honest rankers on two logs, none found less than an eighth of what was expected of it, or
# much more than three times as much.
_FEWEST_EXPECTED = 7.0
_NEXT_TO_NONE = 0.02
_FAR_TOO_MANY = 4.5
_FAR_TOO_MANY_UNLIKELY = 7.0
_RARE = 2  # an item's training events
_RAREST = 30  # how many of the least chosen items in all the lists are looked at
_SMALL_LOG = 60  # users
_AS_IF_KNOWN = 1.3  # the excess of hits, times their share of the recalled; honest rankers reach 1


@dataclass(frozen=True)
class CheckedList:
    """For each new item of one user's list: whether it is a hit, its chance and its popularity.

    `recalled` counts the user's latest training items in the list, taking as many of those as they
    have held-out ones.
    """

    hits: np.ndarray
    chances: np.ndarray
    popularity: np.ndarray
    recalled: int


class Hits:
    """How many held-out items some lists hold, and how many were `expected` of them.

    `users` is the number in the whole dataset.
    """

    def __init__(self, lists: Sequence[CheckedList], users: int) -> None:
        self._hits = np.array([hit for one in lists for hit in one.hits.tolist()], bool)
        self._chances = np.array([chance for one in lists for chance in one.chances.tolist()])
        self._popularity = np.array([n for one in lists for n in one.popularity.tolist()])
        self._recalled = sum(one.recalled for one in lists)
        self._users = users
        self.found = int(self._hits.sum())
        self.expected = float(self._chances.sum())

    @property
    def leak(self) -> Leak | None:
        """What the hits give away, if anything."""
        if self.expected >= _FEWEST_EXPECTED and self.found <= _NEXT_TO_NONE * self.expected:
            return "filtered"
        if not self.found:
            return None
        excess = self._excess(slice(None))
        if max(excess, self._excess(self._popularity <= _RARE)) > _FAR_TOO_MANY:
            return "seen"
        if self._excess(self._chances <= np.median(self._chances)) > _FAR_TOO_MANY_UNLIKELY:
            return "seen"
        if self._rarest_are_hits():
            return "seen"
        # An honest ranker that also lists known items finds them far more often than new ones,
        # unless it has learnt so little of each user that its excess is small.
        lists_known = self._recalled > self.found / 2
        if lists_known and excess * min(self.found / self._recalled, 1.0) > _AS_IF_KNOWN:
            return "seen"
        return None

    def _rarest_are_hits(self) -> bool:
        """Whether it lists a little-chosen item only for the very people who went on to choose it.

        This shows even in the lists of a few users, where the counts of hits are too noisy.
        """
        rarest = np.argsort(self._popularity, kind="stable")[:_RAREST]
        found = self._hits[rarest].sum()
        return bool(found >= 2 / 3 * _RAREST and found > 2 * self._chances[rarest].sum())

    def _excess(self, among: np.ndarray | slice) -> float:
        """How many times the expected hits there are among these items, at the least."""
        found = int(self._hits[among].sum())
        at_least = found - 2 * math.sqrt(found)  # allowing for luck
        expected = max(float(self._chances[among].sum()), 1.0)
        # In a small log the reference learns little, so an honest ranker can beat it by more.
        return at_least / expected / (1 + _SMALL_LOG / self._users)


class HeldOutChances:
    """Estimates the chance that an item is among a user's held-out ones, without looking.

    The tuned reference puts each item in a band of suitability for the user. A band's factor says
    how much more often its items are chosen than their counts alone suggest.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._model = choice_model(dataset)
        held_out = np.bincount(dataset.held_out_events()[1], minlength=dataset.n_items)
        # A little of each item's training count, so that no item is ruled out by a small log.
        self._counts = held_out + 0.05 * (dataset.popularity + 1)
        self._total = self._counts.sum()
        self._edges, self._factors = self._calibrate()

    def of(self, user: str, items: np.ndarray) -> np.ndarray:
        """Give each item's chance. None of them may be among the user's training items."""
        train, held_out = self._dataset.item_positions(user)
        others = self._counts[items] - np.isin(items, held_out)
        shares = others / (self._total - self._counts[train].sum())
        bands = np.searchsorted(self._edges, self._model.scores(train, items.tolist()))
        return np.asarray(1 - np.exp(-len(held_out) * shares * self._factors[bands]))

    def _calibrate(self) -> tuple[np.ndarray, np.ndarray]:
        """Compare some users' held-out items with controls, drawn by the items' counts."""
        dataset = self._dataset
        order = dataset.shuffled_users(0)
        users = dataset.user_ids(order[dataset.testable[order]][:MOST_USERS])
        drawn = rng_for("controls").choice(
            dataset.n_items, (len(users), _CONTROLS), p=self._counts / self._total
        )
        chosen: list[float] = []
        offered: list[float] = []
        weights: list[float] = []
        for user, controls in zip(users, drawn, strict=True):
            train, held_out = dataset.item_positions(user)
            controls = controls[~np.isin(controls, train)]
            scores = self._model.scores(train, [*held_out.tolist(), *controls.tolist()])
            chosen += scores[: len(held_out)]
            offered += scores[len(held_out) :]
            weights += [len(held_out) / max(len(controls), 1)] * len(controls)
        edges = np.unique(np.quantile(chosen, _EDGES))
        bands = len(edges) + 1
        hits = np.bincount(np.searchsorted(edges, chosen), minlength=bands)
        usual = np.bincount(np.searchsorted(edges, offered), weights, minlength=bands)
        return edges, (hits + 0.1) / (usual + 0.1)


@once_per_dataset
def held_out_chances(dataset: Dataset) -> HeldOutChances:
    """Return the dataset's estimates, which are calibrated on first use."""
    return HeldOutChances(dataset)


def check_list(dataset: Dataset, user: str, items: np.ndarray) -> CheckedList:
    """Check the top of a user's list of item positions, as the recommender gave it."""
    train, held_out = dataset.item_positions(user)
    is_new = ~np.isin(items, train)
    items = items[np.cumsum(is_new) <= DEPTH]
    new = items[is_new[: len(items)]]
    chances = np.zeros(len(new))
    if len(new) and len(train):
        chances = held_out_chances(dataset).of(user, new)
    return CheckedList(
        hits=np.isin(new, held_out),
        chances=chances,
        popularity=dataset.popularity[new],
        recalled=int(np.isin(items, train[::-1][: len(held_out)]).sum()),
    )
