"""The ranking task: order the candidates, one of which is a held-out item of the user."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..domain import Decision, Instance, Output
from .instances import among_negatives, fault
from .protocol import InstanceSpec, NdcgForm, Task, shipped_path

if TYPE_CHECKING:
    from ..datasets import Dataset

NDCG_FORMS = {
    "standard": "Discounts by log2(rank + 1).",
    "release": "The authors' helper, which scores ranks 1 and 2 alike.",
}


class Ranking(Task):
    """Order all candidates. nDCG and hit rate score how high the held-out item is placed."""

    name = "ranking"
    title = "Rank"
    description = (
        "Order all the candidate items from the one this user is most likely to interact with "
        "next to the least likely."
    )
    output: Output = "order"
    path = shipped_path(name)

    def instance(self, dataset: Dataset, spec: InstanceSpec) -> Instance:
        """Shuffle one held-out item among negatives."""
        return among_negatives(self, dataset, spec, 1)

    def metrics(self, picks: int, size: int) -> tuple[str, ...]:
        """Name the metrics: nDCG at 5 and at 10, and the hit rate in the top 3."""
        return ("ndcg@5", "ndcg@10", "hr@3")

    def score(self, instance: Instance, decision: Decision, ndcg: NdcgForm) -> dict[str, float]:
        """Score the held-out item's rank. An unusable answer ranks it last."""
        if fault(instance, decision):
            return _at_rank(len(instance.question.candidates), ndcg)
        return _at_rank(decision.items.index(instance.positives[0]) + 1, ndcg)

    def chance(self, metric: str, ndcg: NdcgForm) -> float | None:
        """Return the metric's mean over the ten possible ranks."""
        by_rank = [_at_rank(rank, ndcg) for rank in range(1, 11)]
        if metric not in by_rank[0]:
            return None
        return sum(scores[metric] for scores in by_rank) / 10


def _at_rank(rank: int, ndcg: NdcgForm) -> dict[str, float]:
    """Score the held-out item's rank. With one relevant item, nDCG is that item's discount."""
    gain = 1 / math.log2(rank + 1 if ndcg == "standard" else max(rank, 2))
    return {
        "ndcg@5": gain if rank <= 5 else 0.0,
        "ndcg@10": gain if rank <= 10 else 0.0,
        "hr@3": float(rank <= 3),
    }
