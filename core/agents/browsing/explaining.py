"""Explaining a pick: the agent meets the same page again, with some of its traits off."""

from dataclasses import dataclass
from typing import Any, cast

from ...domain import Decision, InvalidReply, Memory, Page, Persona, Question, Scale, digest
from ...engines import BrowsingEngine, Engine
from ..explaining.verdict import Explained
from .appraising import Appraiser
from .readiness import Readiness

_APPEAL = Scale(0, 10, 0)


@dataclass(frozen=True)
class Revisit:
    """A stored page as a question, whose answer is a number for each item.

    That is its appeal, out of 10, or from an engine that browses by itself, 1 if it is picked.
    """

    page: Page
    memory: Memory
    key: str
    appraiser: Appraiser
    readiness: Readiness | None

    @property
    def question(self) -> Question:
        return Question("page", self.page.items, digest(self.key, repr(self.memory)), scale=_APPEAL)

    @property
    def decision(self) -> Decision:
        """What the agent did at the time."""
        reaction = self.page.reaction
        appeal = {item: _APPEAL.high * value for item, value in reaction.appeal.items()}
        return Decision(reaction.picks, appeal or self._marks(reaction.picks))

    @property
    def repeatable(self) -> bool:
        """Whether the engine still gives the appeal that was stored."""
        if not self.readiness:
            return True
        now = self.decide(self.appraiser.engine, self.appraiser.choosing).ratings
        then = self.decision.ratings
        return all(abs(now.get(item, -1) - value) < 0.02 for item, value in then.items())

    def through(self, engine: Engine) -> Engine:
        """The engine, with `decide` answering this question."""
        return cast(Engine, _Revisiting(engine, self))

    def decide(self, engine: Engine, persona: Persona, repeat: str = "") -> Decision:
        items = self.page.items
        if isinstance(engine, BrowsingEngine):
            reaction = engine.browse(persona, items, self.memory, key=self.key + repeat)
            return Decision(reaction.picks, self._marks(reaction.picks), invalid=reaction.invalid)
        readiness, own = self.readiness or Readiness(), self.appraiser
        try:
            again = Appraiser(engine, own.catalogue, own.yardstick, persona, persona)
            standings = dict(zip((item.id for item in items), again.standings(items), strict=True))
        except InvalidReply as error:
            return Decision(invalid=error.reason)
        return Decision(
            tuple(item for item, standing in standings.items() if standing > readiness.bar),
            {item: _APPEAL.high * float(readiness.appeal(s)) for item, s in standings.items()},
        )

    def _marks(self, picks: tuple[str, ...]) -> dict[str, float]:
        return {item.id: float(item.id in picks) for item in self.page.items}


@dataclass(frozen=True)
class _Revisiting:
    engine: Engine
    revisit: Revisit

    def __getattr__(self, name: str) -> Any:
        return getattr(self.engine, name)

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        return self.revisit.decide(self.engine, persona, repeat)


@dataclass(frozen=True)
class ExplainedPick(Explained):
    """The words for a `Revisit`. `bar` is the appeal that a pick takes, where there is one."""

    pick: str = ""
    bar: float | None = None

    def headline(self, who: str = "The agent") -> str:
        did = f"{who} picked “{self.labels[self.pick]}”"
        if helped := self._strongest(self.pick, 1):
            return f"{did}, helped most by the trait {self._quoted(helped.trait)}."
        return f"{did}, with no clear help from any trait." if self.explanation else f"{did}."

    def status(self, item: str) -> str:
        did = "Picked" if item in self.decision.items else "Passed over"
        if self.bar is None:
            return f"{did}."
        appeal, bar = self.decision.ratings[item], _APPEAL.high * self.bar
        return f"{did}. Its appeal is {appeal:.1f} out of 10, and a pick takes over {bar:.1f}."

    def unaided(self, item: str) -> str:
        if not self.explanation or not (baseline := self.explanation.baseline):
            return ""
        fate = "picked all the same" if item in baseline.items else "passed over"
        appeal = "" if self.bar is None else f", with an appeal of {baseline.ratings[item]:.1f}"
        return f"With every trait switched off, it is {fate}{appeal}."

    @property
    def method(self) -> str:
        unit = "the chance of a pick" if self.bar is None else "points of appeal"
        return super().method.replace("rating points", unit).replace(" or negated", "")
