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
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, cycle, filterfalse, islice

import numpy as np

from ...domain import Unavailable, rng_for
from .protocol import NegativesRequest, once_per_dataset

NEIGHBOURS = 20  # "about the same moment" is the shortest span in which so many others chose

_Offer = tuple[int, np.ndarray]  # a person, and their held-out items in the order to take them


def contemporary(request: NegativesRequest) -> list[int]:
    """Draw what other people chose nearest in time to each positive, or at any time if undated."""
    if request.dataset.partial:
        raise Unavailable(
            f"Contemporary negatives come from all users of '{request.dataset.name}', and only "
            "those of a run file are here. Import the whole dataset, or choose other negatives, "
            "such as --negatives uniform."
        )
    people = math.ceil(request.count / len(request.positives))
    groups = _item_groups(request)
    offered = _as_popular_first(request, list(islice(groups, 2 * people + 1)))
    drawn = list(islice(chain.from_iterable(chain(offered, groups)), request.count))
    if len(drawn) < request.count:
        return _from_any_event(request, drawn)
    return drawn


def _item_groups(request: NegativesRequest) -> Iterator[list[int]]:
    """Yield one other person's held-out items after another, at most as many as the positives."""
    picks = len(request.positives)
    user = request.dataset.user_position(request.user)
    timeline = _timelines(request.dataset)(picks)
    queues = [timeline.near(timeline.moment(user, item), request.rng) for item in request.positives]
    asked = {user}
    taken = set(request.touched)
    for queue in cycle(queues):
        offer = next((offer for offer in queue if offer[0] not in asked), None)
        if offer is None:
            return
        asked.add(offer[0])
        if group := _untaken(offer[1], taken, picks):
            taken.update(group)
            yield group


def _as_popular_first(request: NegativesRequest, groups: list[list[int]]) -> list[list[int]]:
    """Put first the groups that fall in the same half, by popularity, as the positives.

    Taking the nearest in popularity instead would make the positives the median.
    """
    every = [*groups, request.positives.tolist()]
    levels = np.zeros(len(every))
    for size in set(map(len, every)):
        places = [at for at, group in enumerate(every) if len(group) == size]
        popularity = request.dataset.popularity[[every[at] for at in places]]
        levels[places] = np.log1p(popularity).sum(axis=1) / size
    ranks = np.lexsort((request.rng.random(len(levels)), levels)).argsort()
    upper = ranks >= len(levels) / 2
    return [groups[at] for at in (upper[:-1] != upper[-1]).argsort(kind="stable").tolist()]


class Timeline:
    """Held-out events in time order, for finding who chose something near a given moment.

    It covers the people with at least `picks` held-out events, or everybody if those are few.
    """

    def __init__(self, events: tuple[np.ndarray, ...], counts: np.ndarray, picks: int) -> None:
        self._users, self._items, self._times = events
        self._counts = counts
        self._bounds = [0, *np.cumsum(counts).tolist()]
        eligible = counts >= picks
        if eligible.sum() <= 2 * NEIGHBOURS:
            eligible = counts >= 1
        self._people = np.flatnonzero(eligible)
        dated = np.flatnonzero(eligible[self._users] & ~np.isnan(self._times))
        # Many logs give only the day. Shuffled, a day's events do not follow the users' ids.
        dated = rng_for("timeline").permutation(dated)
        self._by_time = dated[np.argsort(self._times[dated], kind="stable")]
        self._sorted_times = self._times[self._by_time]
        self._sorted_users = self._users[self._by_time]

    def moment(self, user: int, item: int) -> float:
        """Return when the user chose this held-out item, or NaN if the log does not say."""
        own = self._events_of(user)
        return float(self._times[own][self._items[own] == item][0])

    def near(self, moment: float, rng: np.random.Generator) -> Iterator[_Offer]:
        """Yield people with their items: the nearest in time (shuffled), then further, then any."""
        wanted = NEIGHBOURS + 1
        covered = 0
        while not math.isnan(moment) and covered < len(self._by_time):
            users, span = self._around(moment, wanted, rng)
            covered = len(users)
            wanted *= 2
            people, present = np.array(sorted(Counter(users).items())).T
            # Each person is as likely as a random one of their events is to fall in the span.
            waits = rng.standard_exponential(len(people)) * (self._counts[people] / present)
            for person in people[waits.argsort()].tolist():
                yield person, self._nearest_first(person, moment, span, rng)
        for size in (min(10 * NEIGHBOURS, len(self._people)), len(self._people)):
            for person in rng.choice(self._people, size, replace=False).tolist():
                yield person, rng.permutation(self._items[self._events_of(person)])

    def _nearest_first(
        self, person: int, moment: float, span: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Order a person's items by nearness to the moment, and those within the span at random."""
        if self._counts[person] == 1:
            return self._items[self._events_of(person)]
        own = np.arange(self._bounds[person], self._bounds[person + 1])
        rng.shuffle(own)
        gaps = np.maximum(np.abs(self._times[own] - moment), span)
        return np.asarray(self._items[own[gaps.argsort(kind="stable")]])

    def _around(
        self, moment: float, people: int, rng: np.random.Generator
    ) -> tuple[list[int], float]:
        """Find the events nearest to the moment that belong to at most `people` people.

        Return each event's user, and how far in time the furthest event is.
        """
        times = self._sorted_times
        first = times.searchsorted(moment)
        last = times.searchsorted(moment, "right")
        centre = int(rng.integers(first, last + 1))
        reach = 4 * people
        while True:
            low = max(0, centre - reach)
            gaps = np.abs(times[low : centre + reach] - moment)
            steps = np.abs(np.arange(low - centre, low - centre + len(gaps)))
            nearest = np.lexsort((steps, gaps))[:reach]
            users = self._sorted_users[low + nearest].tolist()
            arrivals = list(dict.fromkeys(users))
            if len(arrivals) > people:
                users = users[: users.index(arrivals[people])]
            if len(arrivals) > people or len(users) == len(times):
                return users, float(gaps[nearest[len(users) - 1]])
            reach *= 4

    def _events_of(self, user: int) -> slice:
        return slice(self._bounds[user], self._bounds[user + 1])


_timelines = once_per_dataset(
    lambda dataset: cache(partial(Timeline, dataset.held_out_events(), dataset.held_out_counts))
)


def _untaken(items: np.ndarray, taken: set[int], most: int | None = None) -> list[int]:
    return list(islice(filterfalse(taken.__contains__, dict.fromkeys(items.tolist())), most))


def _from_any_event(request: NegativesRequest, drawn: list[int]) -> list[int]:
    """Fill up a draw in a log with too few people: from held-out events, then training ones."""
    for items in (request.dataset.held_out_events()[1], np.flatnonzero(request.dataset.popularity)):
        drawn = drawn + _untaken(request.rng.permutation(items), {*request.touched, *drawn})
    return drawn[: request.count]
