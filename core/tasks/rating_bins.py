"""Rating histograms in five equal bins of the scale, and the divergence between two of them."""

import math

import numpy as np

from ..domain import Scale

BINS = 5


def rating_bin(rating: float, scale: Scale) -> int:
    """Return a rating's bin, from 0. Halves round up: on five stars, 3.5 counts with 4."""
    if scale.step:
        level = math.floor((rating - scale.low) / scale.step + 0.5)
        levels = round((scale.high - scale.low) / scale.step) + 1
        index = ((level + 1) * BINS - 1) // levels
    else:
        index = math.floor((rating - scale.low) / (scale.high - scale.low or 1) * BINS)
    return min(BINS - 1, max(0, index))


def bin_labels(scale: Scale) -> list[str]:
    """Label each bin with its ratings, such as `3.5–4`. A bin that can hold none gets no text."""
    if not scale.step:
        edges = np.linspace(scale.low, scale.high, BINS + 1)
        return [f"{edges[n]:.3g}–{edges[n + 1]:.3g}" for n in range(BINS)]
    levels = np.arange(scale.low, scale.high + scale.step / 2, scale.step).tolist()
    labels = []
    for n in range(BINS):
        held = [f"{level:g}" for level in levels if rating_bin(level, scale) == n]
        ends = dict.fromkeys(held[:1] + held[-1:])  # the lowest and highest, once if they are equal
        labels.append("–".join(ends))
    return labels


def jsd(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the base-2 Jensen–Shannon divergence (0 to 1) of counts along the last axis."""
    p, q = (counts / counts.sum(axis=-1, keepdims=True) for counts in (first, second))
    middle = (p + q) / 2
    return np.maximum(0.0, (_relative_entropy(p, middle) + _relative_entropy(q, middle)) / 2)


def js_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the Jensen–Shannon distance as SciPy does: the root of the divergence in nats."""
    return np.sqrt(jsd(first, second) * math.log(2))


def _relative_entropy(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return (p * np.log2(np.divide(p, q, out=np.ones_like(q), where=p > 0))).sum(axis=-1)
