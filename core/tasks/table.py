"""The table of tasks, and the functions that draw and score an instance of a task by its name."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from ..domain import FIELDS, Catalogue, Decision, Instance, Unavailable, choose
from .discrimination import Discrimination
from .protocol import InstanceSpec, NdcgForm, Task
from .ranking import Ranking
from .rating import Rating
from .samplers import FAIR

if TYPE_CHECKING:
    from ..datasets import Dataset

TASKS: dict[str, Task] = {task.name: task for task in (Discrimination(), Ranking(), Rating())}

# Tells a model that writes a profile what the profile will be used for.
FAMILY = (
    "Simulating one user of a recommender: picking the items they would choose, ordering "
    "candidates and rating items. Traits must be specific enough to tell similar items apart by "
    "their visible fields, general enough to apply to items the user has not seen, and must say "
    "how strongly the user feels and how they use the rating scale."
)


def task_named(name: str) -> Task:
    """Look up a task. An unknown name raises an error that lists the known ones."""
    return TASKS[choose("task", name, TASKS)]


def task_title(name: str) -> str:
    """Give a task's name in plain words, for a page."""
    return task_named(name).title


def available_tasks(dataset: Catalogue) -> tuple[str, ...]:
    """Name the tasks that can be run on the dataset."""
    return tuple(name for name, task in TASKS.items() if not task.lacks(dataset))


def usual_task(dataset: Catalogue, preferred: str = "discrimination") -> str:
    """Choose the task to show when none is asked for."""
    if dataset.one_person:
        return "rating" if dataset.scale else "ranking"
    return preferred


def require_task(dataset: Dataset, task: str, *, scored: bool = True) -> Task:
    """Look up a task, and raise `Unavailable` if the dataset cannot support it.

    Picking and ordering need negatives only to be `scored`. Without that, any dataset will do.
    """
    asked = task_named(task)
    if asked.output != "number" and not scored:
        return asked
    if asked.output != "number" and dataset.one_person:
        raise Unavailable(
            f"The {task} task hides a person's real choices among items that they passed over. "
            f"'{dataset.name}' is one person's history, so it holds only what they chose. "
            + ("The rating task works on it." if dataset.scale else "Their profile can be built.")
        )
    if scored and dataset.split.rule == "none":
        raise Unavailable(
            f"'{dataset.name}' holds out no events, so there is nothing to test its agents on. "
            "Import it again with another --split."
        )
    if lacking := asked.lacks(dataset):
        raise Unavailable(
            f"The dataset '{dataset.name}' has no {lacking}, so the {task} task cannot be run "
            "on it."
        )
    return asked


def visible_fields(
    dataset: Catalogue,
    task: str,
    fields: Collection[str] | None = None,
    hide_titles: bool = False,
) -> tuple[str, ...]:
    """List the item fields that an agent sees: `fields`, or by default the task's own.

    Hiding titles hides descriptions as well, since they name the item.
    """
    wanted = set(task_named(task).fields)
    if fields is not None:
        wanted = {choose("field", name, dataset.fields) for name in fields}
    if hide_titles:
        wanted -= {"title", "description"}
    return tuple(name for name in FIELDS if name in wanted and name in dataset.fields)


def make_instance(
    dataset: Dataset,
    user: str,
    task: str,
    *,
    run: int = 0,
    seed: int = 0,
    picks: int = 3,
    size: int = 10,
    negatives: str = FAIR,
    fields: Collection[str] | None = None,
    hide_titles: bool = False,
) -> Instance:
    """Draw the instance for a seed, user, task and run. Every method gets the same one.

    `picks` applies where the answer is a set. The positives do not depend on the sampler, and the
    candidates do not depend on the visible fields, so a study can vary one thing at a time.
    """
    require_task(dataset, task)
    shown = visible_fields(dataset, task, fields, hide_titles)
    spec = InstanceSpec(user, run, seed, picks, size, negatives, shown)
    return TASKS[task].instance(dataset, spec)


def score(instance: Instance, decision: Decision, ndcg: NdcgForm = "standard") -> dict[str, float]:
    """Score one answer on each metric. An unusable answer gets the worst possible score."""
    return task_named(instance.question.task).score(instance, decision, ndcg)


def chance_level(metric: str, ndcg: NdcgForm = "standard") -> float | None:
    """Return what guessing scores on average, or None if that depends on the data."""
    levels = (task.chance(metric, ndcg) for task in TASKS.values())
    return next((level for level in levels if level is not None), None)
