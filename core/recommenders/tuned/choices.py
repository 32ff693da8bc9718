"""Predicting choices by a logistic mix of nine similarities to the user's history.

An item is compared with the history by who chose both, by whether they were chosen within the same
stretch of 20 events, and by content. Each comparison is made with all of the history,
with its recent events, and with its last few.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ...datasets import Dataset
from ...tasks.samplers.protocol import once_per_dataset
from ..content import content_vectors
from .practice import Learner, practice_split, recency

_BLOCKS = 3  # the ways to compare items: by user, by stretch and by content
_STRETCH = 20
_NEGATIVES = 30  # for each user that the mix is fitted on
_RIDGE = 1.0
_NEWTON_STEPS = 12


class Similarities:
    """Compares candidates with a history, given some events and the items' `content` vectors."""

    def __init__(self, users: np.ndarray, items: np.ndarray, content: Any) -> None:
        place = np.arange(len(users)) - np.searchsorted(users, users)
        # Stretches overlap by half, so each event is in two.
        starts = [(place == 0) | (place % _STRETCH == shift) for shift in (0, _STRETCH // 2)]
        stretches = np.cumsum(np.concatenate(starts)) - 1
        count = content.shape[0]
        by_user = _unit_rows(items, users, count)
        by_stretch = _unit_rows(np.tile(items, 2), stretches, count)
        self._cells = _Cells([by_user, by_stretch, content])
        self._means = lru_cache(maxsize=4)(self._mean_rows)  # a user is asked many questions

    def features(self, history: np.ndarray, candidates: Sequence[int]) -> np.ndarray:
        """Give each candidate's nine mean cosines. Their roots are taken, as most are tiny."""
        rows, columns, values = self._cells.of(np.asarray(candidates))
        count = _BLOCKS * len(candidates)
        means = self._means(tuple(history.tolist()))
        cosines = [np.bincount(rows, values * mean[columns], count) for mean in means]
        return np.sqrt(np.column_stack(cosines).reshape(len(candidates), 3 * _BLOCKS))

    def _mean_rows(self, history: tuple[int, ...]) -> list[np.ndarray]:
        """The mean of the history's rows in all the blocks: of all, the recent and the last few."""
        recent = recency(len(history))
        weights = np.column_stack([np.ones(len(history)), recent, recent**3])
        weights /= np.maximum(weights.sum(axis=0), 1)
        rows, columns, values = self._cells.of(np.array(history, int))
        events = rows // _BLOCKS
        return [np.bincount(columns, values * own[events], self._cells.width) for own in weights.T]


class _Cells:
    """Sparse matrices with a row for each item, set side by side so that one pass reads them all.

    Taking a few rows through SciPy costs far more in checks than in arithmetic.
    """

    def __init__(self, blocks: Sequence[Any]) -> None:
        first_cells = np.cumsum([0, *(block.nnz for block in blocks)])
        first_columns = np.cumsum([0, *(block.shape[1] for block in blocks)])
        self.width = int(first_columns[-1])
        self._starts = np.column_stack([block.indptr[:-1] for block in blocks]) + first_cells[:-1]
        self._lengths = np.column_stack([np.diff(block.indptr) for block in blocks])
        self._values = np.concatenate([block.data for block in blocks])
        self._columns = np.concatenate(
            [block.indices + int(first_columns[n]) for n, block in enumerate(blocks)]
        )

    def of(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the row, column and value of the items' cells. An item has a row in each block."""
        lengths = self._lengths[items].ravel()
        rows = np.repeat(np.arange(len(lengths)), lengths)
        offsets = self._starts[items].ravel() - (np.cumsum(lengths) - lengths)
        cells = np.arange(len(rows)) + offsets[rows]
        return rows, self._columns[cells], self._values[cells]


class ChoiceModel:
    """The mix, fitted to tell users' last training events from other users' at the same time."""

    def __init__(self, dataset: Dataset) -> None:
        users, items, _ = dataset.training_events()
        content = content_vectors(dataset)
        learners, known = practice_split(dataset)
        practice = Similarities(users[known], items[known], content)
        features = []
        chosen = []
        for learner, negatives in zip(learners, _negatives(dataset, learners, items), strict=True):
            candidates = [*items[learner.targets].tolist(), *negatives]
            own = practice.features(items[learner.past], candidates)
            features.append(own - own.mean(axis=0))  # a question compares one user's candidates
            chosen.append(np.arange(len(candidates)) < len(learner.targets))
        self._weights = (
            _logistic(np.vstack(features), np.hstack(chosen)) if learners else np.ones(9)
        )
        self._similarities = Similarities(users, items, content)

    def scores(self, history: np.ndarray, candidates: Sequence[int]) -> list[float]:
        """Score the candidates for a user with this history. Items are given by position."""
        features = self._similarities.features(history, candidates)
        return list((features @ self._weights).round(9).tolist())


@once_per_dataset
def choice_model(dataset: Dataset) -> ChoiceModel:
    """Return the dataset's model of choices, which is fitted on first use."""
    return ChoiceModel(dataset)


def _unit_rows(items: np.ndarray, groups: np.ndarray, count: int) -> Any:
    """Make a sparse matrix of items by the groups that they occur in, with rows of length 1."""
    from scipy.sparse import csr_array

    values = (np.bincount(items)[items] ** -0.5).astype(np.float32)
    return csr_array((values, (items, groups)), shape=(count, groups.max(initial=0) + 1))


def _negatives(dataset: Dataset, learners: Sequence[Learner], items: np.ndarray) -> list[list[int]]:
    """Give each learner the other learners' targets that are nearest in time to their own."""
    times = np.arange(len(learners), dtype=float)  # the learners' order is random
    if dataset.has_times:
        for n, learner in enumerate(learners):
            [user] = dataset.user_ids([learner.position])
            times[n] = dataset.stored_events(user)[0]["time"][len(learner.past)]
    negatives = []
    for n, learner in enumerate(learners):
        own = set(items[np.concatenate([learner.past, learner.targets])].tolist())
        nearest = np.argsort(np.abs(times - times[n]), kind="stable")[: 2 * _NEGATIVES]
        offered = (item for other in nearest for item in items[learners[other].targets].tolist())
        negatives.append([item for item in dict.fromkeys(offered) if item not in own][:_NEGATIVES])
    return negatives


def _logistic(features: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Fit a ridge logistic regression by Newton's method, and return all but its intercept."""
    spread = np.maximum(features.std(axis=0), 1e-9)
    design = np.column_stack([features / spread, np.ones(len(features))])
    weights = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = (1 + np.tanh(design @ weights / 2)) / 2
        slope = design.T @ (chosen - chance) - _RIDGE * weights
        curvature = (design.T * chance * (1 - chance)) @ design + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, slope)
    return np.asarray(weights[:-1] / spread)
