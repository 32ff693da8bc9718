"""What an engine must do. Profiles, experiments and pages reach engines only through this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeGuard, TypeVar, runtime_checkable

import numpy as np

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
    """A description of a task, or of all three, with an example made of training events."""

    task: str
    description: str
    example: Instance


@dataclass(frozen=True, slots=True)
class Variant:
    """A trait minimally negated or weakened."""

    text: str
    calls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Outcomes:
    """Many decisions without their reasons, as arrays indexed by persona, question and candidate.

    There is an array for each step of the path, and one for the `answers`. It holds a candidate's
    rating where the output is a number, and otherwise its place, from 0. NaN marks a candidate that
    is out of play, or that pads a shorter question.
    """

    steps: tuple[np.ndarray, ...]
    answers: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[tuple[list[int], "Outcomes"]]) -> "Outcomes":
        """Put together the outcomes of groups of questions, each given with their numbers."""
        first = parts[0][1]
        questions = sum(len(numbers) for numbers, _ in parts)
        candidates = max(part.answers.shape[2] for _, part in parts)
        arrays = np.full((len(first.steps) + 1, len(first.answers), questions, candidates), np.nan)
        for numbers, part in parts:
            arrays[:, :, numbers, : part.answers.shape[2]] = [*part.steps, part.answers]
        return cls(tuple(arrays[:-1]), arrays[-1])

    def decisions(self, persona: int, questions: Sequence[Question]) -> list[Decision]:
        """Give one persona's answers as decisions, which have no steps and no reasons."""
        made = []
        for question, row in zip(questions, self.answers[persona].tolist(), strict=True):
            pairs = zip(question.candidates, row, strict=False)
            values = {item.id: value for item, value in pairs if not math.isnan(value)}
            if question.output == "number":
                made.append(Decision(ratings=values))
            else:
                made.append(Decision(tuple(sorted(values, key=values.__getitem__))))
        return made


class Engine(Protocol):
    """The judgements that build a profile and play a user, by a language or statistical model.

    An engine is made for one `Catalogue`, and is safe to share between threads. `decide` reports an
    unusable reply in `Decision.invalid`, while the other methods raise `InvalidReply`.
    """

    @property
    def name(self) -> str:
        """The name in results: `embedded`, `embedded-vocabulary` or `PROVIDER:MODEL`."""

    @property
    def identity(self) -> str:
        """A key of all that affects its answers: its name, version, address and prompts."""

    @property
    def deterministic(self) -> bool:
        """Whether the same question always gets the same answer."""

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input, side by side where that helps. Calls may nest."""

    def extract(self, window: Sequence[Event], *, number: int, seed: int) -> tuple[RawTrait, ...]:
        """Extract raw traits from the window, in one of several independent passes.

        `number` counts the passes from 1. The traits' ids are `r{number}.1`, `r{number}.2` and so
        on.
        """

    def consolidate(
        self, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, *, limit: int
    ) -> Consolidation:
        """Merge the pools into at most `limit` traits with ids `t1`, `t2`, ..."""

    def plan_path(self, context: TaskContext) -> tuple[Step, ...]:
        """Plan a decision path, whose last step gives the task's form of answer."""

    def perturb(self, trait: Trait) -> Variant:
        """Negate or weaken a trait, changing as few words as possible."""

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        """Role-play the persona. `repeat` tells deliberate repeats of one question apart."""

    def fill_form(self, form: Form, window: Sequence[Event], *, seed: int) -> tuple[Trait, ...]:
        """Build a baseline's profile, with one trait for each line of its form."""


@runtime_checkable
class ScoringEngine(Protocol):
    """An engine that can also give the scores behind a decision."""

    def scores(self, persona: Persona, question: Question) -> dict[str, float]:
        """Map each candidate's id to its log-odds of being chosen, or to its rating."""


class ArrayEngine(Engine, Protocol):
    """A deterministic engine that can make many decisions at once, far sooner than one by one."""

    def outcomes(self, personas: Sequence[Persona], questions: Sequence[Question]) -> Outcomes:
        """Give what `decide` would, for each persona on each question. They share one path."""


def decides_in_arrays(engine: Engine) -> TypeGuard[ArrayEngine]:
    """Whether an engine is an `ArrayEngine`.

    A subclass or a wrapper with a `decide` of its own is not, since the `outcomes` that it inherits
    would be another engine's.
    """
    deciders = (kind for kind in type(engine).__mro__ if "decide" in vars(kind))
    return "outcomes" in vars(next(deciders, object))


@runtime_checkable
class BrowsingEngine(Protocol):
    """An engine that reacts to a page by itself. Any other browses through `decide`."""

    @property
    def browsing_version(self) -> str:
        """A key of whatever affects its reactions and is not in its `identity`."""

    def browse(
        self, persona: Persona, page: Sequence[Item], memory: Memory, *, key: str
    ) -> Reaction:
        """React to a page. `key` tells apart agents that are shown the very same thing."""


class ReadingEngine(Protocol):
    """An engine that understands traits through a `TraitReader`, which others may borrow."""

    reader: TraitReader
