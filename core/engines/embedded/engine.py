"""The `Engine` protocol, answered by counting and matching rather than by a language model."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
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
from ..protocol import Form, TaskContext, Variant
from . import baselines, choosing
from .consolidation import consolidate
from .extraction import extract
from .own_history import statistics_of
from .paths import plan_path
from .rating import rate
from .scoring import CandidateScorer, PersonaReader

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
        self._scorer = lru_cache(maxsize=128)(partial(CandidateScorer, reader=self.reader))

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
        return answer(self._personas, persona, self._scorer(question))

    def fill_form(self, form: Form, window: Sequence[Event], *, seed: int) -> tuple[Trait, ...]:
        return _FORMS[choose("form", form, _FORMS)](statistics_of(window, self.reader))

    def scores(self, persona: Persona, question: Question) -> dict[str, float]:
        if question.output == "number":
            return self.decide(persona, question).ratings
        totals = choosing.scores(self._personas, persona, self._scorer(question))
        return {item.id: total for item, total in zip(question.candidates, totals, strict=True)}
