"""Per-instance metrics. An unusable answer scores as the worst one possible."""

import math
from typing import Literal

from ..domain import Decision, Instance

NdcgForm = Literal["standard", "release"]

NDCG_FORMS = {
    "standard": "Discounts by log2(rank + 1).",
    "release": "The authors' helper, which scores ranks 1 and 2 alike.",
}


def score(instance: Instance, decision: Decision, ndcg: NdcgForm = "standard") -> dict[str, float]:
    """`overlap@P:N` (hits / P); `ndcg@5`, `ndcg@10` and `hr@3`; or `rmse`."""
    question = instance.question
    if question.output == "number":
        answers = answer_ratings(instance, decision)
        errors = [(answers[item] - true) ** 2 for item, true in instance.ratings.items()]
        return {"rmse": math.sqrt(sum(errors) / len(errors))}
    size, usable = len(question.candidates), not fault(instance, decision)
    if question.output == "order":
        return _ranking(decision.items.index(instance.positives[0]) + 1 if usable else size, ndcg)
    fewest = max(0, 2 * question.picks - size)
    hits = len(set(decision.items) & set(instance.positives)) if usable else fewest
    return {f"overlap@{question.picks}:{size}": hits / question.picks}


def fault(instance: Instance, decision: Decision) -> str:
    """Why the decision is not an answer to the instance; empty if it is one."""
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


def answer_ratings(instance: Instance, decision: Decision) -> dict[str, float]:
    """The ratings that are scored: for an unusable answer, the far end of the scale."""
    if not fault(instance, decision):
        return decision.ratings
    scale = instance.question.scale
    assert scale
    middle = (scale.low + scale.high) / 2
    return {i: scale.low if true >= middle else scale.high for i, true in instance.ratings.items()}


def chance_level(metric: str, ndcg: NdcgForm = "standard") -> float | None:
    """What guessing scores on average, where that does not depend on the data."""
    if metric.startswith("overlap@"):
        picks, size = metric.removeprefix("overlap@").split(":")
        return int(picks) / int(size)
    by_rank = [_ranking(rank, ndcg) for rank in range(1, 11)]
    return sum(scores[metric] for scores in by_rank) / 10 if metric in by_rank[0] else None


def _ranking(rank: int, ndcg: NdcgForm) -> dict[str, float]:
    """With one relevant item the ideal gain is 1, so nDCG is that item's discount."""
    gain = 1 / math.log2(rank + 1 if ndcg == "standard" else max(rank, 2))
    return {"ndcg@5": gain * (rank <= 5), "ndcg@10": gain * (rank <= 10), "hr@3": float(rank <= 3)}
