"""The paper's studies: what each one varies. To add one, list it in `STUDIES`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...datasets import Dataset
from ...tasks import SAMPLERS, Setting
from ..evaluation.conditions import Condition
from ..evaluation.spec import DEFAULT_METHODS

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


@dataclass(frozen=True, slots=True)
class Study:
    """`varies` names the conditions. `controls` are references beyond the free ones.

    `embedded` says what holds of the embedded engine by construction, and so is no finding.
    """

    question: str
    varies: str
    reading: str
    conditions: Callable[[Dataset], Iterable[Condition]]
    methods: tuple[str, ...] = DEFAULT_METHODS
    controls: tuple[str, ...] = ()
    min_train: int = 1
    embedded: str = ""


def _positions(dataset: Dataset) -> Iterable[Condition]:
    return (Condition(Setting("ranking"), str(n), ("ndcg@5",), position=n) for n in range(1, 11))


def _samplers(dataset: Dataset) -> Iterable[Condition]:
    easiest_first = dict.fromkeys(["niche", *SAMPLERS])
    return (Condition(_THREE_OF_TEN, name, negatives=name) for name in easiest_first)


def _windows(dataset: Dataset) -> Iterable[Condition]:
    return (Condition(_THREE_OF_TEN, str(size), window=size) for size in WINDOWS)


def _priors(dataset: Dataset) -> Iterable[Condition]:
    present = (tuple(name for name in fields if name in dataset.fields) for fields in PRIOR_FIELDS)
    return (
        Condition(setting, f"{'+'.join(fields)}/{sampler}", negatives=sampler, fields=fields)
        for fields in dict.fromkeys(filter(None, present))
        for sampler in ("uniform", "matched")
        for setting in (_THREE_OF_TEN, Setting("discrimination", 3, 6))
    )


def _table_four(dataset: Dataset) -> Iterable[Condition]:
    return (
        Condition(_THREE_OF_TEN),
        Condition(Setting("discrimination", 5)),
        Condition(Setting("ranking"), metrics=("ndcg@10", "hr@3")),
    )


STUDIES = {
    "position": Study(
        "Does it matter where the right answer sits?",
        "Position of the real item",
        "The same ten candidates are ranked ten times, with the real item in each place. A fair "
        "agent's line is flat; one that falls to the right favours what it reads first.",
        _positions,
        controls=("position-biased",),
        embedded=(
            "The embedded engine is immune by construction: it scores each item on its own and "
            "never sees a position. Run this on an LLM to learn something; position-biased shows "
            "what you would be looking for."
        ),
    ),
    "popularity": Study(
        "Is it the user's taste, or just what is popular?",
        "How the negatives are drawn",
        "The real items stay and the other candidates change. An agent that follows popularity "
        "does well against niche items and falls to chance against equally popular (matched) ones.",
        _samplers,
        embedded=(
            "The embedded engine has no memory of what is famous, and by default is not shown "
            "popularity. Any lean that it shows comes from tastes that go with popularity."
        ),
    ),
    "history": Study(
        "How much history does a profile need?",
        "Events in the window",
        "The same users and questions, with profiles built from ever more events. A flat line "
        "means that a short history is enough. The references do not read the window.",
        _windows,
        min_train=max(WINDOWS),
    ),
    "passes": Study(
        "How many extraction passes are worth paying for?",
        "Extraction passes",
        "Each pass reads the same window again. Where the line of distinct traits levels off, "
        "further passes only repeat what is known; the paper finds that at two or three.",
        lambda dataset: (),
        methods=("apg",),
    ),
    "priors": Study(
        "What can the agent tell with no profile at all?",
        "Visible fields",
        "The profile is empty, so any score above chance comes from what the fields give away. "
        "What survives matched negatives is not explained by popularity or mean rating.",
        _priors,
        methods=("none",),
        embedded=(
            "The embedded engine knows nothing of the items beforehand, so by construction titles "
            "and categories tell it nothing. An LLM may have memorised them."
        ),
    ),
    "backbones": Study(
        "Does the result hold on another engine?",
        "Engine",
        "Every engine answers the same questions. If the methods keep their order from engine "
        "to engine, the finding is about the profiles and not about one model.",
        _table_four,
        methods=("recagent", "agent4rec", "semantic", "apg"),
    ),
}
