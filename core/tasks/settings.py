"""What each task asks, what the agent may see of an item, and who can take part."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ..datasets import Dataset
from ..domain import CONTENT_FIELDS, FIELDS, TASKS, Catalogue, Unavailable, choose

DESCRIPTIONS = {
    "discrimination": (
        "From a list of candidate items, pick the stated number that this user went on to "
        "interact with. The user never touched the others."
    ),
    "ranking": (
        "Order all the candidate items from the one this user is most likely to interact with "
        "next to the least likely."
    ),
    "rating": "Give each item the rating that this user would give it, on the dataset's scale.",
}

FAMILY = (
    "Simulating one user of a recommender: picking the items they would choose, ordering "
    "candidates and rating items. Traits must be specific enough to tell similar items apart by "
    "their visible fields, general enough to apply to items the user has not seen, and must say "
    "how strongly the user feels and how they use the rating scale."
)

PICKS = (1, 3, 5)


@dataclass(frozen=True, slots=True)
class Setting:
    """A task at one size: `picks` held-out items among `size` candidates."""

    task: str
    picks: int = 1
    size: int = 10

    @property
    def label(self) -> str:
        if self.task == "discrimination":
            return f"overlap@{self.picks}:{self.size}"
        return self.task

    @property
    def metrics(self) -> tuple[str, ...]:
        if self.task == "ranking":
            return ("ndcg@5", "ndcg@10", "hr@3")
        return ("rmse", "jsd", "js_distance") if self.task == "rating" else (self.label,)


def settings_for(tasks: Iterable[str], picks: Iterable[int] = PICKS) -> tuple[Setting, ...]:
    """The paper's settings of the named tasks, in the paper's order."""
    wanted = {choose("task", task, TASKS) for task in tasks}
    every = [*(Setting("discrimination", p) for p in picks), Setting("ranking"), Setting("rating")]
    return tuple(setting for setting in every if setting.task in wanted)


def available_tasks(dataset: Catalogue) -> tuple[str, ...]:
    """Rating needs a dataset with ratings."""
    return tuple(task for task in TASKS if task != "rating" or dataset.scale is not None)


def require_task(dataset: Dataset, task: str) -> None:
    if choose("task", task, TASKS) not in available_tasks(dataset):
        raise Unavailable(
            f"The dataset '{dataset.name}' has no ratings, so the rating task cannot be run on it."
        )


def qualifies(dataset: Dataset, setting: Setting) -> np.ndarray:
    """By user position: whether there is a training event, and enough candidates of each kind."""
    untouched = dataset.n_items - dataset.train_counts - dataset.held_out_counts
    negatives = 0 if setting.task == "rating" else setting.size - setting.picks
    held_out = dataset.held_out_counts >= setting.picks
    return (dataset.train_counts > 0) & held_out & (untouched >= negatives)


def qualifying(dataset: Dataset) -> dict[str, int]:
    """How many users can take part in each setting."""
    settings = settings_for(available_tasks(dataset))
    return {setting.label: int(qualifies(dataset, setting).sum()) for setting in settings}


def visible_fields(
    dataset: Catalogue,
    task: str,
    fields: Collection[str] | None = None,
    hide_titles: bool = False,
) -> tuple[str, ...]:
    """The item fields an agent sees: by default content only, and for rating the mean too.

    Hiding titles hides descriptions as well, since they name the item.
    """
    choose("task", task, TASKS)
    if fields is None:
        wanted = {*CONTENT_FIELDS, *(["rating"] if task == "rating" else [])}
    else:
        wanted = {choose("field", name, dataset.fields) for name in fields}
    if hide_titles:
        wanted -= {"title", "description"}
    return tuple(name for name in FIELDS if name in wanted and name in dataset.fields)
