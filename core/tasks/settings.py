"""The sizes at which each task is run, and which users have enough history for them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..domain.wording import count
from .protocol import SIZE
from .table import TASKS, available_tasks, task_named

if TYPE_CHECKING:
    from ..datasets import Dataset

PICKS = (1, 3, 5)


@dataclass(frozen=True, slots=True)
class Setting:
    """A task at one size: `picks` held-out items among `size` candidates."""

    task: str
    picks: int = 1
    size: int = SIZE

    @property
    def label(self) -> str:
        """The setting's name in results, such as `overlap@3:10`."""
        return task_named(self.task).label(self.picks, self.size)

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics reported for it."""
        return task_named(self.task).metrics(self.picks, self.size)


def settings_for(tasks: Iterable[str], picks: Iterable[int] = PICKS) -> tuple[Setting, ...]:
    """List the settings of the named tasks, in the order of `TASKS`."""
    wanted = {task_named(task).name for task in tasks}
    picks = tuple(picks)
    named = (task for task in TASKS.values() if task.name in wanted)
    return tuple(Setting(task.name, *size) for task in named for size in task.settings(picks))


def qualifies(dataset: Dataset, setting: Setting) -> np.ndarray:
    """Mark the users, by position, who can be tested in a setting.

    They need a training event, enough held-out items, and enough items that they never touched.
    """
    untouched = dataset.n_items - dataset.train_counts - dataset.held_out_counts
    negatives = task_named(setting.task).negatives(setting.picks, setting.size)
    held_out = dataset.held_out_counts >= setting.picks
    return (dataset.train_counts > 0) & held_out & (untouched >= negatives)


def qualifying(dataset: Dataset) -> dict[str, int]:
    """Count the users who can be tested in each setting, by its label."""
    settings = settings_for(available_tasks(dataset))
    return {setting.label: int(qualifies(dataset, setting).sum()) for setting in settings}


_FEW_USERS = 30


def events_needed(setting: Setting) -> int:
    """Return the shortest history that has a training event and holds out the setting's picks."""
    return max(2, 5 * (setting.picks - 1) + 1)


def shortfalls(dataset: Dataset) -> list[str]:
    """Explain, in sentences, which tasks the dataset is too small for. Empty if it suits all."""
    if dataset.split.rule == "none":
        return ["Nothing is kept for testing, so profiles can be built and no agent can be tested."]
    if dataset.one_person and dataset.n_events > 1:
        if dataset.scale:
            gives = "It gives their profile, the rating task and the what-if."
        else:
            gives = "It gives their profile and the what-if. The rating task needs ratings."
        return [
            f"This is one person's history. {gives} Picking and ranking need items that "
            "they passed over, which only a log of many users has."
        ]
    settings = settings_for(available_tasks(dataset))
    counts = {setting: int(qualifies(dataset, setting).sum()) for setting in settings}
    longest = int((dataset.train_counts + dataset.held_out_counts).max())
    if longest < 2:
        return [
            "Every user has a single event. It takes two to build a profile and test it, so no "
            "task can be run on this log."
        ]
    too_big = [setting for setting, users in counts.items() if not users]
    sentences = [
        f"No user has the {events_needed(setting)} events that {setting.label} needs. Profiles "
        "can still be built."
        for setting in too_big
        if dataset.split.rule == "user" and longest < events_needed(setting)
    ]
    if dataset.split.is_marked:
        most_held_out = dataset.held_out_counts[dataset.testable].max(initial=0)
        sentences = [
            f"No user with training events has the {count(setting.picks, 'test event')} that "
            f"{setting.label} needs."
            for setting in too_big
            if most_held_out < setting.picks
        ]
    if len(sentences) < len(too_big):
        sentences.append(
            f"Picking and ranking show {too_big[0].size} candidates, most of them new to "
            f"the user, and there are only {dataset.n_items} items. Profiles can still be built."
        )
    if dataset.split.is_marked and (newcomers := int((dataset.train_counts == 0).sum())):
        sentences.append(f"There is no training event for {count(newcomers, 'user')}.")
    most = max(counts.values())
    if 0 < most < _FEW_USERS:
        sentences.append(f"Only {count(most, 'user')} can be evaluated, so intervals will be wide.")
    return sentences
