"""The personal correlation: how much of what is personal in ratings a prediction gets right.

It is the correlation between predicted and real ratings within users, once both are regressed on
what everybody shares, such as each item's mean rating and its popularity.
"""

import numpy as np

from ..domain import rng_for

_RESAMPLES = 1000


def cross_products(table: np.ndarray) -> np.ndarray:
    """Sum up one user's table, whose columns are the predicted and real ratings, then controls."""
    centred = table - table.mean(axis=0)
    return np.asarray(centred.T @ centred)


def personal_correlation(users: np.ndarray) -> tuple[float, float, float]:
    """Give the correlation and its 95% bootstrap interval, from each user's `cross_products`.

    A prediction that holds nothing but the controls has a correlation of 0.
    """
    count = len(users)
    rng = rng_for("personal correlation")
    flat = users.reshape(count, -1)
    draws = [rng.multinomial(count, np.full(count, 1 / count)) @ flat for _ in range(_RESAMPLES)]
    low, high = np.quantile(_partial(np.reshape(draws, (-1, *users.shape[1:]))), [0.025, 0.975])
    return float(_partial(users.sum(axis=0)[None])[0]), float(low), float(high)


def _partial(sums: np.ndarray) -> np.ndarray:
    """The partial correlation of the first two columns given the others, for a stack of sums."""
    explained = sums[:, :2, 2:] @ np.linalg.pinv(sums[:, 2:, 2:]) @ sums[:, 2:, :2]
    left = sums[:, :2, :2] - explained
    varies = (left[:, 0, 0] > 1e-6 * sums[:, 0, 0]) & (left[:, 1, 1] > 1e-6 * sums[:, 1, 1])
    spread = np.sqrt(np.where(varies, left[:, 0, 0] * left[:, 1, 1], 1.0))
    return np.asarray(np.where(varies, left[:, 0, 1] / spread, 0.0))
