"""k-means on users' tastes, and the checks of whether its groups are really there."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np

from ...domain import rng_for
from .results import Structure
from .tastes import unit_rows

_USUAL = range(5, 9)
_FEWER = range(2, 5)
_SMALLEST = 8  # users to a segment, on average
_OBVIOUS = 0.4  # the silhouette at which fewer than five segments may win
_TRIALS = 19  # of shuffling and of resampling: beating 19 shuffles is a test at 5%
_MARGIN = 1.25  # how many times the shuffles' share real groups must explain
_CLEAR, _LOOSE = 0.75, 0.5  # agreement between resamples
_DIMENSIONS = 24
_LAID_OUT = 3000  # t-SNE takes more than its share of time for each further user


@contextmanager
def _one_thread() -> Iterator[None]:
    """Threads slow down fits this small. Identical profiles leave clusters empty, harmlessly."""
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def cluster(tastes: np.ndarray, seed: int) -> np.ndarray:
    """Number each row's group from 0, using as many groups as give the best silhouette."""
    from sklearn.metrics import silhouette_score

    rows = unit_rows(tastes)
    most = min(len(rows) // _SMALLEST, len(np.unique(rows.round(6), axis=0)))
    if most < 2:
        return np.zeros(len(rows), int)
    with _one_thread():
        points = _reduced(rows)
        found = {k: _k_means(points, k, seed, 10)[1] for k in (*_FEWER, *_USUAL) if k <= most}
        fit = {
            k: silhouette_score(points, labels, sample_size=2000, random_state=0)
            for k, labels in found.items()
        }
    allowed = [k for k in found if k in _USUAL or fit[k] >= _OBVIOUS or most < _USUAL[0]]
    return np.unique(found[max(allowed, key=fit.__getitem__)], return_inverse=True)[1]


def check(tastes: np.ndarray, labels: np.ndarray, seed: int) -> tuple[Structure, np.ndarray]:
    """Test whether the groups are real, and how much of each one resampling finds again.

    The comparison is with tastes shuffled between users. That keeps how common each taste is, and
    breaks its links to the others.
    """
    from sklearn.metrics import adjusted_rand_score
    from sklearn.metrics.cluster import contingency_matrix

    if (count := len(np.unique(labels))) < 2:
        return Structure(verdict="untested"), np.full(count, np.nan)
    rng = rng_for(seed, "segments")
    rows = unit_rows(tastes)
    shuffled = []
    agreement = []
    overlaps = []
    with _one_thread():
        points = _reduced(rows)
        for trial in range(_TRIALS):
            mixed = unit_rows(rng.permuted(rows, axis=0))
            shuffled.append(_explained(mixed, _k_means(_reduced(mixed), count, trial, 3)[1]))
            centres, _ = _k_means(points[rng.integers(len(rows), size=len(rows))], count, trial, 5)
            again = nearest(points, centres)
            agreement.append(adjusted_rand_score(labels, again))
            both = contingency_matrix(labels, again)
            either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
            overlaps.append((both / either).max(axis=1))
    explained = _explained(rows, labels)
    chance = np.mean(shuffled)
    stability = np.mean(agreement)
    real = explained > max(*shuffled, _MARGIN * chance) and stability >= _LOOSE
    low, high = np.quantile(agreement, [0.05, 0.95])
    clarity: Literal["clear", "loose"] = "clear" if stability >= _CLEAR else "loose"
    structure = Structure(
        verdict=clarity if real else "none",
        explained=explained,
        shuffled=float(chance),
        stability=float(stability),
        stability_low=float(low),
        stability_high=float(high),
        trials=_TRIALS,
    )
    return structure, np.mean(overlaps, axis=0)


def even_sample(count: int, most: int) -> np.ndarray:
    """Give the positions of all `count` rows, or of `most` of them at even steps."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def nearest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Give the number of the nearest centre for each row."""
    return ((centres**2).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1)


def lay_out(tastes: np.ndarray) -> np.ndarray:
    """Place each row on a map by t-SNE, which keeps alike users together.

    Of very many rows, only an even sample is laid out. The others go among their nearest.
    """
    from sklearn.manifold import TSNE
    from sklearn.neighbors import NearestNeighbors

    with _one_thread():
        points = _reduced(unit_rows(tastes))
        if len(points) < 2 * _SMALLEST or points.shape[1] < 3 or not points.std(axis=0).any():
            return np.pad(points, ((0, 0), (0, 2)))[:, :2]
        perplexity = min(30, len(points) / 4)
        sample = even_sample(len(points), _LAID_OUT)
        model = TSNE(perplexity=perplexity, max_iter=400, random_state=0)
        laid = model.fit_transform(points[sample])
        if len(sample) == len(points):
            return laid
        near = NearestNeighbors().fit(points[sample]).kneighbors(points, return_distance=False)
        places = np.median(laid[near], axis=1)
        places[sample] = laid
        return places


def _reduced(rows: np.ndarray) -> np.ndarray:
    """The rows on their main principal components."""
    centred = rows - rows.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :_DIMENSIONS]


def _k_means(points: np.ndarray, count: int, seed: int, starts: int) -> tuple[np.ndarray, ...]:
    from sklearn.cluster import KMeans

    model = KMeans(count, n_init=starts, random_state=seed % 2**32).fit(points)
    return model.cluster_centers_, model.labels_


def _explained(rows: np.ndarray, labels: np.ndarray) -> float:
    """The share of the variance that lies between groups."""
    within = sum(rows[labels == k].var(axis=0).sum() * (labels == k).mean() for k in set(labels))
    return float(1 - within / max(rows.var(axis=0).sum(), 1e-9))
