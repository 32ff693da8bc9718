"""What each study varies."""

from collections.abc import Iterable

from ...datasets import Dataset
from ...runs.scoring.conditions import Condition
from ...tasks import FAIR, SAMPLERS, Setting

WINDOWS = (5, 10, 15, 20, 25)
PRIOR_FIELDS = (
    ("title",),
    ("categories",),
    ("rating",),
    ("popularity",),
    ("title", "categories"),
    ("rating", "popularity"),
    ("title", "categories", "rating", "popularity"),
)

_THREE_OF_TEN = Setting("discrimination", 3)


def positions(dataset: Dataset) -> Iterable[Condition]:
    """Put the real item of a ranking in each of the ten places."""
    return (Condition(Setting("ranking"), str(n), ("ndcg@5",), position=n) for n in range(1, 11))


def samplers(dataset: Dataset) -> Iterable[Condition]:
    """Draw the negatives with each sampler, beginning with the fair test's."""
    fairest_first = dict.fromkeys([FAIR, "uniform", "matched", *SAMPLERS])
    return (Condition(_THREE_OF_TEN, name, negatives=name) for name in fairest_first)


def windows(dataset: Dataset) -> Iterable[Condition]:
    """Build the profiles from ever more events."""
    return (Condition(_THREE_OF_TEN, str(size), window=size) for size in WINDOWS)


def priors(dataset: Dataset) -> Iterable[Condition]:
    """Show each set of fields that the dataset has, under two samplers."""
    present = (tuple(name for name in fields if name in dataset.fields) for fields in PRIOR_FIELDS)
    return (
        Condition(setting, f"{'+'.join(fields)}/{sampler}", negatives=sampler, fields=fields)
        for fields in dict.fromkeys(filter(None, present))
        for sampler in ("uniform", "matched")
        for setting in (_THREE_OF_TEN, Setting("discrimination", 3, 6))
    )


def table_four(dataset: Dataset) -> Iterable[Condition]:
    """Ask the questions of the paper's Table 4."""
    return (
        Condition(_THREE_OF_TEN),
        Condition(Setting("discrimination", 5)),
        Condition(Setting("ranking"), metrics=("ndcg@10", "hr@3")),
    )
