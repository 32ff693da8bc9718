"""Adding up each user's scores by method and setting, and estimating means and differences."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...domain import Scale
from ...stats.intervals import (
    Estimate,
    Statistic,
    distance_bias,
    from_resamples,
    mean_of,
    resampled_totals,
    share_interval,
)
from ...tasks import BINS, NdcgForm, Setting, answer_ratings, js_distance, jsd, rating_bin, score
from .results import DecisionRecord, EvaluationUnit, records

LOWER_IS_BETTER = ("rmse", "jsd", "js_distance")


def confusion(totals: np.ndarray) -> np.ndarray:
    """Extract the confusion matrix from rating totals: real bins by simulated bins."""
    return totals[..., 2:].reshape(*totals.shape[:-1], BINS, BINS)


_POOLED: dict[str, Statistic] = {
    "rmse": lambda t: np.sqrt(t[..., 1] / t[..., 0]),
    "jsd": lambda t: jsd(confusion(t).sum(-1), confusion(t).sum(-2)),
    "js_distance": lambda t: js_distance(confusion(t).sum(-1), confusion(t).sum(-2)),
}


class Rows(Mapping[str, np.ndarray]):
    """A row of numbers for each user, held as one matrix since a run may have 100,000 users."""

    def __init__(self, users: Sequence[str], matrix: np.ndarray) -> None:
        self._places = _places(tuple(users))
        self._matrix = matrix

    def __getitem__(self, user: str) -> np.ndarray:
        return np.asarray(self._matrix[self._places[user]])

    def __contains__(self, user: object) -> bool:
        return user in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def of(self, users: Sequence[str]) -> np.ndarray:
        """Get these users' rows as a matrix, in their order."""
        return self._matrix[list(map(self._places.__getitem__, users))]


class GrowingRows:
    """Collects users' rows in any order, to make `Rows` sorted by id."""

    def __init__(self) -> None:
        self._users: list[str] = []
        self._numbers = array("d")

    def add(self, user: str, row: np.ndarray) -> None:
        """Add a user's row."""
        self._users.append(user)
        self._numbers.extend(row.tolist())

    def finished(self) -> Rows:
        """Make the `Rows`."""
        order = sorted(range(len(self._users)), key=self._users.__getitem__)
        matrix = np.array(self._numbers).reshape(len(order), -1 if order else 0)
        return Rows([self._users[place] for place in order], matrix[order])


@lru_cache(maxsize=8)  # most of a run's cells have the same users, and so share one of these
def _places(users: tuple[str, ...]) -> dict[str, int]:
    return {user: place for place, user in enumerate(users)}


class Key(NamedTuple):
    """What identifies a `Cell`: a method on an engine, in one setting under one condition."""

    engine: str
    method: str
    condition: str
    setting: Setting


@dataclass
class Totals:
    """Each user's summed scores in one setting, from which means and intervals are estimated.

    A user's row has the number of answers, and then each metric's sum. For the rating task it has
    the number of items, the squared error, and the flattened 5 × 5 confusion matrix.

    The rating metrics are *pooled*: they are computed from all users' totals together, and get
    their intervals from a bootstrap over users. The others are means of the users' own scores.
    """

    setting: Setting
    scale: Scale | None = None
    rows: Rows = field(default_factory=lambda: GrowingRows().finished())
    _resampled: dict[tuple[str, ...], dict[str, np.ndarray]] = field(
        default_factory=dict, init=False
    )

    @property
    def pooled(self) -> np.ndarray:
        """The sum of all users' rows."""
        return self.rows.of(list(self.rows)).sum(axis=0)

    def by_user(self, metric: str, users: Sequence[str] | None = None) -> np.ndarray:
        """Compute each user's own score."""
        rows = self.rows.of(list(self.rows) if users is None else users)
        if metric in _POOLED:
            return _POOLED[metric](rows)
        return rows[:, 1 + self.setting.metrics.index(metric)] / rows[:, 0]

    def value(self, metric: str, users: Sequence[str] | None = None) -> float:
        """Compute the metric over these users, by default all."""
        users = list(self.rows) if users is None else users
        if metric in _POOLED:
            return float(_POOLED[metric](self.rows.of(users).sum(axis=0)))
        return float(self.by_user(metric, users).mean())

    def estimate(self, metric: str) -> Estimate:
        """Compute the metric with its standard error."""
        if metric not in _POOLED:
            return mean_of(self.by_user(metric))
        users = list(self.rows)
        return from_resamples(self.value(metric), self._bootstrap(metric, users), len(users))

    def interval(self, metric: str) -> tuple[float, float]:
        """Compute the 95% interval, cut to the values that the metric can take."""
        users = list(self.rows)
        if metric == "jsd":
            low, high = (_as_jsd(end) for end in self.interval("js_distance"))
        elif metric in _POOLED:
            low, high = self.estimate(metric).interval
            low -= self._bias(metric, users)
        else:
            low, high = share_interval(self.estimate(metric), self._picks(users))
        return max(0.0, low), min(self.ceiling(metric), high)

    def ceiling(self, metric: str) -> float:
        """Get the largest value that the metric can take."""
        if metric == "rmse" and self.scale:  # a held-out rating may lie outside the scale
            return max(self.scale.high - self.scale.low, float(self.by_user(metric).max()))
        return 1.0

    def minus(self, other: "Totals", metric: str) -> Estimate | None:
        """Estimate the paired difference on the users that both have, or None if there are none."""
        users = [user for user in self.rows if user in other.rows]
        if not users:
            return None
        if metric not in _POOLED:
            mean = mean_of(self.by_user(metric, users) - other.by_user(metric, users))
            one_hit = 1 / (self._picks(users) * len(users))
            return replace(mean, least_error=one_hit)
        gap = self.value(metric, users) - other.value(metric, users)
        resampled = self._bootstrap(metric, users) - other._bootstrap(metric, users)
        bias = self._bias(metric, users) - other._bias(metric, users)
        return from_resamples(gap, resampled, len(users), bias)

    def _picks(self, users: Sequence[str]) -> float:
        """How many real items a user's score rests on."""
        return self.setting.picks * float(self.rows.of(users)[:, 0].mean())

    def _bias(self, metric: str, users: Sequence[str]) -> float:
        """How far sampling noise alone raises a pooled metric."""
        if metric == "rmse":
            return 0.0
        distance = self.value("js_distance", users)
        bias = distance_bias(distance, self._bootstrap("js_distance", users))
        return _as_jsd(distance) - _as_jsd(distance - bias) if metric == "jsd" else bias

    def _bootstrap(self, metric: str, users: Sequence[str]) -> np.ndarray:
        key = tuple(users)
        if key not in self._resampled:
            totals = resampled_totals(self.rows.of(users))
            self._resampled[key] = {name: of(totals) for name, of in _POOLED.items()}
        return self._resampled[key][metric]


