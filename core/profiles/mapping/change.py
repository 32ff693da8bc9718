"""Measuring how much a step's output changed between two decisions, from 0 (not at all) to 1."""

from collections.abc import Sequence
from itertools import combinations, starmap
from math import comb
from operator import gt

import numpy as np

from ...domain import Decision, Output, Scale, Step, StepOutput


def step_changes(
    path: tuple[Step, ...], first: Decision, second: Decision, scale: Scale | None
) -> list[float]:
    """Measure the change at each step of the path, between two decisions on one question."""
    pairs = zip(path, first.steps, second.steps, strict=True)
    return [change(step, a, b, scale) for step, a, b in pairs]


def change(step: Step, first: StepOutput, second: StepOutput, scale: Scale | None) -> float:
    """Measure the distance between two outputs of one step.

    It is the Jaccard distance for sets, and the Kendall distance for orders. For ratings it is the
    mean move as a share of the scale, counting only moves of more than a quarter star on a
    five-star scale.
    """
    if step.output == "number":
        return _rating_change(first.ratings, second.ratings, scale or Scale(1, 5))
    if first.items == second.items:
        return 0.0
    if step.output == "set":
        a = set(first.items)
        b = set(second.items)
        return len(a ^ b) / len(a | b)
    return _order_change(first.items, second.items)


def _order_change(first: tuple[str, ...], second: tuple[str, ...]) -> float:
    """The share of pairs that are ordered differently. An absent item ranks last."""
    if len(first) > 1 and {*first} == {*second}:
        swapped = sum(starmap(gt, combinations(map(second.index, first), 2)))
        return swapped / comb(len(first), 2)
    a = {item: rank for rank, item in enumerate(first)}
    b = {item: rank for rank, item in enumerate(second)}
    last = len(a) + len(b)
    ranks = [(a.get(item, last), b.get(item, last)) for item in a | b]
    pairs = list(combinations(ranks, 2))
    differing = sum((x1 < x2, x1 > x2) != (y1 < y2, y1 > y2) for (x1, y1), (x2, y2) in pairs)
    # Dropping the last item reorders no pair, yet it is a change.
    return max(differing, 1) / max(len(pairs), 1)


def _rating_change(first: dict[str, float], second: dict[str, float], scale: Scale) -> float:
    moves = [abs(rating - second[item]) for item, rating in first.items() if item in second]
    noticed = sum(move for move in moves if move > scale.noticeable + 1e-9)
    return min(1.0, noticed / len(moves) / (scale.high - scale.low)) if noticed else 0.0


def array_changes(
    output: Output, first: np.ndarray, second: np.ndarray, scales: Sequence[Scale | None]
) -> np.ndarray:
    """Measure `change` between arrays of one step's `Outcomes`, given each question's scale.

    The last two axes are the questions and their candidates. The result lacks the candidates'.
    """
    if output == "number":
        return _rating_changes(first, second, [scale or Scale(1, 5) for scale in scales])
    in_first = ~np.isnan(first)
    in_second = ~np.isnan(second)
    in_either = in_first | in_second
    union = in_either.sum(axis=-1)
    in_one = (in_first != in_second).sum(axis=-1)
    if output == "set":
        return np.asarray(in_one / np.maximum(union, 1))
    differing = (_pair_orders(first) != _pair_orders(second)) & _pairs_among(in_either)
    swapped = np.maximum(differing.sum(axis=(-2, -1)) // 2, in_one > 0)
    return np.asarray(swapped / np.maximum(union * (union - 1) // 2, 1))


def _pair_orders(places: np.ndarray) -> np.ndarray:
    """For every two candidates, -1, 0 or 1 for which comes first. An absent one ranks last."""
    ranks = np.where(np.isnan(places), places.shape[-1], places).astype(np.int16)
    return np.asarray(np.sign(ranks[..., None] - ranks[..., None, :]))


def _pairs_among(present: np.ndarray) -> np.ndarray:
    return np.asarray(present[..., None] & present[..., None, :])


def _rating_changes(first: np.ndarray, second: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
    moves = np.abs(first - second)
    least = np.array([[scale.noticeable + 1e-9] for scale in scales])
    spans = np.array([scale.high - scale.low or 1.0 for scale in scales])
    # A running sum adds in the order that `sum` does, and so gives the same last digit.
    noticed = np.where(moves > least, moves, 0.0).cumsum(axis=-1)[..., -1]
    rated = np.maximum((~np.isnan(moves)).sum(axis=-1), 1)
    return np.asarray(np.minimum(1.0, noticed / rated / spans))
