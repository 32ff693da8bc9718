"""One user's agent before the shelves."""

from collections.abc import Sequence
from dataclasses import replace

from ...agents.what_if import Redecider
from ...domain import Decision, Instance, Item, Persona, Question
from ...engines import Engine
from ...reading import TraitReader
from ...tasks import fault
from .deciding_traits import taste_effects
from .results import Meeting
from .rivals import Offer
from .spec import ConceptSpec
from .unseen import identity


class Shopper:
    """One user's agent, choosing from shelves. `made` collects its decisions."""

    def __init__(
        self, user: str, persona: Persona, train: Sequence[Item], spec: ConceptSpec
    ) -> None:
        self._user = user
        self._persona = persona
        self._spec = spec
        self._had = {item.id for item in train}
        self._known = set(map(identity, train))
        self.made: list[Decision] = []

    def is_new(self, item: Item) -> bool:
        """Whether the item is in none of the training events, any of which may shape the agent."""
        return identity(item) not in self._known

    def question(self, offer: Offer, number: int) -> Question:
        return offer.question(self._user, self._had, self._spec.profile.seed, number)

    def meet(self, offer: Offer, engine: Engine) -> list[Meeting]:
        questions = [self.question(offer, number) for number in range(self._spec.rounds)]
        decisions = engine.map(lambda question: engine.decide(self._persona, question), questions)
        meetings = []
        for question, decision in zip(questions, decisions, strict=True):
            reason = fault(Instance(self._user, 0, question, ()), decision)
            self.made.append(replace(decision, invalid=reason))
            shelf = sorted((c.id for c in question.candidates), key=offer.item.id.__ne__)
            chosen = None if reason else shelf.index(decision.items[0])
            meetings.append(Meeting(shelf=shelf, chosen=chosen))
        return meetings

    def explain(self, offer: Offer, engine: Engine, reader: TraitReader) -> dict[str, float]:
        """Measure how far each taste moved the item on its first shelf."""
        again = Redecider(engine, self._persona, self.question(offer, 0))
        effects = taste_effects(again, offer.item, reader)
        _, *edited = again.made.values()  # the first is the meeting's own decision
        self.made += edited
        return effects
