"""The discrimination task: pick the user's held-out items from among negatives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..domain import Decision, Instance, Output
from .instances import among_negatives, fault
from .protocol import SIZE, InstanceSpec, NdcgForm, Task, shipped_path

if TYPE_CHECKING:
    from ..datasets import Dataset


class Discrimination(Task):
    """Pick `picks` of the candidates. The score, overlap, is the share of picks that are right."""

    name = "discrimination"
    title = "Pick what they chose"
    description = (
        "From a list of candidate items, pick the stated number that this user went on to "
        "interact with. The user never touched the others."
    )
    output: Output = "set"
    path = shipped_path(name)
    probe_positives = 3

    def instance(self, dataset: Dataset, spec: InstanceSpec) -> Instance:
        """Shuffle `spec.picks` held-out items among negatives."""
        return among_negatives(self, dataset, spec, spec.picks)

    def settings(self, picks: Iterable[int]) -> list[tuple[int, int]]:
        """List one setting for each number of picks."""
        return [(count, SIZE) for count in picks]

    def label(self, picks: int, size: int) -> str:
        """Name a setting after its metric, such as `overlap@3:10` for 3 picks among 10."""
        return f"overlap@{picks}:{size}"

    def metrics(self, picks: int, size: int) -> tuple[str, ...]:
        """Name the one metric, overlap."""
        return (self.label(picks, size),)

    def score(self, instance: Instance, decision: Decision, ndcg: NdcgForm) -> dict[str, float]:
        """Return the share of the picks that are held-out items."""
        picks = instance.question.picks
        size = len(instance.question.candidates)
        if fault(instance, decision):
            hits = max(0, 2 * picks - size)  # the fewest that any answer could get
        else:
            hits = len(set(decision.items) & set(instance.positives))
        return {self.label(picks, size): hits / picks}

    def chance(self, metric: str, ndcg: NdcgForm) -> float | None:
        """Return the overlap of random picks: the share of candidates that are held out."""
        if not metric.startswith("overlap@"):
            return None
        picks, size = metric.removeprefix("overlap@").split(":")
        return int(picks) / int(size)
