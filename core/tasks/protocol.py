"""The `Task` protocol: all that profiles, engines and experiments need to know about a task."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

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

if TYPE_CHECKING:
    from ..datasets import Dataset

SIZE = 10  # candidates in an instance, as in the paper

NdcgForm = Literal["standard", "release"]


@dataclass(frozen=True, slots=True)
class InstanceSpec:
    """The arguments of `make_instance` that identify one instance, with `fields` resolved."""

    user: str
    run: int
    seed: int
    picks: int
    size: int
    negatives: str
    fields: tuple[str, ...]


class Task(Protocol):
    """A kind of question put to an agent, with how to draw its instances and score its answers.

    To add a task, subclass this and add it to `TASKS` in `table.py`. Engines answer according to
    `output` (a set, an order or numbers), so a new task needs no change to them.
    """

    name: str
    title: str  # what pages call it
    description: str  # shown to a model when it plans a decision path
    output: Output
    path: tuple[Step, ...]  # the template decision path; its last step gives `output`
    fields: tuple[str, ...] = CONTENT_FIELDS  # what an agent sees of an item by default
    probe_positives: int = 1  # how many of a probe's candidates are the user's training items

    def instance(self, dataset: Dataset, spec: InstanceSpec) -> Instance:
        """Draw the instance seeded by `spec`. Raises `Unavailable` for too short a history."""

    def metrics(self, picks: int, size: int) -> tuple[str, ...]:
        """Name the metrics reported for `picks` held-out items among `size` candidates."""

    def score(self, instance: Instance, decision: Decision, ndcg: NdcgForm) -> dict[str, float]:
        """Score one answer on each metric. An unusable answer gets the worst possible score."""

    def chance(self, metric: str, ndcg: NdcgForm) -> float | None:
        """Return what guessing scores. None if the metric is another task's or data-dependent."""
        return None

    def settings(self, picks: Iterable[int]) -> list[tuple[int, int]]:
        """List the task's sizes as (held-out items, candidates), given the `picks` asked for."""
        return [(1, SIZE)]

    def label(self, picks: int, size: int) -> str:
        """Name one setting of the task, as results show it."""
        return self.name

    def negatives(self, picks: int, size: int) -> int:
        """Count the items that an instance needs among those the user never touched."""
        return size - picks

    def lacks(self, catalogue: Catalogue) -> str:
        """Name what the task needs and the dataset lacks, or return "" if it can be run."""
        if self.output == "number":
            return "ratings" if catalogue.scale is None else ""
        return "items that the person passed over" if catalogue.one_person else ""

    def question(
        self, candidates: Iterable[Item], key: str, picks: int = 0, scale: Scale | None = None
    ) -> Question:
        """Make a question of this task. It keeps `picks` and `scale` only if the task uses them."""
        picks = picks if self.output == "set" else 0
        scale = scale if self.output == "number" else None
        return Question(self.name, tuple(candidates), key, picks, scale)


def shipped_path(task: str) -> tuple[Step, ...]:
    """Read the task's template decision path from `data/paths.json`."""
    templates = json.loads((DATA_DIR / "paths.json").read_text(encoding="utf-8"))
    return tuple(Step(**step) for step in templates[task])
