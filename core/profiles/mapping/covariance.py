"""How the calls of a joint experiment vary together, through the traits that are not under test."""

from collections.abc import Sequence

import numpy as np

TINY = 1e-9

_REFITS = 8
_PAIRS_SHARE = 0.5  # of the traits' own variance, to begin with
_PAIRS_DOUBT = 0.8  # few pairs interact, so each refit shrinks those that explain little
_LEAST_NOISE = 0.01


def precisions(others: Sequence[np.ndarray], outputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each probe's inverse covariance of the calls, given its design and its centred outputs.

    There is a variance for each trait, one for each pair of traits and one for noise, which the
    probes share. So whatever matters is allowed for, and what is idle costs few of the calls.
    """
    traits, calls = others[0].shape[1], max(map(len, others))
    one, other = np.triu_indices(traits, 1)
    terms = [centred(np.hstack([signs, signs[:, one] * signs[:, other]])) for signs in others]
    flat = [values.reshape(len(values), -1) for values in outputs]
    scaled = [values / max(float(np.linalg.norm(values)), TINY) for values in flat]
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
        ratios = found / np.maximum(expected, TINY)
        variances *= ratios[:-1] * np.where(is_pair, _PAIRS_DOUBT, 1)
        noise = max(noise * ratios[-1], _LEAST_NOISE / calls)
    return [_inverse(term, variances, noise) for term in terms]


def centred(values: np.ndarray) -> np.ndarray:
    return np.asarray(values - values.mean(axis=0))


def _inverse(terms: np.ndarray, variances: np.ndarray, noise: float) -> np.ndarray:
    """It gives no weight to what all calls share, so what it is applied to needs no centring."""
    return centred(np.linalg.inv((terms * variances) @ terms.T + noise * np.eye(len(terms))))
