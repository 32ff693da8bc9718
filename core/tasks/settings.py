"""The sizes at which each task is set, and who can take part in them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..datasets import Dataset
from .protocol import SIZE
from .table import TASKS, available_tasks, task_named

PICKS = (1, 3, 5)


@dataclass(frozen=True, slots=True)
class Setting:
    """A task at one size: `picks` held-out items among `size` candidates."""

    task: str
    picks: int = 1
    size: int = SIZE

    @property
    def label(self) -> str:
        return task_named(self.task).label(self.picks, self.size)

    @property
    def metrics(self) -> tuple[str, ...]:
        return task_named(self.task).metrics(self.picks, self.size)


def settings_for(tasks: Iterable[str], picks: Iterable[int] = PICKS) -> tuple[Setting, ...]:
    """The settings of the named tasks, in the table's order."""
    wanted, offered = {task_named(task).name for task in tasks}, tuple(picks)
    named = (task for task in TASKS.values() if task.name in wanted)
    return tuple(Setting(task.name, *size) for task in named for size in task.settings(offered))


def qualifies(dataset: Dataset, setting: Setting) -> np.ndarray:
    """By user position: whether there is a training event, and enough candidates of each kind."""
    untouched = dataset.n_items - dataset.train_counts - dataset.held_out_counts
    negatives = task_named(setting.task).negatives(setting.picks, setting.size)
    held_out = dataset.held_out_counts >= setting.picks
    return (dataset.train_counts > 0) & held_out & (untouched >= negatives)


def qualifying(dataset: Dataset) -> dict[str, int]:
    """How many users can take part in each setting."""
    settings = settings_for(available_tasks(dataset))
    return {setting.label: int(qualifies(dataset, setting).sum()) for setting in settings}
