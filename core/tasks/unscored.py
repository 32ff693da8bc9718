"""A question with no right answer, for one person's history that has no ratings to predict."""

from collections.abc import Collection

from ..datasets import Dataset
from ..domain import Instance, digest, rng_for
from .instances import require_history
from .protocol import SIZE
from .table import TASKS

NOTE = (
    "This history has no ratings and nothing that the person passed over, so no answer can be "
    "scored. The agent orders some of their own items, to show what each trait does."
)


def is_unscored(dataset: Dataset, task: str) -> bool:
    """Tell whether the task has no right answer: ranking, on one person's unrated history."""
    return dataset.one_person and not dataset.scale and task == "ranking"


def unscored_instance(
    dataset: Dataset, user: str, run: int, seed: int, fields: Collection[str]
) -> Instance:
    """Make a question with no right answer: some of the person's training items, to be ordered."""
    train = dataset.item_positions(user)[0]
    require_history(dataset, user, 0)
    items = dataset.items_at(rng_for(seed, user, "unscored", run).permutation(train)[:SIZE])
    shown = (item.showing(fields) for item in items)
    return Instance(user, run, TASKS["ranking"].question(shown, digest(seed, user, run)), ())
