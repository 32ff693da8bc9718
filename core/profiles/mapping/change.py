"""Measuring how much a step's output changed between two decisions, from 0 (not at all) to 1."""

from itertools import combinations, starmap
from math import comb
from operator import gt

from ...domain import Decision, Scale, Step, StepOutput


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
