"""The offline part of a test: every arm's lists, measured for all users, simulated or not."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...datasets import Dataset
from ...recommenders.offline import OfflineMetrics
from ...stats.intervals import mean_of
from .arms import Arms
from .results import Comparison, Fault, Offline, OfflineScore
from .spec import SimulationSpec
from .summary import FEWEST_USERS, paired_lift

# An arm that is no table scores every item for every user, which a very large log can't afford.
_MOST_SCORES = 1_000_000_000
_USERS_SCORED = (2_000, 100_000)  # the least and the most that this limit comes to
_NOTICEABLE = 0.05  # a gap in variety or novelty, as a share of the baseline's

Values = Mapping[str, np.ndarray]


def offline_test(
    spec: SimulationSpec, dataset: Dataset, arms: Arms, order: np.ndarray, faults: Sequence[Fault]
) -> Offline:
    """Measure the arms on the users at the positions `order`, and compare them."""
    covered = _covered_users(spec, dataset, arms, order)
    users = covered
    if not all(arm.table for arm in spec.arms):
        users = covered[: int(np.clip(_MOST_SCORES // dataset.n_items, *_USERS_SCORED))]
    lists, depths = _lists_of_equal_depth(spec, dataset, arms, users)
    ratings = arms.truth.ratings if arms.truth else None
    metrics = OfflineMetrics(dataset, users, ratings)
    values = {name: metrics.of(own) for name, own in lists.items()}

    for fault in faults:  # these would be no measure of the arm
        for name in set(values[fault.arm]) - {"variety", "novelty"}:
            values[fault.arm][name][:] = np.nan

    metric = "ndcg"
    floor = 0.0
    if ratings:  # a lift in ratings is measured from the lowest one, as a scale may go below zero
        metric = "rating"
        floor = min(min(own.values()) for own in ratings.values())
    events = dataset.train_counts[[dataset.user_position(user) for user in users]]
    base = values[spec.baseline_arm.name]
    tests = len(spec.candidates)
    return Offline(
        depth=int(np.median(depths[depths > 0])) if depths.any() else 0,
        users=len(users),
        covered=len(covered),
        scores=[score for name, own in values.items() for score in _scores(name, own)],
        faults=list(faults),
        comparisons=[
            _compare(arm.name, values[arm.name], base, metric, floor, events, tests)
            for arm in spec.candidates
        ],
    )


def _covered_users(
    spec: SimulationSpec, dataset: Dataset, arms: Arms, order: np.ndarray
) -> list[str]:
    """The users whom at least two arms can serve, and who have real ratings if there are any."""
    tables = [users for arm in spec.arms if (users := arms.users_of(arm)) is not None]
    needed = 2 - (len(spec.arms) - len(tables))
    serving = Counter(user for users in tables for user in users)
    users = [user for user in dataset.user_ids(order) if serving[user] >= needed]
    if arms.truth:
        return [user for user in users if user in arms.truth.ratings]
    return users


def _lists_of_equal_depth(
    spec: SimulationSpec, dataset: Dataset, arms: Arms, users: Sequence[str]
) -> tuple[dict[str, list[np.ndarray]], np.ndarray]:
    """List each arm's new items for each user, cut to the length of that user's shortest list."""
    most = spec.pages * spec.page_size
    known = [set(dataset.item_positions(user)[0].tolist()) for user in users]
    lists = {}
    depths = np.full(len(users), most)
    for arm in spec.arms:
        lists[arm.name] = [
            np.array([item for item in items.tolist() if item not in own][:most], int)
            for items, own in zip(arms.lists(arm, users, most), known, strict=True)
        ]
        if arms.sets_depth(arm):
            lengths = np.array([len(items) or most for items in lists[arm.name]], int)
            depths = np.minimum(depths, lengths)
    cut = {
        name: [items[:depth] for items, depth in zip(own, depths, strict=True)]
        for name, own in lists.items()
    }
    return cut, depths


def _scores(arm: str, values: Values) -> list[OfflineScore]:
    rows = []
    for metric, by_user in values.items():
        measured = by_user[~np.isnan(by_user)]
        if len(measured) < 2:
            continue
        mean = mean_of(measured)
        low, high = mean.interval if metric == "rating" else np.clip(mean.interval, 0, 1)
        rows.append(
            OfflineScore(
                arm=arm, metric=metric, mean=mean.value, low=low, high=high, users=mean.users
            )
        )
    return rows


def _compare(
    arm: str, own: Values, base: Values, metric: str, floor: float, events: np.ndarray, tests: int
) -> Comparison:
    """Compare a candidate with the baseline: overall, by length of history, and in its items."""
    mine = own[metric] - floor
    theirs = base[metric] - floor
    groups = _by_history(events)
    by_group = {
        name: paired_lift(mine[members], theirs[members], tests * len(groups))
        for name, members in groups.items()
    }
    others = {name: paired_lift(own[name], base[name], tests) for name in ("variety", "novelty")}
    return Comparison(
        arm=arm,
        overall=paired_lift(mine, theirs, tests),
        groups={name: lift for name, lift in by_group.items() if lift.users >= FEWEST_USERS},
        unfelt={
            name: lift.direction
            for name, lift in others.items()
            if lift.direction and (lift.lift is None or abs(lift.lift) >= 100 * _NOTICEABLE)
        },
    )


def _by_history(events: np.ndarray) -> dict[str, np.ndarray]:
    """Mark the users in each third by number of training events. Equal numbers stay together."""
    if not len(events):
        return {}
    thirds = np.searchsorted(np.unique(np.quantile(events, [1 / 3, 2 / 3])), events)
    groups = {}
    for third in np.unique(thirds):
        members = thirds == third
        fewest, most = events[members].min(), events[members].max()
        span = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
        groups[f"Histories of {span} events"] = members
    return groups if len(groups) > 1 else {}
