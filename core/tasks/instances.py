"""Instances: a user's held-out items, among negatives where the task has them."""

from collections.abc import Collection

from ..datasets import Dataset
from ..domain import Instance, Question, TraitscopeError, Unavailable, digest, rng_for
from .samplers import draw_negatives
from .settings import require_task, visible_fields


def make_instance(
    dataset: Dataset,
    user: str,
    task: str,
    *,
    run: int = 0,
    seed: int = 0,
    picks: int = 3,
    size: int = 10,
    negatives: str = "uniform",
    fields: Collection[str] | None = None,
    hide_titles: bool = False,
) -> Instance:
    """The instance that every method gets for this seed, user, task and run.

    `picks` applies to discrimination only. The positives do not depend on the sampler, nor the
    candidates on the visible fields, so that conditions of a study differ in one thing.
    """
    require_task(dataset, task)
    shown = visible_fields(dataset, task, fields, hide_titles)
    if task == "rating":
        return _rating_instance(dataset, user, run, seed, size, shown)
    count = picks if task == "discrimination" else 1
    if not 0 < count < size:
        raise TraitscopeError(f"Cannot pick {count} of {size} candidates: choose 1 to {size - 1}.")
    train, held_out = dataset.item_positions(user)
    _require_history(user, len(train), len(held_out), count)
    rng = rng_for(seed, user, task, run, count)
    positives = held_out[rng.permutation(len(held_out))[:count]]
    order = rng.permutation(size)
    touched = {*train.tolist(), *held_out.tolist()}
    others = draw_negatives(
        dataset, negatives, positives=positives, touched=touched, count=size - count, rng=rng
    )
    items = dataset.items_at([*positives.tolist(), *others])
    question = Question(
        task=task,
        candidates=tuple(items[i].showing(shown) for i in order),
        key=digest(seed, user, task, run, count, size, negatives),
        picks=count if task == "discrimination" else 0,
    )
    return Instance(user, run, question, tuple(item.id for item in items[:count]))


def _rating_instance(
    dataset: Dataset, user: str, run: int, seed: int, size: int, shown: tuple[str, ...]
) -> Instance:
    history = dataset.history(user)
    _require_history(user, len(history.train), len(history.held_out), 1)
    rated = [(e.item, e.rating) for e in history.held_out if e.rating is not None]
    if not rated:
        raise Unavailable(f"User {user} rated none of their held-out items.")
    drawn = [rated[i] for i in rng_for(seed, user, "rating", run).permutation(len(rated))[:size]]
    question = Question(
        task="rating",
        candidates=tuple(item.showing(shown) for item, _ in drawn),
        key=digest(seed, user, "rating", run, size),
        scale=dataset.scale,
    )
    truth = {item.id: float(rating) for item, rating in drawn}
    return Instance(user, run, question, tuple(truth), truth)


def _require_history(user: str, train: int, held_out: int, needed: int) -> None:
    if not train:
        raise Unavailable(
            f"User {user} has only one event. It takes two: one to build a profile from and one "
            "to hold out."
        )
    if held_out < needed:
        raise Unavailable(
            f"User {user} has too little history to pick {needed}: of their {train + held_out} "
            f"events the last 20% are held out, which is {held_out}. It takes "
            f"{5 * needed - 4} events."
        )
