"""What the tasks share: placing held-out items among negatives, and checking an answer's form."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..domain import Decision, Instance, TraitscopeError, Unavailable, digest, rng_for, user_name
from ..domain.wording import count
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
    require_history(dataset, user, count)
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


def require_history(dataset: Dataset, user: str, needed: int) -> None:
    """Raise `Unavailable` unless the user has a training event and `needed` held-out ones."""
    train, held_out = map(len, dataset.item_positions(user))
    if not train:
        raise Unavailable(no_training_text(dataset, user))
    if held_out < needed:
        said = (
            f"User {user} has too little history to pick {needed}: with {dataset.split.text}, "
            f"that is {held_out} of their {count(train + held_out, 'event')}."
        )
        if dataset.split.rule == "user":
            said += f" It takes {5 * needed - 4} events."
        raise Unavailable(said)


def no_training_text(dataset: Dataset, user: str) -> str:
    """Say why a user has no training event."""
    who = user_name(user, capital=True)
    if dataset.split.rule == "user":
        return (
            f"{who} has only one event. It takes two: one to build a profile from and one to hold "
            "out."
        )
    return f"{who} has no event to build a profile from, with {dataset.split.text}."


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
