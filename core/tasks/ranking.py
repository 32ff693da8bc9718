"""Ranking: order the candidates, of which one is a held-out item."""

import math

from ..datasets import Dataset
from ..domain import Decision, Instance, Output
from .instances import among_negatives, fault
from .protocol import InstanceSpec, NdcgForm, Task, shipped_path

NDCG_FORMS = {
    "standard": "Discounts by log2(rank + 1).",
    "release": "The authors' helper, which scores ranks 1 and 2 alike.",
}


class Ranking(Task):
    name = "ranking"
    description = (
        "Order all the candidate items from the one this user is most likely to interact with "
        "next to the least likely."
    )
    output: Output = "order"
    path = shipped_path(name)

    def instance(self, dataset: Dataset, spec: InstanceSpec) -> Instance:
        return among_negatives(self, dataset, spec, 1)

    def metrics(self, picks: int, size: int) -> tuple[str, ...]:
        return ("ndcg@5", "ndcg@10", "hr@3")

    def score(self, instance: Instance, decision: Decision, ndcg: NdcgForm) -> dict[str, float]:
        if fault(instance, decision):
            return _at_rank(len(instance.question.candidates), ndcg)
        return _at_rank(decision.items.index(instance.positives[0]) + 1, ndcg)

    def chance(self, metric: str, ndcg: NdcgForm) -> float | None:
        by_rank = [_at_rank(rank, ndcg) for rank in range(1, 11)]
        return sum(scores[metric] for scores in by_rank) / 10 if metric in by_rank[0] else None


def _at_rank(rank: int, ndcg: NdcgForm) -> dict[str, float]:
    """With one relevant item the ideal gain is 1, so nDCG is that item's discount."""
    gain = 1 / math.log2(rank + 1 if ndcg == "standard" else max(rank, 2))
    return {"ndcg@5": gain * (rank <= 5), "ndcg@10": gain * (rank <= 10), "hr@3": float(rank <= 3)}
