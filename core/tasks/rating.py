"""The rating task: predict the rating that the user gave each held-out item."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..domain import (
    CONTENT_FIELDS,
    Decision,
    Instance,
    Output,
    Unavailable,
    digest,
    rng_for,
    user_name,
)
from .instances import fault, require_history
from .protocol import InstanceSpec, NdcgForm, Task, shipped_path

if TYPE_CHECKING:
    from ..datasets import Dataset


class Rating(Task):
    """Rate each item. RMSE scores the ratings, and Jensen–Shannon divergence their distribution."""

    name = "rating"
    title = "Rate"
    description = "Give each item the rating that this user would give it, on the dataset's scale."
    output: Output = "number"
    path = shipped_path(name)
    fields = (*CONTENT_FIELDS, "rating")
    probe_positives = 3

    def instance(self, dataset: Dataset, spec: InstanceSpec) -> Instance:
        """Draw up to `spec.size` of the held-out items that the user rated."""
        user = spec.user
        require_history(dataset, user, 1)
        train, held_out = dataset.item_positions(user)
        given = dataset.stored_events(user)[0]["rating"][len(train) :].tolist()
        pairs = zip(dataset.items_at(held_out), given, strict=True)
        rated = [(item, rating) for item, rating in pairs if not math.isnan(rating)]
        if not rated:
            raise Unavailable(f"{user_name(user, capital=True)} rated none of their test items.")
        order = rng_for(spec.seed, user, self.name, spec.run).permutation(len(rated))
        drawn = [rated[i] for i in order[: spec.size]]
        key = digest(spec.seed, user, self.name, spec.run, spec.size)
        shown = (item.showing(spec.fields) for item, _ in drawn)
        question = self.question(shown, key, scale=dataset.scale)
        truth = {item.id: float(rating) for item, rating in drawn}
        return Instance(user, spec.run, question, tuple(truth), truth)

    def negatives(self, picks: int, size: int) -> int:
        """Return 0, since only the user's own items are rated."""
        return 0

    def metrics(self, picks: int, size: int) -> tuple[str, ...]:
        """List the metrics. `score` gives only RMSE: the divergences need many answers pooled."""
        return ("rmse", "jsd", "js_distance")

    def score(self, instance: Instance, decision: Decision, ndcg: NdcgForm) -> dict[str, float]:
        """Return the root mean squared error of the ratings."""
        answers = answer_ratings(instance, decision)
        errors = [(answers[item] - true) ** 2 for item, true in instance.ratings.items()]
        return {"rmse": math.sqrt(sum(errors) / len(errors))}


def answer_ratings(instance: Instance, decision: Decision) -> dict[str, float]:
    """Return the ratings to score. An unusable answer counts as the wrong end of the scale."""
    if not fault(instance, decision):
        return decision.ratings
    scale = instance.question.scale
    assert scale
    middle = (scale.low + scale.high) / 2
    return {i: scale.low if true >= middle else scale.high for i, true in instance.ratings.items()}
