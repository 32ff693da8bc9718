"""The `Engine` protocol, answered by counting and matching rather than by a language model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ... import reading
from ...domain import (
    Catalogue,
    Consolidation,
    Decision,
    Event,
    Persona,
    Question,
    RawTrait,
    Step,
    Trait,
    choose,
)
from ...reading import TraitReader, negate
from ..protocol import Form, Outcomes, TaskContext, Variant
from . import baselines, choosing
from .arrays import Batch
from .consolidation import consolidate
from .extraction import extract
from .own_history import statistics_of
from .paths import plan_path
from .personas import PersonaReader
from .rating import rate
from .scoring import Scorers

T = TypeVar("T")
R = TypeVar("R")

# Part of every stored profile's key: raise it whenever an answer changes.
VERSION = 11
_FORMS = {"recagent": baselines.recagent, "agent4rec": baselines.agent4rec}


class EmbeddedEngine:
    """A statistical engine that needs no API key. It decides from traits and visible fields alone.

    With `embeddings=False`, or when the embedding model cannot be had, it matches by vocabulary
    only and is named `embedded-vocabulary`. `Engine` documents the methods.
    """

    deterministic = True

    def __init__(
        self, catalogue: Catalogue, cache_dir: Path | None = None, embeddings: bool = True
    ) -> None:
        self.catalogue = catalogue
        self.reader = TraitReader(catalogue, cache_dir, embeddings)
        self.name = "embedded" if self.reader.embedder else "embedded-vocabulary"
        # Neither version ever falls, so raising either gives a sum that was never used.
        self.identity = f"{self.name}/{VERSION + reading.VERSION}"
        if catalogue.lacks_item_vectors:
            self.identity += "/no-item-vectors"
        if catalogue.one_person:
            self.identity += "/one-person"
        self._personas = PersonaReader(self.reader)
        self._scorers = Scorers(self.reader)

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        return [work(value) for value in inputs]

    def extract(self, window: Sequence[Event], *, number: int, seed: int) -> tuple[RawTrait, ...]:
        return extract(window, self.reader, number, seed)

    def consolidate(
        self, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, *, limit: int
    ) -> Consolidation:
        return consolidate(raw, statistics_of(window, self.reader), self.reader, limit)

    def plan_path(self, context: TaskContext) -> tuple[Step, ...]:
        return plan_path(context.example.question.output, self.catalogue)

    def perturb(self, trait: Trait) -> Variant:
        return Variant(negate(trait.text))

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        answer = rate if question.output == "number" else choosing.choose
        return answer(self._personas, persona, self._scorers.of(question))

    def outcomes(self, personas: Sequence[Persona], questions: Sequence[Question]) -> Outcomes:
        parts = []
        for numbers in _alike(questions):
            scorers, contributions = self._scorers.together(tuple(questions[n] for n in numbers))
            batch = Batch(self._personas, personas, scorers, contributions)
            parts.append((numbers, batch.outcomes()))
        return Outcomes.joined(parts)

    def fill_form(self, form: Form, window: Sequence[Event], *, seed: int) -> tuple[Trait, ...]:
        return _FORMS[choose("form", form, _FORMS)](statistics_of(window, self.reader))

    def scores(self, persona: Persona, question: Question) -> dict[str, float]:
        if question.output == "number":
            return self.decide(persona, question).ratings
        totals = choosing.scores(self._personas, persona, self._scorers.of(question))
        return {item.id: total for item, total in zip(question.candidates, totals, strict=True)}


def _alike(questions: Sequence[Question]) -> list[list[int]]:
    """The questions' numbers, in groups that have enough in common to be one `Batch`."""
    groups: dict[object, list[int]] = {}
    for number, question in enumerate(questions):
        shows_means = any(item.rating is not None for item in question.candidates)
        form = (len(question.candidates), question.scale, shows_means)
        groups.setdefault(form, []).append(number)
    return list(groups.values())
