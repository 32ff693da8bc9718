"""The `Engine` protocol, answered by counting and matching rather than by a language model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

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
from ...reading import Reading, TraitReader
from ...reading.negation import negate
from ..protocol import Form, TaskContext, Variant
from . import choosing, forms
from .consolidation import consolidate
from .extraction import extract
from .findings import Window
from .paths import plan_path
from .personas import PersonaReader
from .rating import rate

T = TypeVar("T")
R = TypeVar("R")

# Part of every stored profile's key: raise it whenever an answer changes.
VERSION = 5
_FORMS = {"recagent": forms.recagent, "agent4rec": forms.agent4rec}


class EmbeddedEngine:
    """A statistical engine that needs no key. It decides from words and visible fields alone.

    With `embeddings=False`, or when the embedding model cannot be had, it matches by vocabulary
    only and is named `embedded-vocabulary`.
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
        self._personas = PersonaReader(catalogue, self.reader)

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        return [work(value) for value in inputs]

    def extract(self, window: Sequence[Event], *, number: int, seed: int) -> tuple[RawTrait, ...]:
        return extract(window, self.catalogue, self.reader.matcher, number, seed)

    def consolidate(
        self, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, *, limit: int
    ) -> Consolidation:
        return consolidate(raw, self._window(window), self.reader, limit)

    def plan_path(self, context: TaskContext) -> tuple[Step, ...]:
        return plan_path(context.task, self.catalogue)

    def perturb(self, trait: Trait) -> Variant:
        return Variant(negate(trait.text))

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        personas = self._personas
        answer = rate if question.output == "number" else choosing.choose
        return answer(personas, persona, personas.scene(question), self.catalogue)

    def fill_form(self, form: Form, window: Sequence[Event], *, seed: int) -> tuple[Trait, ...]:
        return _FORMS[choose("form", form, _FORMS)](self._window(window))

    def scores(self, persona: Persona, question: Question) -> dict[str, float]:
        """Each candidate's appeal in log-odds, or for the rating task its rating."""
        if question.output == "number":
            return self.decide(persona, question).ratings
        personas = self._personas
        totals = choosing.scores(personas, persona, personas.scene(question), self.catalogue)
        return {item.id: total for item, total in zip(question.candidates, totals, strict=True)}

    def read(self, text: str) -> Reading:
        """What the engine takes a trait to say."""
        return self.reader.read(text)

    def similarity(self, texts_a: Sequence[str], texts_b: Sequence[str]) -> np.ndarray:
        return self.reader.similarity(texts_a, texts_b)

    def _window(self, events: Sequence[Event]) -> Window:
        return Window(events, self.catalogue, self.reader.matcher)
