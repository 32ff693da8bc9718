"""What an engine must do. Profiles, experiments and pages reach engines only through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar, runtime_checkable

from ..domain import (
    Consolidation,
    Decision,
    Event,
    Instance,
    Item,
    Memory,
    Persona,
    Question,
    RawTrait,
    Reaction,
    Step,
    Trait,
)
from ..reading import TraitReader

T = TypeVar("T")
R = TypeVar("R")

Form = Literal["recagent", "agent4rec"]


@dataclass(frozen=True, slots=True)
class TaskContext:
    """A task, or the family of all three, in words and by one example made of training events."""

    task: str
    description: str
    example: Instance


@dataclass(frozen=True, slots=True)
class Variant:
    """A trait minimally negated or weakened."""

    text: str
    calls: tuple[str, ...] = ()


class Engine(Protocol):
    """An engine is made for one `Catalogue`, and is safe to share between threads.

    `decide` reports an unusable reply in `Decision.invalid`; the other judgements raise
    `InvalidReply`.
    """

    @property
    def name(self) -> str:
        """What results call it: `embedded`, `embedded-vocabulary` or `PROVIDER:MODEL`."""

    @property
    def identity(self) -> str:
        """All that changes its answers (name, version, address, prompts), for profile keys."""

    @property
    def deterministic(self) -> bool: ...

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input, side by side where that helps. Calls may nest."""

    def extract(self, window: Sequence[Event], *, number: int, seed: int) -> tuple[RawTrait, ...]:
        """Pass `number` (from 1) over the window. Ids are `r{number}.{n}`, n from 1."""

    def consolidate(
        self, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, *, limit: int
    ) -> Consolidation:
        """Merge the pools into at most `limit` traits with ids `t1`, `t2`, ..."""

    def plan_path(self, context: TaskContext) -> tuple[Step, ...]:
        """A path whose last output is the task's: a set, an order or a number."""

    def perturb(self, trait: Trait) -> Variant: ...

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        """Role-play the persona. `repeat` tells deliberate repeats of one question apart."""

    def fill_form(self, form: Form, window: Sequence[Event], *, seed: int) -> tuple[Trait, ...]:
        """A baseline's profile, one trait for each line of its form."""


@runtime_checkable
class ScoringEngine(Protocol):
    """An engine that can also give the scores behind a decision."""

    def scores(self, persona: Persona, question: Question) -> dict[str, float]:
        """By item id: a candidate's log-odds of being chosen, or its rating if one is asked for."""


@runtime_checkable
class BrowsingEngine(Protocol):
    """An engine that reacts to a page by itself. Any other browses through `decide`."""

    @property
    def browsing_version(self) -> str:
        """Changes with whatever changes its reactions and is not in its `identity`."""

    def browse(
        self, persona: Persona, page: Sequence[Item], memory: Memory, *, key: str
    ) -> Reaction:
        """`key` tells apart agents that are asked the very same thing."""


class ReadingEngine(Protocol):
    """An engine that understands traits through a `TraitReader`, which others may borrow."""

    reader: TraitReader
