"""Each user's totals for one method and setting, and the estimates that follow from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...domain import Scale
from ...stats.intervals import (
    Estimate,
    Statistic,
    from_resamples,
    mean_of,
    percentile_interval,
    resampled_totals,
    share_interval,
)
from ...tasks import BINS, NdcgForm, Setting, answer_ratings, js_distance, jsd, rating_bin, score
from .results import DecisionRecord, EvaluationUnit, records

LOWER_IS_BETTER = ("rmse", "jsd", "js_distance")


def confusion(totals: np.ndarray) -> np.ndarray:
    """From rating totals, the counts by true bin (rows) and simulated bin (columns)."""
    return totals[..., 2:].reshape(*totals.shape[:-1], BINS, BINS)


_POOLED: dict[str, Statistic] = {
    "rmse": lambda t: np.sqrt(t[..., 1] / t[..., 0]),
    "jsd": lambda t: jsd(confusion(t).sum(-1), confusion(t).sum(-2)),
    "js_distance": lambda t: js_distance(confusion(t).sum(-1), confusion(t).sum(-2)),
}


class Key(NamedTuple):
    engine: str
    method: str
    condition: str
    setting: Setting


@dataclass
class Totals:
    """A row for each user: a count, then each metric's sum.

    For rating the count is of items; then come the squared error and the 5 × 5 counts.
    """

    setting: Setting
    scale: Scale | None = None
    rows: dict[str, np.ndarray] = field(default_factory=dict)
    _resampled: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict)

    @property
    def pooled(self) -> np.ndarray:
        return self._matrix(list(self.rows)).sum(axis=0)

    def by_user(self, metric: str, users: Sequence[str] | None = None) -> np.ndarray:
        """Each user's own score."""
        rows = self._matrix(list(self.rows) if users is None else users)
        if metric in _POOLED:
            return _POOLED[metric](rows)
        return rows[:, 1 + self.setting.metrics.index(metric)] / rows[:, 0]

    def value(self, metric: str, users: Sequence[str] | None = None) -> float:
        users = list(self.rows) if users is None else users
        if metric in _POOLED:
            return float(_POOLED[metric](self._matrix(users).sum(axis=0)))
        return float(self.by_user(metric, users).mean())

    def estimate(self, metric: str) -> Estimate:
        if metric not in _POOLED:
            return mean_of(self.by_user(metric))
        users = list(self.rows)
        return from_resamples(self.value(metric), self._bootstrap(metric, users), len(users))

    def interval(self, metric: str) -> tuple[float, float]:
        """The 95% interval, within what the metric can be."""
        users = list(self.rows)
        if metric in _POOLED:
            resampled = self._bootstrap(metric, users)
            low, high = percentile_interval(self.value(metric), resampled, len(users))
        else:
            low, high = share_interval(self.estimate(metric))
        return max(0.0, low), min(self.ceiling(metric), high)

    def ceiling(self, metric: str) -> float:
        return self.scale.high - self.scale.low if metric == "rmse" and self.scale else 1.0

    def minus(self, other: "Totals", metric: str) -> Estimate | None:
        """The paired difference on the users that both have; None if they share none."""
        users = [user for user in self.rows if user in other.rows]
        if not users:
            return None
        if metric not in _POOLED:
            return mean_of(self.by_user(metric, users) - other.by_user(metric, users))
        gap = self.value(metric, users) - other.value(metric, users)
        resampled = self._bootstrap(metric, users) - other._bootstrap(metric, users)
        return from_resamples(gap, resampled, len(users))

    def _matrix(self, users: Sequence[str]) -> np.ndarray:
        return np.array([self.rows[user] for user in users])

    def _bootstrap(self, metric: str, users: Sequence[str]) -> np.ndarray:
        key = tuple(users)
        if key not in self._resampled:
            self._resampled[key] = resampled_totals(self._matrix(users))
        return _POOLED[metric](self._resampled[key])


@dataclass
class Cell:
    """One method in one setting: the totals of all its answers, and of the valid ones alone."""

    every: Totals
    valid: Totals
    answers: int = 0
    invalid: int = 0


Cells = Mapping[Key, Cell]


def tally(units: Iterable[EvaluationUnit], ndcg: NdcgForm = "standard") -> dict[Key, Cell]:
    """The cells of a run's units. The order of the units changes nothing."""
    cells: dict[Key, Cell] = {}
    for unit in sorted(units, key=lambda unit: unit.user):
        groups: dict[Key, list[DecisionRecord]] = defaultdict(list)
        for record in records(unit):
            key = Key(record.engine, record.method, record.condition, record.setting)
            groups[key].append(record)
        for key, group in groups.items():
            if key not in cells:
                scale = group[0].instance.question.scale
                cells[key] = Cell(Totals(key.setting, scale), Totals(key.setting, scale))
            cell, rows = cells[key], np.array([_row(record, ndcg) for record in group])
            valid = [not record.decision.invalid for record in group]
            cell.every.rows[unit.user] = rows.sum(axis=0)
            if any(valid):
                cell.valid.rows[unit.user] = rows[valid].sum(axis=0)
            cell.answers += len(group)
            cell.invalid += valid.count(False)
    return cells


def _row(record: DecisionRecord, ndcg: NdcgForm) -> list[float]:
    instance, scale = record.instance, record.instance.question.scale
    if scale is None:
        return [1.0, *score(instance, record.decision, ndcg).values()]
    answers = answer_ratings(instance, record.decision)
    row = [float(len(instance.ratings))] + [0.0] * (1 + BINS * BINS)
    for item, true in instance.ratings.items():
        row[1] += (answers[item] - true) ** 2
        row[2 + BINS * rating_bin(true, scale) + rating_bin(answers[item], scale)] += 1
    return row
