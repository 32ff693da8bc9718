"""The randomisation test of a joint experiment.

If a trait does nothing, the outputs would have been the same whichever calls had negated it. So
its column of the design is compared with others that it could have had. That holds whatever the
other traits do, alone or together: the regression below only makes the test sharper.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .design import alternatives

_DRAWS = 1000
_RIDGE = 0.6  # as a share of the items' mean variance
_INTERACTION = 2.5  # the size of one that is looked for, in standard deviations of its score
_TINY = 1e-9

_REFITS = 8
_PAIRS_SHARE = 0.5  # of the traits' own variance, to begin with
_PAIRS_SHRINK = 0.8  # few pairs interact, so each refit shrinks those that explain little
_LEAST_NOISE = 0.01


@dataclass(frozen=True, slots=True)
class Observed:
    """One probe's results: its design, the `usable` calls, and (calls, steps, items) outputs."""

    design: np.ndarray
    usable: np.ndarray
    outputs: np.ndarray


@dataclass(frozen=True, slots=True)
class Contrast:
    """The evidence on one trait from one probe: its real column of the design against random ones.

    `scores` is shaped (columns, terms, steps), and standardised over the columns, of which the real
    one is first. The terms are the trait alone, and then its interaction with each other trait.

    By step, `shift` is how far negating the trait moves an item on average, and `chance` is the
    same for the random columns. `idle` says that the other traits explain all that moved.
    """

    scores: np.ndarray
    shift: np.ndarray
    chance: np.ndarray
    idle: bool


def contrasts(probes: Sequence[Observed], trait: int, rng: np.random.Generator) -> list[Contrast]:
    """Compare a trait's real column with random alternatives, on each probe."""
    others = [np.delete(p.design, trait, axis=1)[p.usable].astype(float) for p in probes]
    outputs = [_centred(probe.outputs) for probe in probes]
    found = []
    for n, precision in enumerate(_precisions(others, outputs)):
        design = probes[n].design
        usable = probes[n].usable
        allowed = alternatives(design, trait)
        drawn = allowed[rng.integers(len(allowed), size=_DRAWS)]
        columns = np.vstack([design[:, trait], drawn])[:, usable].astype(float)
        found.append(_contrast(columns, others[n], outputs[n], precision))
    return found


def p_values(found: Sequence[Contrast]) -> tuple[float, np.ndarray]:
    """Compute a trait's p-value over all steps, and its p-value at each step.

    A step's statistic is the log of a likelihood ratio: the trait's own score, plus the evidence
    that it interacts with one other trait. A change carries on into later steps, so the overall
    statistic is the largest over each step alone and each step together with those after it.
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
    information = np.maximum(sizes[:, :, :1], _TINY)
    slopes = columns @ (precision @ flat) / information[:, 0]
    shifts = 2 * np.abs(slopes).reshape(-1, steps, items).mean(axis=2)
    return Contrast(
        scores=_standardised(sizes[:, :, 1:] / information),
        shift=shifts[0],
        chance=shifts[1:].mean(axis=0),
        idle=_explained(_centred(others), flat),
    )


def _explaining(step: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The quadratic form for how much of a step a column explains, against how items vary together.

    Traits that interact move the items in a few strong patterns, which would drown a weaker one.
    """
    weighted = precision @ step
    spread = step.T @ weighted
    ridge = max(_RIDGE * np.trace(spread) / len(spread), _TINY) * np.eye(len(spread))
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
    return _centred(scores) / np.where(spread > _TINY, spread, np.inf)


def _share_as_large(scores: np.ndarray) -> np.ndarray:
    return np.asarray((scores >= scores[0] - _TINY).mean(axis=0))


def _explained(others: np.ndarray, outputs: np.ndarray) -> bool:
    """Whether nothing moved, or the others account for it all with calls to spare."""
    fit, _, rank, _ = np.linalg.lstsq(others, outputs, rcond=None)
    exact = rank < len(outputs) - 2 and np.allclose(others @ fit, outputs)
    return bool(exact or np.allclose(outputs, 0))


def _precisions(others: Sequence[np.ndarray], outputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Estimate each probe's inverse covariance of the calls, due to the traits not under test.

    The model has a variance for each trait, one for each pair of traits and one for noise, which
    the probes share. So traits that matter are allowed for, and those that don't cost little power.
    """
    traits = others[0].shape[1]
    calls = max(map(len, others))
    one, other = np.triu_indices(traits, 1)
    terms = [_centred(np.hstack([signs, signs[:, one] * signs[:, other]])) for signs in others]
    flat = [values.reshape(len(values), -1) for values in outputs]
    scaled = [values / max(float(np.linalg.norm(values)), _TINY) for values in flat]
    is_pair = np.arange(terms[0].shape[1]) >= traits
    noise = 0.5 / calls
    variances = noise * np.where(is_pair, _PAIRS_SHARE / max(len(one), 1), 1 / max(traits, 1))
    for _ in range(_REFITS):
        found, expected = np.zeros((2, len(variances) + 1))
        for term, values in zip(terms, scaled, strict=True):
            precision = _inverse(term, variances, noise)
            fitted = precision @ values
            found += np.append(((term.T @ fitted) ** 2).sum(axis=1), (fitted**2).sum())
            expected += np.append((term * (precision @ term)).sum(axis=0), np.trace(precision))
        ratios = found / np.maximum(expected, _TINY)
        variances *= ratios[:-1] * np.where(is_pair, _PAIRS_SHRINK, 1)
        noise = max(noise * ratios[-1], _LEAST_NOISE / calls)
    return [_inverse(term, variances, noise) for term in terms]


def _centred(values: np.ndarray) -> np.ndarray:
    return np.asarray(values - values.mean(axis=0))


def _inverse(terms: np.ndarray, variances: np.ndarray, noise: float) -> np.ndarray:
    """Invert the covariance. It ignores what all calls share, so inputs need no centring."""
    return _centred(np.linalg.inv((terms * variances) @ terms.T + noise * np.eye(len(terms))))
