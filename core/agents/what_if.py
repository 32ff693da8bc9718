"""What-if edits: a persona with some traits changed, and the decisions that it then makes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..domain import Decision, Persona, Question, Trait
from ..engines import ArrayEngine, Engine, Outcomes


def what_if(
    persona: Persona, changes: Mapping[str, str | None], added: Sequence[str] = ()
) -> Persona:
    """Return a copy of the persona with traits switched off, reworded or added.

    `changes` maps a trait's id to its new text, or to None to switch it off. `added` has the texts
    of new traits. No experiment has tied a new or reworded trait to a step of the decision path, so
    it is visible at every step.
    """
    kept = []
    reworded = []
    for trait in persona.traits:
        text = changes.get(trait.id, trait.text)
        if text:
            kept.append(trait if text == trait.text else replace(trait, text=text))
        if text is not None and text != trait.text:
            reworded.append(trait.id)
    new = [Trait(f"new{n}", text) for n, text in enumerate(added, 1)]
    attached = persona.attached
    if attached is not None:
        unplaced = (*reworded, *(trait.id for trait in new))
        attached = {step.id: (*attached.get(step.id, ()), *unplaced) for step in persona.path}
    return Persona((*kept, *new), persona.path, attached, persona.wording)


Changes = Mapping[str, str | None]  # an edit, as `what_if` takes it
Request = tuple[Changes, str]  # an edit, and a label that tells its deliberate repeats apart


LOTS = 32  # the draws that a deterministic engine's ties are averaged over


class Redecider:
    """Puts one question to edited versions of one persona, and caches the decisions in `made`.

    On a deterministic engine, all repeats of an edit share one decision.
    """

    def __init__(self, engine: Engine, persona: Persona, question: Question) -> None:
        self.engine = engine
        self.persona = persona
        self.question = question
        self.made: dict[object, Decision] = {}
        self._made_in_arrays: set[object] = set()

    @property
    def decisions(self) -> int:
        """How many distinct decisions it has asked for, one by one or in arrays."""
        return len(self.made.keys() | self._made_in_arrays)

    @property
    def draws(self) -> list[Question]:
        """The question, and then copies in which a deterministic engine settles ties otherwise."""
        question = self.question
        if question.scale or not self.engine.deterministic:
            return [question]
        return [question, *(replace(question, key=f"{question.key}/{n}") for n in range(1, LOTS))]

    def in_each_draw(self, requests: Sequence[Request]) -> list[list[Decision]]:
        """Return a row of decisions for each edit, with one for each of the `draws`."""
        others = self.draws[1:]
        rows = []
        for (changes, _), first in zip(requests, self.decide(requests), strict=True):
            persona = what_if(self.persona, changes)
            rows.append([first, *(self.engine.decide(persona, draw) for draw in others)])
        return rows

    def decide(self, requests: Sequence[Request]) -> list[Decision]:
        """Return a decision for each edit and repeat label, asking only for those not cached."""
        keys = [self._key(request) for request in requests]
        by_key = dict(zip(keys, requests, strict=True))
        new = {key: request for key, request in by_key.items() if key not in self.made}
        self.made.update(zip(new, self.engine.map(self._ask, list(new.values())), strict=True))
        return [self.made[key] for key in keys]

    def outcomes(self, engine: ArrayEngine, requests: Sequence[Request]) -> Outcomes:
        """Decide all the edits in all the `draws` at once, if its engine `decides_in_arrays`."""
        self._made_in_arrays.update(map(self._key, requests))
        personas = [what_if(self.persona, changes) for changes, _ in requests]
        return engine.outcomes(personas, self.draws)

    def _key(self, request: Request) -> object:
        changes, repeat = request
        return frozenset(changes.items()), "" if self.engine.deterministic else repeat

    def _ask(self, request: Request) -> Decision:
        changes, repeat = request
        return self.engine.decide(what_if(self.persona, changes), self.question, repeat=repeat)
