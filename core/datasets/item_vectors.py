"""Item vectors, learnt from who chose what: items that the same people chose point the same way.

They are the leading singular vectors of the degree-normalised matrix of histories × items.
"""

from typing import Any

import numpy as np

WIDTH = 96
_MOST_ITEMS = 50_000  # the most chosen; content stands in for the rest
_MOST_EVENTS = 500_000  # beyond this, an even sample of the users is enough
_STRETCH = 40  # events in a row of the matrix: choices made years apart say little of each other
_DAMPING = 4  # added to each degree, so that a few items with one chooser cannot claim a dimension


def learn_vectors(users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Item positions, the most chosen first, and a unit vector for each.

    The events are in order of user, then of time. An item that was never chosen beside another
    has a vector of zeros.
    """
    from scipy.sparse import csr_array

    counts = np.bincount(items)
    positions = np.argsort(-counts, kind="stable")[: min(_MOST_ITEMS, np.count_nonzero(counts))]
    column_of = np.full(len(counts), -1, np.int32)
    column_of[positions] = np.arange(len(positions))
    rows, columns = _stretches(users, column_of[items])
    if not len(rows):
        return positions, np.zeros((len(positions), WIDTH), np.float32)
    degrees = (np.bincount(rows)[rows] + _DAMPING) * (np.bincount(columns)[columns] + _DAMPING)
    shape = (rows.max() + 1, len(positions))
    matrix = csr_array(((degrees**-0.5).astype(np.float32), (rows, columns)), shape=shape)
    values, axes = leading_axes(matrix, WIDTH)
    vectors = np.zeros((shape[1], WIDTH), np.float32)
    vectors[:, : len(values)] = axes * values**2
    vectors = _unit(vectors)
    # What all items share only says that they were chosen, so it is taken away.
    middle = np.average(vectors, axis=0, weights=counts[positions]).astype(np.float32)
    return positions, _unit(vectors - middle) * vectors.any(axis=1, keepdims=True)


def leading_axes(matrix: Any, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Give a sparse matrix's largest singular values, and a column vector for each.

    They are solved to convergence, so that a few more events move them only a little. One thread
    does it, or the last digits, and so some profiles, would depend on the number of cores.
    """
    from scipy.sparse.linalg import svds
    from threadpoolctl import threadpool_limits

    size = min(matrix.shape)
    with threadpool_limits(1):
        if size <= 2 * most:
            _, values, axes = np.linalg.svd(matrix.toarray(), full_matrices=False)
        else:
            _, values, axes = svds(matrix, most, v0=np.random.default_rng(0).standard_normal(size))
    order = np.argsort(-values, kind="stable")[:most]
    order = order[values[order] > 1e-4 * values.max()]
    return values[order], axes[order].T


def _stretches(users: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each event's row and column. It is in two rows, since stretches overlap by half."""
    known = columns >= 0
    useful = known & (np.bincount(users, known) > 1)[users]
    every = max(1, -(-np.count_nonzero(useful) // _MOST_EVENTS))
    useful &= users % every == 0
    users = users[useful]
    columns = columns[useful]
    place = np.arange(len(users)) - np.searchsorted(users, users)
    starts = [(place == 0) | ((place + shift) % _STRETCH == 0) for shift in (0, _STRETCH // 2)]
    return np.cumsum(np.concatenate(starts)) - 1, np.tile(columns, 2)


def _unit(vectors: np.ndarray) -> np.ndarray:
    """A row that is only rounding error becomes zeros."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 1e-6, lengths, np.inf))