def _as_jsd(distance: float) -> float:
    return distance**2 / math.log(2)


@dataclass
class Cell:
    """One method in one setting: the totals of all its answers, and of the valid ones alone."""

    every: Totals
    valid: Totals
    answers: int = 0
    invalid: int = 0


Cells = Mapping[Key, Cell]


@dataclass
class _GrowingCell:
    """A `Cell` that is still being added to.

    `first` orders the cells whatever order the units came in: it is the lowest user id that has the
    cell, and the cell's place among that user's.
    """

    scale: Scale | None
    first: tuple[str, int]
    every: GrowingRows = field(default_factory=GrowingRows)
    valid: GrowingRows = field(default_factory=GrowingRows)
    answers: int = 0
    invalid: int = 0

    def add(self, user: str, group: Sequence[DecisionRecord], ndcg: NdcgForm) -> None:
        rows = np.array([_row(record, ndcg) for record in group])
        valid = [not record.decision.invalid for record in group]
        total = rows.sum(axis=0)
        self.every.add(user, total)
        if any(valid):
            self.valid.add(user, total if all(valid) else rows[valid].sum(axis=0))
        self.answers += len(group)
        self.invalid += valid.count(False)

    def finished(self, setting: Setting) -> Cell:
        every = Totals(setting, self.scale, self.every.finished())
        valid = Totals(setting, self.scale, self.valid.finished()) if self.invalid else every
        return Cell(every, valid, self.answers, self.invalid)


def tally(units: Iterable[EvaluationUnit], ndcg: NdcgForm = "standard") -> dict[Key, Cell]:
    """Add up a run's units into cells. Each unit is read once, and their order does not matter."""
    cells: dict[Key, _GrowingCell] = {}
    for unit in units:
        groups: dict[Key, list[DecisionRecord]] = defaultdict(list)
        for record in records(unit):
            key = Key(record.engine, record.method, record.condition, record.setting)
            groups[key].append(record)
        for place, (key, group) in enumerate(groups.items()):
            if key not in cells:
                cells[key] = _GrowingCell(group[0].instance.question.scale, (unit.user, place))
            cell = cells[key]
            cell.first = min(cell.first, (unit.user, place))
            cell.add(unit.user, group, ndcg)
    in_order = sorted(cells, key=lambda key: cells[key].first)
    return {key: cells.pop(key).finished(key.setting) for key in in_order}


def _row(record: DecisionRecord, ndcg: NdcgForm) -> list[float]:
    instance = record.instance
    scale = instance.question.scale
    if scale is None:
        return [1.0, *score(instance, record.decision, ndcg).values()]
    answers = answer_ratings(instance, record.decision)
    row = [0.0] * (2 + BINS * BINS)
    row[0] = float(len(instance.ratings))
    for item, true in instance.ratings.items():
        row[1] += (answers[item] - true) ** 2
        row[2 + BINS * rating_bin(true, scale) + rating_bin(answers[item], scale)] += 1
    return row
