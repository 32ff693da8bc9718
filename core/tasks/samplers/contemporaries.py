"""Negatives that other people chose at about the moment when the user chose the positives.

They are drawn as the positives were, so that only the person tells them apart:

- From held-out events. A training event counts towards its own item's popularity and a held-out
  one does not, so an item that nobody has in training would have to be a positive.
- Person by person, not event by event. A few heavy users make most events, and choose rarer items.
- As many from one person as there are positives, and from people who have that many. Otherwise
  the positives would be the only candidates that resemble each other.
- From the same half by popularity. Leaving out what the user has touched removes popular items
  above all, and would leave the positives more popular than the rest.
"""

import math
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, cycle, islice

import numpy as np

from ...domain import Unavailable, rng_for
from .protocol import Draw, once_per_dataset

NEIGHBOURS = 20  # "about the same moment" is the shortest span in which so many others chose

_Offer = tuple[int, np.ndarray]  # a person, and their held-out items in the order to take them


def contemporary(draw: Draw) -> list[int]:
    """From the people nearest in time to each positive in turn; without times, from anybody."""
    if draw.dataset.partial:
        raise Unavailable(
            f"Contemporary negatives come from all users of '{draw.dataset.name}', and only those "
            "of a run file are here. Import the whole dataset, or choose other negatives, such "
            "as --negatives uniform."
        )
    people = math.ceil(draw.count / len(draw.positives))
    hands = _hands(draw)
    offered = _as_popular_first(draw, list(islice(hands, 2 * people + 1)))
    drawn = list(islice(chain.from_iterable(chain(offered, hands)), draw.count))
    return drawn if len(drawn) == draw.count else _from_any_event(draw, drawn)


def _hands(draw: Draw) -> Iterator[list[int]]:
    """From one person after another, up to as many new items as there are positives."""
    picks, user = len(draw.positives), draw.dataset.user_position(draw.user)
    timeline = _timelines(draw.dataset)(picks)
    queues = [timeline.near(timeline.moment(user, item), draw.rng) for item in draw.positives]
    asked, taken = {user}, set(draw.touched)
    for queue in cycle(queues):
        offer = next((offer for offer in queue if offer[0] not in asked), None)
        if offer is None:
            return
        asked.add(offer[0])
        if hand := _fresh(offer[1], taken)[:picks]:
            taken.update(hand)
            yield hand


def _as_popular_first(draw: Draw, hands: list[list[int]]) -> list[list[int]]:
    """Halve the hands and the positives by popularity; those in the positives' half go first.

    Taking the nearest in popularity instead would make the positives the median.
    """
    every = [*hands, draw.positives.tolist()]
    levels = [np.log1p(draw.dataset.popularity[hand]).mean() for hand in every]
    ranks = np.lexsort((draw.rng.random(len(levels)), levels)).argsort()
    upper = ranks >= len(levels) / 2
    return [hands[at] for at in np.argsort(upper[:-1] != upper[-1], kind="stable")]


class Timeline:
    """The held-out events of the people who have `picks` of them, or of all if those are few."""

    def __init__(self, events: tuple[np.ndarray, ...], counts: np.ndarray, picks: int) -> None:
        self._users, self._items, self._times = events
        self._counts, self._starts = counts, np.cumsum(counts) - counts
        able = counts >= (picks if (counts >= picks).sum() > 2 * NEIGHBOURS else 1)
        self._people = np.flatnonzero(able)
        dated = np.flatnonzero(able[self._users] & ~np.isnan(self._times))
        # Many logs give only the day. Shuffled, a day's events do not follow the users' ids.
        dated = rng_for("timeline").permutation(dated)
        self._by_time = dated[np.argsort(self._times[dated], kind="stable")]
        self._sorted_times = self._times[self._by_time]

    def moment(self, user: int, item: int) -> float:
        """When the user chose this held-out item; NaN if the log does not say."""
        own = self._events_of(user)
        return float(self._times[own][self._items[own] == item][0])

    def near(self, moment: float, rng: np.random.Generator) -> Iterator[_Offer]:
        """The nearest people in random order, then ever more of them, then anybody."""
        wanted, events = NEIGHBOURS + 1, self._by_time[:0]
        while not np.isnan(moment) and len(events) < len(self._by_time):
            events, wanted = self._around(moment, wanted, rng), 2 * wanted
            span = np.abs(self._times[events] - moment).max()
            people, present = np.unique(self._users[events], return_counts=True)
            # Each person is as likely as a random one of their events is to fall in the span.
            waits = rng.exponential(self._counts[people] / present)
            for person in people[np.argsort(waits)].tolist():
                own = rng.permutation(self._events_of(person))
                gaps = np.maximum(np.abs(self._times[own] - moment), span)
                yield person, self._items[own[np.argsort(gaps, kind="stable")]]
        for size in (min(10 * NEIGHBOURS, len(self._people)), len(self._people)):
            for person in rng.choice(self._people, size, replace=False).tolist():
                yield person, self._items[rng.permutation(self._events_of(person))]

    def _around(self, moment: float, people: int, rng: np.random.Generator) -> np.ndarray:
        """The events nearest to the moment, up to the first of one person too many."""
        times = self._sorted_times
        first, last = times.searchsorted(moment), times.searchsorted(moment, "right")
        centre, reach = int(rng.integers(first, last + 1)), 4 * people
        while True:
            places = np.arange(max(0, centre - reach), min(len(times), centre + reach))
            gaps = np.abs(times[places] - moment)
            events = self._by_time[places[np.lexsort((np.abs(places - centre), gaps))][:reach]]
            arrivals = np.sort(np.unique(self._users[events], return_index=True)[1])
            if len(arrivals) > people:
                return np.asarray(events[: arrivals[people]])
            if len(events) == len(times):
                return np.asarray(events)
            reach *= 4

    def _events_of(self, user: int) -> np.ndarray:
        return np.arange(self._starts[user], self._starts[user] + self._counts[user])


_timelines = once_per_dataset(
    lambda dataset: cache(partial(Timeline, dataset.held_out_events(), dataset.held_out_counts))
)


def _fresh(items: np.ndarray, taken: set[int]) -> list[int]:
    return [item for item in dict.fromkeys(items.tolist()) if item not in taken]


def _from_any_event(draw: Draw, drawn: list[int]) -> list[int]:
    """Filled up, for a log with too few people: from any held-out event, then any other."""
    for items in (draw.dataset.held_out_events()[1], np.flatnonzero(draw.dataset.popularity)):
        drawn = drawn + _fresh(draw.rng.permutation(items), {*draw.touched, *drawn})
    return drawn[: draw.count]
