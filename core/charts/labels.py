"""Placing labels on a scatter plot where they cover no point."""

from collections.abc import Sequence

import numpy as np

_STEP = 6  # pixels between the places that are tried
_CLEARANCE = 6  # pixels around a label, for a point's radius


def free_places(
    points: np.ndarray, anchors: np.ndarray, sizes: Sequence[tuple[float, float]], area: np.ndarray
) -> np.ndarray:
    """Find a centre for each label, as near its anchor as it can be without covering anything.

    Everything is in pixels, within a plot of size `area`. Labels are placed in order and avoid the
    earlier ones. In a crowded plot, a label covers as few points as it can.
    """
    axes = (np.arange(0, length, _STEP) for length in area)
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    placed: list[tuple[np.ndarray, np.ndarray]] = []
    for anchor, size in zip(anchors, sizes, strict=True):
        half = np.array(size) / 2
        places = grid[((grid >= half) & (grid <= area - half)).all(axis=1)]
        covered = _covered(points, places, half + _CLEARANCE, area)
        for centre, other in placed:
            covered += len(points) * (abs(places - centre) < half + other + 2).all(axis=1)
        best = np.lexsort((np.linalg.norm(places - anchor, axis=1), covered))[0]
        placed.append((places[best], half))
    return np.array([centre for centre, _ in placed])


def _covered(
    points: np.ndarray, places: np.ndarray, half: np.ndarray, area: np.ndarray
) -> np.ndarray:
    """Count the points inside a box at each place, using a summed-area table."""
    counts = np.histogramdd(points, [np.arange(length + 1) for length in area])[0]
    totals = np.pad(counts.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    left, low = (places - half).clip(0, area).astype(int).T
    right, high = (places + half).clip(0, area).astype(int).T
    return np.asarray(
        totals[right, high] - totals[left, high] - totals[right, low] + totals[left, low]
    )
