"""What the tasks share: placing held-out items among negatives, and checking an answer's form."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..domain import Decision, Instance, TraitscopeError, Unavailable, digest, rng_for, user_name
from .protocol import InstanceSpec, Task
from .samplers import NegativesRequest, draw_negatives

if TYPE_CHECKING:
    from ..datasets import Dataset


def among_negatives(task: Task, dataset: Dataset, spec: InstanceSpec, count: int) -> Instance:
    """Make an instance that shuffles `count` held-out items among items the user never touched."""
    user = spec.user
    size = spec.size
    if not 0 < count < size:
        raise TraitscopeError(f"Cannot pick {count} of {size} candidates: choose 1 to {size - 1}.")
    train, held_out = dataset.item_positions(user)
    require_history(user, len(train), len(held_out), count)
    rng = rng_for(spec.seed, user, task.name, spec.run, count)
    positives = held_out[rng.permutation(len(held_out))[:count]]
    order = rng.permutation(size)
    touched = {*train.tolist(), *held_out.tolist()}
    draw = NegativesRequest(dataset, user, positives, touched, size - count, rng)
    others = draw_negatives(spec.negatives, draw)
    items = dataset.items_at([*positives.tolist(), *others])
    key = digest(spec.seed, user, task.name, spec.run, count, size, spec.negatives)
    question = task.question((items[i].showing(spec.fields) for i in order), key, count)
    return Instance(user, spec.run, question, tuple(item.id for item in items[:count]))


def require_history(user: str, train: int, held_out: int, needed: int) -> None:
    """Raise `Unavailable` unless the user has a training event and `needed` held-out ones."""
    if not train:
        raise Unavailable(
            f"{user_name(user, capital=True)} has only one event. "
            "It takes two: one to build a profile from and one "
            "to hold out."
        )
    if held_out < needed:
        raise Unavailable(
            f"User {user} has too little history to pick {needed}: of their {train + held_out} "
            f"events the last 20% are held out, which is {held_out}. It takes "
            f"{5 * needed - 4} events."
        )


def fault(instance: Instance, decision: Decision) -> str:
    """Say why a decision is not a usable answer to the instance, or return "" if it is one."""
    if decision.invalid:
        return decision.invalid
    question = instance.question
    ids = {item.id for item in question.candidates}
    if question.output == "number":
        rated = all(math.isfinite(decision.ratings.get(item, math.nan)) for item in ids)
        return "" if rated else "not every item was rated"
    wanted = question.picks if question.output == "set" else len(ids)
    if len(decision.items) == len(ids.intersection(decision.items)) == wanted:
        return ""
    return f"the answer is not {wanted} distinct candidates"
