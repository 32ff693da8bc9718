"""The `Engine` protocol, answered by counting and matching rather than by a language model."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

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
from ...reading.embeddings import find_embedder
from ...reading.matching import Matcher
from ...reading.negation import negate
from ...reading.reader import Reader, Reading
from ...reading.vocabulary import Vocabulary
from ...reading.words import empty_stems, stems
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
VERSION = 6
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
        self._embedder = find_embedder(cache_dir) if embeddings else None
        self.name = "embedded" if self._embedder else "embedded-vocabulary"
        self.identity = f"{self.name}/{VERSION}"
        self._ready: PersonaReader | None = None
        self._lock = threading.Lock()

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        return [work(value) for value in inputs]

    def extract(self, window: Sequence[Event], *, number: int, seed: int) -> tuple[RawTrait, ...]:
        return extract(window, self.catalogue, self._matcher, number, seed)

    def consolidate(
        self, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, *, limit: int
    ) -> Consolidation:
        return consolidate(raw, self._window(window), self._personas.reader, limit)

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
        return self._personas.reader.read(text)

    def similarity(self, texts_a: Sequence[str], texts_b: Sequence[str]) -> np.ndarray:
        """How alike the subjects of two lists of traits are, from 0 to 1. Direction is left out."""
        first, second = ([self._topic(text) for text in texts] for texts in (texts_a, texts_b))
        alike = np.array([[_shared(a, b) for b in second] for a in first], float)
        alike = alike.reshape(len(first), len(second))
        if self._embedder:
            cosines = self._embedder.vectors(first) @ self._embedder.vectors(second).T
            alike = np.maximum(alike, cosines)
        return alike.clip(0, 1).round(4)

    def _topic(self, text: str) -> str:
        reading = self.read(text)
        return f"rating {reading.style.aspect}" if reading.style else reading.subject or text

    def _window(self, events: Sequence[Event]) -> Window:
        return Window(events, self.catalogue, self._matcher)

    @property
    def _matcher(self) -> Matcher:
        return self._personas.reader.matcher

    @property
    def _personas(self) -> PersonaReader:
        with self._lock:
            if self._ready is None:
                matcher = Matcher(Vocabulary(self.catalogue), self._embedder)
                self._ready = PersonaReader(self.catalogue, Reader(matcher))
            return self._ready


def _shared(first: str, second: str) -> float:
    a, b = (set(stems(text)) - empty_stems() for text in (first, second))
    return len(a & b) / len(a | b) if a | b else float(first == second)
