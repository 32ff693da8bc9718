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
    """What an agent is asked: an instance without its user id, its answer or any hidden field.

    `picks` is how many candidates to choose in discrimination. `key` identifies the instance, so
    that ties can be broken by a hash of item and key. Reordering the candidates does not change it.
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
        if self.scale:
            return "number"
        if self.picks:
            return "set"
        return "order"


@dataclass(frozen=True, slots=True)
class Instance:
    """A test case: a question with its held-out items and, for rating, their true ratings."""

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
