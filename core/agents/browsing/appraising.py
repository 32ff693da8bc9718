"""An agent's opinion of items, measured by ranking and rating them, which every engine can do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...domain import Catalogue, Decision, Instance, InvalidReply, Item, Persona, Question, rng_for
from ...engines import Engine, ScoringEngine
from ...tasks.instances import fault

_YARDSTICK_ITEMS = 200


def yardstick(catalogue: Catalogue, fields: Collection[str]) -> tuple[Item, ...]:
    """Draw the fixed random sample of items against which every agent's opinions are measured."""
    sample = catalogue.sample
    drawn = rng_for("yardstick").permutation(len(sample))[:_YARDSTICK_ITEMS]
    return tuple(sample[n].showing(fields) for n in drawn)


@dataclass(frozen=True)
class Appraiser:
    """Asks one agent what it thinks of items. Its methods may raise `InvalidReply`.

    The agent has one persona for `choosing` and one for `rating`. `yardstick` is the random sample
    that items are compared with.
    """

    engine: Engine
    catalogue: Catalogue
    yardstick: tuple[Item, ...]
    choosing: Persona
    rating: Persona

    def standings(self, items: Sequence[Item]) -> np.ndarray:
        """Return each item's standing: the log-odds that the agent prefers it to a random item.

        It comes from the item's rank among the yardstick's, so it means the same for any profile
        and any engine.
        """
        if isinstance(self.engine, ScoringEngine):
            own = self._scores(items)
            others = self._yardstick_scores
        else:
            both = tuple(dict.fromkeys([*items, *self.yardstick]))
            order = self._decide(self.choosing, _ranking(both)).items
            score = {item: -place for place, item in enumerate(order)}
            own = np.array([score[item.id] for item in items])
            others = np.sort([score[item.id] for item in self.yardstick])
        beaten = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / 2
        return np.log((beaten + 0.5) / (len(others) - beaten + 0.5))

    def ratings(self, items: Sequence[Item]) -> np.ndarray | None:
        """Return the agent's unrounded rating of each item, or None if the data has no ratings."""
        scale = self.catalogue.scale
        if not scale:
            return None
        question = Question("rating", tuple(items), "page", scale=replace(scale, step=0))
        given = self._decide(self.rating, question).ratings
        return np.array([given[item.id] for item in items])

    def reason(self, items: Sequence[Item]) -> str:
        """Return the agent's reason for its favourite among the items."""
        return self._decide(replace(self.choosing, path=()), _ranking(items)).why

    @cached_property
    def _yardstick_scores(self) -> np.ndarray:
        return np.sort(self._scores(self.yardstick))

    def _scores(self, items: Sequence[Item]) -> np.ndarray:
        assert isinstance(self.engine, ScoringEngine)
        scores = self.engine.scores(self.choosing, _ranking(items))
        return np.array([scores[item.id] for item in items]).round(6)

    def _decide(self, persona: Persona, question: Question) -> Decision:
        decision = self.engine.decide(persona, question)
        if reason := fault(Instance("", 0, question, ()), decision):
            raise InvalidReply(reason, decision.calls)
        return decision


def _ranking(items: Sequence[Item]) -> Question:
    return Question("ranking", tuple(items), "page")
