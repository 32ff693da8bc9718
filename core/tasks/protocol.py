"""What a task is: all that profiles, engines and experiments need to know of one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from ..datasets import Dataset
from ..domain import (
    CONTENT_FIELDS,
    DATA_DIR,
    Catalogue,
    Decision,
    Instance,
    Item,
    Output,
    Question,
    Scale,
    Step,
)

SIZE = 10  # candidates in an instance, as in the paper

NdcgForm = Literal["standard", "release"]


@dataclass(frozen=True, slots=True)
class InstanceSpec:
    """Which instance to draw: `make_instance`'s arguments, with the visible `fields` resolved."""

    user: str
    run: int
    seed: int
    picks: int
    size: int
    negatives: str
    fields: tuple[str, ...]


class Task(Protocol):
    """Subclass this, and add an instance to the table in `table.py`.

    Engines answer by the form of `output`, so a new task needs no change to them.
    """

    name: str
    description: str  # as a model is told it when it plans a decision path
    output: Output
    path: tuple[Step, ...]  # the template decision path; its last step gives `output`
    fields: tuple[str, ...] = CONTENT_FIELDS  # what an agent sees of an item by default
    probe_positives: int = 1  # how many of a probe's candidates are the user's training items

    def instance(self, dataset: Dataset, spec: InstanceSpec) -> Instance:
        """Seeded by `spec` alone. Raises `Unavailable` for a user with too little history."""

    def metrics(self, picks: int, size: int) -> tuple[str, ...]:
        """What is reported for `picks` held-out items among `size` candidates."""

    def score(self, instance: Instance, decision: Decision, ndcg: NdcgForm) -> dict[str, float]:
        """The metrics of one answer. An unusable answer scores as the worst one possible."""

    def chance(self, metric: str, ndcg: NdcgForm) -> float | None:
        """What guessing scores. None for another task's metric, or if it depends on the data."""
        return None

    def settings(self, picks: Iterable[int]) -> list[tuple[int, int]]:
        """Each setting's numbers of held-out items and of candidates, given the `picks` wanted."""
        return [(1, SIZE)]

    def label(self, picks: int, size: int) -> str:
        """What results call one setting."""
        return self.name

    def negatives(self, picks: int, size: int) -> int:
        """How many items that the user never touched an instance needs."""
        return size - picks

    def lacks(self, catalogue: Catalogue) -> str:
        """What the task needs and the dataset does not have; empty if the task can be run."""
        if self.output == "number":
            return "ratings" if catalogue.scale is None else ""
        return "items that the person passed over" if catalogue.one_person else ""

    def question(
        self, candidates: Iterable[Item], key: str, picks: int = 0, scale: Scale | None = None
    ) -> Question:
        """A question in the task's form, which keeps `picks` or `scale` only if it uses them."""
        picks = picks if self.output == "set" else 0
        scale = scale if self.output == "number" else None
        return Question(self.name, tuple(candidates), key, picks, scale)


def shipped_path(task: str) -> tuple[Step, ...]:
    """The task's template in `data/paths.json`."""
    templates = json.loads((DATA_DIR / "paths.json").read_text(encoding="utf-8"))
    return tuple(Step(**step) for step in templates[task])
