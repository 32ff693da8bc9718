"""Why a dataset is too small for some tasks, in words."""

from ..datasets import Dataset
from .settings import Setting, qualifies, settings_for
from .table import available_tasks

_FEW_USERS = 30


def events_needed(setting: Setting) -> int:
    """The shortest history whose last fifth holds the setting's picks, after a training event."""
    return max(2, 5 * (setting.picks - 1) + 1)


def shortfalls(dataset: Dataset) -> list[str]:
    """Why the dataset is too small for some tasks, if it is."""
    if dataset.one_person and dataset.n_events > 1:
        rating = ", the rating task" if dataset.scale else ""
        return [
            f"This is one person's history. It gives their profile{rating} and the what-if. "
            + ("" if dataset.scale else "The rating task needs ratings. ")
            + "Discrimination and ranking need items that they passed over, which only a log of "
            "many users has."
        ]
    settings = settings_for(available_tasks(dataset))
    counts = {setting: int(qualifies(dataset, setting).sum()) for setting in settings}
    longest = int((dataset.train_counts + dataset.held_out_counts).max())
    if longest < 2:
        return [
            "Every user has a single event. It takes two to build a profile and test it, so no "
            "task can be run on this log."
        ]
    closed = [setting for setting, count in counts.items() if not count]
    sentences = [
        f"No user has the {events_needed(setting)} events that {setting.label} needs. Profiles "
        "can still be built."
        for setting in closed
        if longest < events_needed(setting)
    ]
    if len(sentences) < len(closed):
        sentences.append(
            f"Discrimination and ranking show {closed[0].size} candidates, most of them new to the "
            f"user, and there are only {dataset.n_items} items. Profiles can still be built."
        )
    if 0 < (most := max(counts.values())) < _FEW_USERS:
        subject = "1 user" if most == 1 else f"{most} users"
        sentences.append(f"Only {subject} can be evaluated, so intervals will be wide.")
    return sentences
