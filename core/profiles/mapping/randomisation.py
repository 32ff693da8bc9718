"""The randomisation test of a joint experiment.

If a trait does nothing, the outputs would have been the same whichever calls had negated it. So
its column of the design is compared with others that it could have had. That holds whatever the
other traits do, alone or together: the regression below only makes the test sharper.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .covariance import TINY, centred, precisions
from .design import alternatives

_DRAWS = 1000
_RIDGE = 0.6  # as a share of the items' mean variance
_INTERACTION = 2.5  # the size of one that is looked for, in standard deviations of its score


@dataclass(frozen=True, slots=True)
class Observed:
    """One probe: its design, which calls were `usable`, and their (calls, steps, items) outputs."""

    design: np.ndarray
    usable: np.ndarray
    outputs: np.ndarray


@dataclass(frozen=True, slots=True)
class Contrast:
    """One trait on one probe. `scores` is (columns, terms, steps), standardised over the columns.

    The real column is first. The terms are the trait alone, then with each other trait. By step,
    `shift` is how far negating the trait moves an item on average, and `chance` is the same for the
    other columns. `idle` says that the other traits leave nothing to explain.
    """

    scores: np.ndarray
    shift: np.ndarray
    chance: np.ndarray
    idle: bool


def contrasts(probes: Sequence[Observed], trait: int, rng: np.random.Generator) -> list[Contrast]:
    others = [np.delete(p.design, trait, axis=1)[p.usable].astype(float) for p in probes]
    outputs = [centred(probe.outputs) for probe in probes]
    found = []
    for n, precision in enumerate(precisions(others, outputs)):
        design, usable = probes[n].design, probes[n].usable
        allowed = alternatives(design, trait)
        drawn = allowed[rng.integers(len(allowed), size=_DRAWS)]
        columns = np.vstack([design[:, trait], drawn])[:, usable].astype(float)
        found.append(_contrast(columns, others[n], outputs[n], precision))
    return found


def p_values(found: Sequence[Contrast]) -> tuple[float, np.ndarray]:
    """The trait's p over all steps, and each step's own.

    A step's statistic is the log of a likelihood ratio: the trait's own score, plus the evidence
    that it interacts with some one other trait, if it does with any. A change travels downstream,
    so the trait's statistic is the largest over each step alone and each step with those after it.
    """
    scores = _standardised(np.sum([contrast.scores for contrast in found], axis=0))
    ratios = np.exp(_INTERACTION * scores[:, 1:] - _INTERACTION**2 / 2)
    paired = np.log1p(ratios.sum(axis=1) / max(ratios.shape[1], 1)) / _INTERACTION
    by_step = _standardised(scores[:, 0] + paired)
    onward = _standardised(by_step[:, ::-1].cumsum(axis=1))
    overall = np.hstack([by_step, onward]).max(axis=1)
    return float(_share_as_large(overall)), _share_as_large(by_step)


def _contrast(
    columns: np.ndarray, others: np.ndarray, outputs: np.ndarray, precision: np.ndarray
) -> Contrast:
    calls, steps, items = outputs.shape
    flat = outputs.reshape(calls, -1)
    forms = np.stack([precision, *(_explaining(outputs[:, n], precision) for n in range(steps))])
    sizes = _quadratic(columns, np.column_stack([np.ones(calls), others]), forms)
    information = np.maximum(sizes[:, :, :1], TINY)
    slopes = columns @ (precision @ flat) / information[:, 0]
    shifts = 2 * np.abs(slopes).reshape(-1, steps, items).mean(axis=2)
    return Contrast(
        scores=_standardised(sizes[:, :, 1:] / information),
        shift=shifts[0],
        chance=shifts[1:].mean(axis=0),
        idle=_explained(centred(others), flat),
    )


def _explaining(step: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The quadratic form for how much of a step a column explains, against how items vary together.

    Traits that interact move the items in a few strong patterns, which would drown a weaker one.
    """
    weighted = precision @ step
    spread = step.T @ weighted
    ridge = max(_RIDGE * np.trace(spread) / len(spread), TINY) * np.eye(len(spread))
    return np.asarray(weighted @ np.linalg.solve(spread + ridge, weighted.T))


def _quadratic(columns: np.ndarray, partners: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """By column, partner and form: x' form x, where x is the column times the partner's signs."""
    one, other = np.triu_indices(len(partners), 1)
    weights = np.einsum("np,fn->npf", partners[one] * partners[other], forms[:, one, other])
    by_call = np.ascontiguousarray(columns.T)
    crossed = np.tensordot(by_call[one] * by_call[other], weights, axes=(0, 0))
    return np.asarray(2 * crossed + np.trace(forms, axis1=1, axis2=2))


def _standardised(scores: np.ndarray) -> np.ndarray:
    spread = scores.std(axis=0)
    return centred(scores) / np.where(spread > TINY, spread, np.inf)


def _share_as_large(scores: np.ndarray) -> np.ndarray:
    return np.asarray((scores >= scores[0] - TINY).mean(axis=0))


def _explained(others: np.ndarray, outputs: np.ndarray) -> bool:
    """Whether nothing moved, or the others account for it all with calls to spare."""
    fit, _, rank, _ = np.linalg.lstsq(others, outputs, rcond=None)
    exact = rank < len(outputs) - 2 and np.allclose(others @ fit, outputs)
    return bool(exact or np.allclose(outputs, 0))
