"""The `Engine` protocol, on a language model."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...domain import (
    Catalogue,
    Consolidation,
    Decision,
    Event,
    Item,
    Memory,
    Persona,
    Question,
    RawTrait,
    Reaction,
    Step,
    Trait,
    Wording,
    choose,
    digest,
)
from ...llm import Model, ModelSession
from ..protocol import Form, TaskContext, Variant
from . import browsing, consolidation, deciding, extraction, forms, planning
from .prompts import SHIPPED, Asker, Prompts, digest_of, prompts_digest
from .reviews import events_for

T = TypeVar("T")
R = TypeVar("R")

_FORMS = {"recagent": forms.recagent, "agent4rec": forms.agent4rec}


class PromptedEngine:
    """An engine that makes each judgement with one model call, retried once if unusable."""

    deterministic = False

    def __init__(
        self, catalogue: Catalogue, model: Model, session: ModelSession, prompts: Prompts = SHIPPED
    ) -> None:
        self.name = model.spec.name
        spec = model.spec
        parts = [self.name, model.address, spec.max_tokens, prompts_digest(prompts)]
        parts += spec.effort_key
        if not spec.reads_reviews and catalogue.has_reviews:
            parts.append("without reviews")
        self.identity = digest(*parts)
        self._asker = Asker(catalogue, model, prompts)
        self._session = session
        self._model = model
        self._reworded: dict[Wording, PromptedEngine] = {}

    def reworded(self, wording: Wording | None) -> "PromptedEngine":
        """Return an engine on the same model that uses a named method's prompts."""
        if not (wording and wording.replaced):
            return self
        if wording not in self._reworded:
            prompts = Prompts(wording.replaced)
            catalogue = self._asker.catalogue
            self._reworded[wording] = PromptedEngine(catalogue, self._model, self._session, prompts)
        return self._reworded[wording]

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        return self._session.map(work, inputs)

    def extract(self, window: Sequence[Event], *, number: int, seed: int) -> tuple[RawTrait, ...]:
        window = events_for(self._model.spec, window)
        return extraction.extract(self._asker, window, number=number, seed=seed)

    def consolidate(
        self, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, *, limit: int
    ) -> Consolidation:
        window = events_for(self._model.spec, window)
        return consolidation.consolidate(self._asker, raw, window, context, limit)

    def plan_path(self, context: TaskContext) -> tuple[Step, ...]:
        return planning.plan_path(self._asker, context)

    def perturb(self, trait: Trait) -> Variant:
        return planning.perturb(self._asker, trait)

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        return deciding.decide(self.reworded(persona.wording)._asker, persona, question, repeat)

    @property
    def browsing_version(self) -> str:
        return digest_of(["browse"])

    def browse(
        self, persona: Persona, page: Sequence[Item], memory: Memory, *, key: str
    ) -> Reaction:
        return browsing.browse(self.reworded(persona.wording)._asker, persona, page, memory, key)

    def fill_form(self, form: Form, window: Sequence[Event], *, seed: int) -> tuple[Trait, ...]:
        fill = _FORMS[choose("form", form, _FORMS)]
        window = events_for(self._model.spec, window)
        return fill(self._asker, window, seed) if window else ()
