"""Each trait's Shapley value for each candidate.

The traits are switched off one after another until none is left, and each is credited with what a
candidate loses at its turn. The Shapley value is the mean of that over all orders, so a candidate's
values add up to the difference between the whole profile and an empty one. Two traits that say the
same share the credit, where switching off either alone would show nothing.
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from ...domain import Decision, Question, rng_for
from ...engines import Outcomes, decides_in_arrays
from ...stats.intervals import mean_of
from ..what_if import Redecider, Request
from .results import TraitContribution

EXACT_UP_TO = 8  # traits, on a deterministic engine: 256 decisions
_DECISIONS = {True: 300, False: 130}  # to spend on sampled orders, by `deterministic`
_FEWEST_PAIRS = 3  # of sampled orders: each is paired with its reverse
_MOST_PAIRS = 16


def standing(question: Question, decision: Decision) -> np.ndarray:
    """Measure how well each candidate did: its rating, or the number of candidates that it beat.

    Among picks, a candidate beats those that were dropped at an earlier step, and a tie counts
    half. So a trait can be seen to hurt an item that would not have been picked anyway.
    """
    ids = [item.id for item in question.candidates]
    if decision.invalid:
        return np.full(len(ids), np.nan)
    if question.output == "number":
        return np.array([decision.ratings[item] for item in ids], dtype=float)
    if question.output == "order":
        return np.array([len(ids) - 1.0 - decision.items.index(item) for item in ids])
    stages = [*(step.items for step in decision.steps), decision.items]
    last = {item: number for number, items in enumerate(stages) for item in items}
    reached = np.array([last.get(item, -1) for item in ids])
    return _outlasted(reached)


def standings(redecider: Redecider, requests: Sequence[Request]) -> np.ndarray:
    """Give a row of `standing` for each edit of the persona, in arrays if the engine can.

    It is the mean over several draws of the lot that settles ties. With few traits most candidates
    tie, and a trait would otherwise be blamed for undoing a candidate's luck.
    """
    question = redecider.question
    if decides_in_arrays(redecider.engine):
        by_draw = _standing_in_arrays(redecider, redecider.outcomes(redecider.engine, requests))
    else:
        rows = redecider.in_each_draw(requests)
        by_draw = np.array([[standing(question, made) for made in row] for row in rows])
    return np.asarray(by_draw.mean(axis=1))


def _standing_in_arrays(redecider: Redecider, outcomes: Outcomes) -> np.ndarray:
    question = redecider.question
    if question.output == "number":
        return outcomes.answers
    if question.output == "order":
        return len(question.candidates) - 1.0 - outcomes.answers
    steps = zip(redecider.persona.path, outcomes.steps, strict=True)
    stages = [values for step, values in steps if step.output != "number"]
    return _outlasted(np.sum(~np.isnan([*stages, outcomes.answers]), axis=0))


def _outlasted(reached: np.ndarray) -> np.ndarray:
    """Count the candidates that each one outlasted, from how far each got. A tie counts half."""
    wins = np.sign(reached[..., None] - reached[..., None, :]).sum(axis=-1)
    return np.asarray((wins + reached.shape[-1] - 1) / 2)


def is_exact(traits: int, deterministic: bool) -> bool:
    """Tell whether every subset of the traits is tried, and not just a sample of orders."""
    return deterministic and traits <= EXACT_UP_TO


def sampled_decisions(traits: int, deterministic: bool) -> int:
    """Count the decisions that the sampled orders take."""
    return 2 * traits * _pairs(traits, deterministic)


def contributions(redecider: Redecider) -> list[TraitContribution]:
    """Compute each trait's Shapley value for each candidate.

    A trait is left out if every reply that would measure it is unusable.
    """
    traits = [trait.id for trait in redecider.persona.traits]
    if not traits:
        return []
    exact = is_exact(len(traits), redecider.engine.deterministic)
    draws = _every_subset(redecider, traits) if exact else _sampled_orders(redecider, traits)
    found = []
    for trait, samples in zip(traits, draws, strict=True):
        usable = samples[~np.isnan(samples[:, 0])]
        for item, values in zip(redecider.question.candidates, usable.T, strict=True):
            if len(values):
                found.append(_contribution(trait, item.id, values, exact))
    return found


def _contribution(trait: str, item: str, values: np.ndarray, exact: bool) -> TraitContribution:
    mean = mean_of(values)
    ends = (mean.value, mean.value) if exact else mean.interval
    low, high = (_rounded(end) if np.isfinite(end) else None for end in ends)
    return TraitContribution(trait=trait, item=item, value=_rounded(mean.value), low=low, high=high)


def _rounded(value: float) -> float:
    return round(value, 4) + 0.0  # adding zero turns -0.0 into 0.0


def _every_subset(redecider: Redecider, traits: list[str]) -> list[np.ndarray]:
    """Compute the exact values from every subset of traits. Each trait gets a single row."""
    count = len(traits)
    subsets = [frozenset(off) for size in range(count + 1) for off in combinations(traits, size)]
    rows = standings(redecider, [(dict.fromkeys(off), "") for off in subsets])
    value = dict(zip(subsets, rows, strict=True))
    by_trait = []
    for trait in traits:
        weighted_losses = [
            (value[off] - value[off | {trait}]) / (count * comb(count - 1, len(off)))
            for off in subsets
            if trait not in off
        ]
        by_trait.append(np.sum(weighted_losses, axis=0, keepdims=True))
    return by_trait


def _sampled_orders(redecider: Redecider, traits: list[str]) -> list[np.ndarray]:
    """Estimate the values from random orders of the traits. Each trait gets a row per draw.

    A draw is an order and its reverse, which lowers the variance. No two draws share a model's
    reply, so their spread includes the model's own noise.
    """
    count = len(traits)
    rng = rng_for("orders", redecider.question.key)
    drawn = [rng.permutation(count) for _ in range(_pairs(count, redecider.engine.deterministic))]
    orders = [order for forward in drawn for order in (forward, forward[::-1])]
    requests = [
        (dict.fromkeys(traits[n] for n in order[:off]), f"draw {number // 2}")
        for number, order in enumerate(orders)
        for off in range(count + 1)
    ]
    values = standings(redecider, requests)
    lost = -np.diff(values.reshape(len(orders), count + 1, -1), axis=1)
    by_trait = np.array([turns[np.argsort(o)] for turns, o in zip(lost, orders, strict=True)])
    return list(((by_trait[::2] + by_trait[1::2]) / 2).swapaxes(0, 1))


def _pairs(traits: int, deterministic: bool) -> int:
    return max(_FEWEST_PAIRS, min(_MOST_PAIRS, _DECISIONS[deterministic] // (2 * traits or 1)))
