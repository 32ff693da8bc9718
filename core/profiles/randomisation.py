"""The randomisation test of a joint experiment.

If a trait does nothing, the outputs would have been the same whichever calls had negated it. So
its column of the design is compared with others that it could have had. That holds whatever the
other traits do, alone or together: the regression below only makes the test sharper.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .design import alternatives

_DRAWS = 2000
_REFITS = 4
_RIDGE = 0.2  # as a share of the items' mean variance
_TINY = 1e-9


@dataclass(frozen=True, slots=True)
class Observed:
    """One probe: its design, which calls were `usable`, and their (calls, steps, items) outputs."""

    design: np.ndarray
    usable: np.ndarray
    outputs: np.ndarray


@dataclass(frozen=True, slots=True)
class Contrast:
    """One trait on one probe. `scores` is (columns, steps), with the real column first.

    By step, `shift` is how far negating the trait moves an item on average, and `chance` is the
    same for the other columns. `idle` says that the other traits leave nothing to explain.
    """

    scores: np.ndarray
    shift: np.ndarray
    chance: np.ndarray
    idle: bool


def contrast(observed: Observed, trait: int, rng: np.random.Generator) -> Contrast:
    design, usable = observed.design, observed.usable
    allowed = alternatives(design, trait)
    drawn = allowed[rng.integers(len(allowed), size=_DRAWS)]
    columns = _centred(np.vstack([design[:, trait], drawn]).T[usable].astype(float))
    others = _centred(np.delete(design, trait, axis=1)[usable].astype(float))
    outputs = _centred(observed.outputs)
    flat = outputs.reshape(len(outputs), -1)

    precision = _precision(others, flat)
    weighted = precision @ columns
    information = np.maximum((weighted * columns).sum(axis=0), _TINY)[:, None]
    slopes = (weighted.T @ flat / information).reshape(-1, *outputs.shape[1:])
    shifts = 2 * np.abs(slopes).mean(axis=2)
    return Contrast(
        scores=_whitened_sizes(slopes, outputs, precision) * information,
        shift=shifts[0],
        chance=shifts[1:].mean(axis=0),
        idle=_explained(others, flat),
    )


def p_values(contrasts: Sequence[Contrast]) -> tuple[float, np.ndarray]:
    """The trait's p over all steps, and each step's own.

    A change travels downstream, so the trait's statistic is the largest over each step alone and
    each step with those after it.
    """
    by_step = standardised(np.sum([standardised(c.scores) for c in contrasts], axis=0))
    onward = standardised(by_step[:, ::-1].cumsum(axis=1))
    overall = np.hstack([by_step, onward]).max(axis=1)
    return float(_share_as_large(overall)), _share_as_large(by_step)


def standardised(scores: np.ndarray) -> np.ndarray:
    spread = scores.std(axis=0)
    return _centred(scores) / np.where(spread > _TINY, spread, np.inf)


def _share_as_large(scores: np.ndarray) -> np.ndarray:
    return np.asarray((scores >= scores[0] - _TINY).mean(axis=0))


def _centred(values: np.ndarray) -> np.ndarray:
    return np.asarray(values - values.mean(axis=0))


def _precision(others: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The inverse covariance of the calls, with a variance for each other trait and one for noise.

    So a trait that matters is allowed for, and an idle one costs little of the sixteen calls.
    """
    calls = len(outputs)
    scaled = outputs / max(float(np.linalg.norm(outputs)), _TINY)
    variances, noise = np.full(others.shape[1], 0.5 / max(others.size, 1)), 0.5 / calls
    for _ in range(_REFITS):
        precision = np.linalg.inv((others * variances) @ others.T + noise * np.eye(calls))
        fitted = precision @ scaled
        expected = np.maximum((others * (precision @ others)).sum(axis=0), _TINY)
        variances = variances * ((others.T @ fitted) ** 2).sum(axis=1) / expected
        noise = max(noise * (fitted**2).sum() / (np.trace(precision) - 1 / noise), 0.01 / calls)
    return np.linalg.inv((others * variances) @ others.T + noise * np.eye(calls))


def _whitened_sizes(slopes: np.ndarray, outputs: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """By column and step, the squared size of the slopes against how the items vary together.

    Traits that interact move the items in a few strong patterns, which would drown a weaker one.
    """
    sizes = []
    for step in range(outputs.shape[1]):
        spread = outputs[:, step].T @ precision @ outputs[:, step]
        ridge = max(_RIDGE * np.trace(spread) / len(spread), _TINY) * np.eye(len(spread))
        sizes.append(
            (slopes[:, step] @ np.linalg.inv(spread + ridge) * slopes[:, step]).sum(axis=1)
        )
    return np.stack(sizes, axis=1)


def _explained(others: np.ndarray, outputs: np.ndarray) -> bool:
    """Whether nothing moved, or the others account for it all with calls to spare."""
    fit, _, rank, _ = np.linalg.lstsq(others, outputs, rcond=None)
    exact = rank < len(outputs) - 2 and np.allclose(others @ fit, outputs)
    return bool(exact or np.allclose(outputs, 0))
