"""The design of joint probing: which traits each model call negates."""

from itertools import combinations

import numpy as np

CALLS = 16  # on each probe

# Every way to negate a trait (+1) in half of the calls and keep it (-1) in the others.
_HALVES = np.array(
    [
        [2 * (n in half) - 1 for n in range(CALLS)]
        for half in combinations(range(CALLS), CALLS // 2)
    ],
    dtype=np.float32,
)
_SWEEPS = 3
_FEW_TRAITS = 16  # beyond so many, too few columns are left that are nearly unrelated to all


def draw_design(traits: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a (calls, traits) array that is +1 where a call negates a trait, and -1 elsewhere.

    Each column is redrawn in turn from its `alternatives`, as the randomisation test assumes.
    """
    design = np.zeros((CALLS, traits), dtype=np.float32)
    for _ in range(_SWEEPS):
        for trait in range(traits):
            allowed = alternatives(design, trait)
            design[:, trait] = allowed[rng.integers(len(allowed))]
    return design


def alternatives(design: np.ndarray, trait: int) -> np.ndarray:
    """List, one to a row, the columns that a trait could have, given the other traits' columns.

    No two traits are negated together much more or less often than by chance. With six or more
    traits, every call negates between a quarter and three quarters of them.
    """
    others = np.delete(design, trait, axis=1)
    traits = design.shape[1]
    overlap = CALLS // 4 if traits <= _FEW_TRAITS else CALLS // 2
    allowed = _HALVES[(np.abs(others.T @ _HALVES.T) <= overlap).all(axis=0)]
    balanced = (np.abs(allowed + others.sum(axis=1)) <= max(3, traits / 2)).all(axis=1)
    chosen: np.ndarray = allowed[balanced] if balanced.any() else allowed
    return chosen
