"""Liking vectors, learnt from ratings: items that please the same people point the same way.

They are the item factors of a matrix factorisation of what is left of each rating once the user's
and the item's means are taken out. The fit is variational Bayes (Lim and Teh, 2007), which sets its
own regularisation, so a factor that the ratings do not bear out shrinks to nothing.
"""

from typing import Any

import numpy as np

from .item_vectors import leading_axes

WIDTH = 8
_PRIOR_EVENTS = 5  # pseudo-events that shrink a user's or an item's mean
_FEWEST_RATINGS = 5  # a user with fewer says next to nothing about which items go together
_MOST_EVENTS = 500_000  # beyond this, an even sample of the users is enough
_ROUNDS = 40


def learn_liking(users: np.ndarray, rows: np.ndarray, shares: np.ndarray, count: int) -> np.ndarray:
    """Learn a vector for each of `count` items, from ratings given as `shares` of the scale.

    `rows` has each event's item, or -1 for one that gets no vector. A person's taste is a vector
    too, drawn from a standard normal, and its product with an item's is what it adds to the rating.
    """
    from scipy.sparse import csr_array

    rated = (rows >= 0) & ~np.isnan(shares)
    useful = rated & (np.bincount(users, rated) >= _FEWEST_RATINGS)[users]
    every = max(1, -(-np.count_nonzero(useful) // _MOST_EVENTS))
    useful &= users % every == 0
    vectors = np.zeros((count, WIDTH), np.float32)
    if not useful.any():
        return vectors
    people = np.unique(users[useful], return_inverse=True)[1]
    known, items = np.unique(rows[useful], return_inverse=True)
    residuals = _residuals(people, items, shares[useful])
    if residuals.std() > 1e-6:
        values = csr_array((residuals, (people, items)))
        present = csr_array((np.ones(len(people)), (people, items)))
        vectors[known] = _factorise(values, present, float(residuals.var()))
    return vectors


def _residuals(users: np.ndarray, items: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Take the overall mean, each item's mean and each user's mean out of the ratings."""
    residuals: np.ndarray = ratings - ratings.mean()
    for groups in (items, users):
        means = np.bincount(groups, residuals) / (np.bincount(groups) + _PRIOR_EVENTS)
        residuals = residuals - means[groups]
    return residuals


def _factorise(values: Any, present: Any, noise: float) -> np.ndarray:
    """Update the users' and the items' posteriors in turn, and return the items' means."""
    # Starting from the leading singular vectors takes few rounds, and always gives one answer.
    leading = leading_axes(values, WIDTH)[1]
    items = np.zeros((values.shape[1], WIDTH))
    items[:, : leading.shape[1]] = leading * np.sqrt(noise * len(items) / WIDTH / 4)
    item_moments = _outer(items)
    variances = np.full(WIDTH, noise / WIDTH)
    total = float((values.data**2).sum())
    # Many rare items have the very same raters, and so one covariance, which is slow to invert.
    distinct, kinds = _distinct_columns(present)
    for _ in range(_ROUNDS):
        covariance = _covariance(present @ item_moments, 1.0, noise)
        users, user_moments = _posterior(values @ items, covariance, noise)
        linear = values.T @ users
        quadratic = present.T @ user_moments
        covariance = _covariance(quadratic[distinct], variances, noise)[kinds]
        items, item_moments = _posterior(linear, covariance, noise)
        variances = item_moments[:, :: WIDTH + 1].mean(axis=0)
        misfit = total - 2 * (items * linear).sum() + (item_moments * quadratic).sum()
        noise = max(misfit / present.nnz, 1e-6)
    return items


def _distinct_columns(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """Give the positions of a sparse matrix's distinct columns, and which of them each equals."""
    by_column = matrix.tocsc()
    numbers: dict[bytes, int] = {}
    kinds = [
        numbers.setdefault(rows.tobytes() + values.tobytes(), len(numbers))
        for rows, values in zip(
            np.split(by_column.indices, by_column.indptr[1:-1]),
            np.split(by_column.data, by_column.indptr[1:-1]),
            strict=True,
        )
    ]
    return np.unique(kinds, return_index=True)[1], np.array(kinds)


def _covariance(quadratic: np.ndarray, prior: np.ndarray | float, noise: float) -> np.ndarray:
    """Give each row's posterior covariance, from its sum of second moments over the other side."""
    return np.linalg.inv(quadratic.reshape(-1, WIDTH, WIDTH) / noise + np.eye(WIDTH) / prior)


def _posterior(
    linear: np.ndarray, covariance: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's mean and its flattened second moments."""
    means = np.einsum("nij,nj->ni", covariance, linear / noise)
    return means, covariance.reshape(len(means), -1) + _outer(means)


def _outer(vectors: np.ndarray) -> np.ndarray:
    return (vectors[:, :, None] * vectors[:, None, :]).reshape(len(vectors), -1)
