"""What an agent is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal

from .items import Item, Scale

Output = Literal["set", "order", "number"]


@dataclass(frozen=True, slots=True)
class Step:
    """One step of a decision path.

    Its output is a `set` (the candidates still in play), an `order` (of the candidates still in
    play) or a `number` (a rating for each candidate). The last step's output is the answer.
    """

    id: str
    name: str
    instruction: str
    output: Output


@dataclass(frozen=True, slots=True)
class Question:
    """An instance as the agent sees it: no user id, no truth, visible fields only.

    `picks` is how many to choose in discrimination. `key` tells instances apart, so that ties
    can break by a hash of item and instance; it does not change when candidates are reordered.
    """

    task: str
    candidates: tuple[Item, ...]
    key: str
    picks: int = 0
    scale: Scale | None = None

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def output(self) -> Output:
        """The form of the answer: a rating for each candidate, some of them, or their order."""
        return "number" if self.scale else "set" if self.picks else "order"


@dataclass(frozen=True, slots=True)
class Instance:
    """A question with its truth: the held-out item ids, and for rating their true ratings."""

    user: str
    run: int
    question: Question
    positives: tuple[str, ...]
    ratings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class StepOutput:
    """A step's result: `items` for a set or an order, `ratings` by item id for a number."""

    step: str
    items: tuple[str, ...] = ()
    ratings: dict[str, float] = field(default_factory=dict)
    why: str = ""


@dataclass(frozen=True, slots=True)
class Decision:
    """An agent's answer: the chosen or ordered `items`, or `ratings` by item id.

    `steps` has one output for each step of the persona's path. An unusable reply has its reason
    in `invalid` and no answer. `calls` are the keys of the model calls behind it.
    """

    items: tuple[str, ...] = ()
    ratings: dict[str, float] = field(default_factory=dict)
    steps: tuple[StepOutput, ...] = ()
    why: str = ""
    invalid: str = ""
    calls: tuple[str, ...] = ()
