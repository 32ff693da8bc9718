"""Predicting ratings by a linear mix of the item's mean, the user's level and their taste.

The level is taken with and without recency. The taste comes from liking vectors.
"""

from collections.abc import Sequence

import numpy as np

from ...datasets import Dataset
from ...datasets.liking_vectors import learn_liking
from ...stats.taste import Ratings
from ...tasks.samplers.protocol import once_per_dataset
from .practice import practice_split, recency

_PRIOR_EVENTS = 5  # pseudo-events that shrink an item's mean or a user's level
# The mix that a fit starts from, and is pulled back to where it has few ratings to go on.
_USUAL_WEIGHTS = np.array([1.0, 1.0, 0.0, 0.5])
_RIDGE = 0.2


class Predictors:
    """The parts of a rating, given each item's liking vector and some events' ratings.

    Ratings are shares of the scale, with NaN for an event that has none.
    """

    def __init__(self, items: np.ndarray, shares: np.ndarray, vectors: np.ndarray) -> None:
        rated = ~np.isnan(shares)
        self.mean = float(shares[rated].mean()) if rated.any() else 0.5
        gaps = np.bincount(items[rated], shares[rated] - self.mean, len(vectors))
        self._item_gaps = gaps / (np.bincount(items[rated], minlength=len(vectors)) + _PRIOR_EVENTS)
        self._vectors = vectors

    def features(self, items: np.ndarray, shares: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Give the four parts for each `wanted` item, for a user who rated `items` so."""
        rated = ~np.isnan(shares)
        crowd = self.mean + self._item_gaps[items[rated]]
        gaps = shares[rated] - crowd
        weights = recency(len(gaps))
        level = gaps.sum() / (len(gaps) + _PRIOR_EVENTS)
        lately = weights @ gaps / (weights.sum() + _PRIOR_EVENTS)
        taste = Ratings(shares[rated], crowd, self._vectors[items[rated]]).taste()
        parts = (self._item_gaps[wanted], level, lately, self._vectors[wanted] @ taste)
        return np.column_stack(np.broadcast_arrays(*parts))


class RatingModel:
    """The mix, fitted by ridge regression on users' last training ratings."""

    def __init__(self, dataset: Dataset) -> None:
        users, items, ratings = dataset.training_events()
        assert dataset.scale and ratings is not None
        self._low = dataset.scale.low
        self._span = dataset.scale.high - self._low or 1.0
        shares = (ratings - self._low) / self._span
        learners, known = practice_split(dataset)
        vectors = learn_liking(users[known], items[known], shares[known], dataset.n_items)
        practice = Predictors(items[known], shares[known], vectors)
        curvature = _RIDGE * np.eye(len(_USUAL_WEIGHTS))
        slope = _RIDGE * _USUAL_WEIGHTS
        for learner in learners:
            past = learner.past
            targets = learner.targets[~np.isnan(shares[learner.targets])]
            features = practice.features(items[past], shares[past], items[targets])
            curvature += features.T @ features
            slope += features.T @ (shares[targets] - practice.mean)
        self._weights = np.linalg.solve(curvature, slope)
        # The vectors lack only the few targets, which is not worth learning them again for.
        self._predictors = Predictors(items, shares, vectors)

    def ratings(
        self, history: np.ndarray, given: Sequence[float | None], candidates: Sequence[int]
    ) -> np.ndarray:
        """Rate the candidates for a user who rated the `history` as `given`."""
        shares = (np.array(given, float) - self._low) / self._span
        features = self._predictors.features(history, shares, np.array(candidates))
        predicted = self._predictors.mean + features @ self._weights
        return np.asarray(self._low + self._span * predicted)


@once_per_dataset
def rating_model(dataset: Dataset) -> RatingModel:
    """Return the dataset's model of ratings, which is fitted on first use."""
    return RatingModel(dataset)
