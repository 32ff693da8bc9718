"""Explaining a pick: the agent is shown the same page again, with some of its traits off."""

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
    """A page that an agent has browsed, restated as a question that can be explained.

    The answer is a number for each item: its appeal out of 10 or, from an engine that browses by
    itself, 1 if it is picked and 0 if not.
    """

    page: Page
    memory: Memory
    key: str
    appraiser: Appraiser
    readiness: Readiness | None

    @property
    def question(self) -> Question:
        """The page's items, as a question that asks for a number for each."""
        return Question("page", self.page.items, digest(self.key, repr(self.memory)), scale=_APPEAL)

    @property
    def decision(self) -> Decision:
        """What the agent did at the time."""
        reaction = self.page.reaction
        appeal = {item: _APPEAL.high * value for item, value in reaction.appeal.items()}
        return Decision(reaction.picks, appeal or self._pick_flags(reaction.picks))

    @property
    def repeatable(self) -> bool:
        """Whether the engine still gives the appeal that was stored."""
        if not self.readiness:
            return True
        now = self.decide(self.appraiser.engine, self.appraiser.choosing).ratings
        then = self.decision.ratings
        return all(abs(now.get(item, -1) - value) < 0.02 for item, value in then.items())

    def through(self, engine: Engine) -> Engine:
        """Wrap an engine so that its `decide` browses this page."""
        return cast(Engine, _RevisitingEngine(engine, self))

    def decide(self, engine: Engine, persona: Persona, repeat: str = "") -> Decision:
        """Show the page again to a persona, which may be an edited one."""
        items = self.page.items
        if isinstance(engine, BrowsingEngine):
            reaction = engine.browse(persona, items, self.memory, key=self.key + repeat)
            return Decision(
                reaction.picks, self._pick_flags(reaction.picks), invalid=reaction.invalid
            )
        readiness = self.readiness or Readiness()
        own = self.appraiser
        try:
            again = Appraiser(engine, own.catalogue, own.yardstick, persona, persona)
            standings = dict(zip((item.id for item in items), again.standings(items), strict=True))
        except InvalidReply as error:
            return Decision(invalid=error.reason)
        return Decision(
            tuple(item for item, standing in standings.items() if standing > readiness.bar),
            {item: _APPEAL.high * float(readiness.appeal(s)) for item, s in standings.items()},
        )

    def _pick_flags(self, picks: tuple[str, ...]) -> dict[str, float]:
        return {item.id: float(item.id in picks) for item in self.page.items}


@dataclass(frozen=True)
class _RevisitingEngine:
    """An engine whose `decide` browses a stored page. All else is the wrapped engine's."""

    engine: Engine
    revisit: Revisit

    def __getattr__(self, name: str) -> Any:
        return getattr(self.engine, name)

    def decide(self, persona: Persona, question: Question, *, repeat: str = "") -> Decision:
        return self.revisit.decide(self.engine, persona, repeat)


@dataclass(frozen=True)
class ExplainedPick(Explained):
    """The sentences that explain a pick on a revisited page.

    `bar` is the appeal, from 0 to 1, that a pick needs. It is None for an engine that browses by
    itself.
    """

    pick: str = ""
    bar: float | None = None

    def headline(self, who: str = "The agent") -> str:
        """Say what was picked, and which trait helped most."""
        did = f"{who} picked “{self.labels[self.pick]}”"
        if helped := self._strongest(self.pick, 1):
            return f"{did}, helped most by the trait {self._quoted(helped.trait)}."
        return f"{did}, with no clear help from any trait." if self.explanation else f"{did}."

    def status(self, item: str) -> str:
        """Say whether the item was picked, and how its appeal compares with the bar."""
        did = "Picked" if item in self.decision.items else "Passed over"
        if self.bar is None:
            return f"{did}."
        appeal = self.decision.ratings[item]
        bar = _APPEAL.high * self.bar
        return f"{did}. Its appeal is {appeal:.1f} out of 10, and a pick takes over {bar:.1f}."

    def unaided(self, item: str) -> str:
        """Say what becomes of the item with every trait off."""
        if not self.explanation or not self.explanation.baseline:
            return ""
        baseline = self.explanation.baseline
        fate = "picked all the same" if item in baseline.items else "passed over"
        appeal = "" if self.bar is None else f", with an appeal of {baseline.ratings[item]:.1f}"
        return f"With every trait switched off, it is {fate}{appeal}."

    @property
    def method(self) -> str:
        """A paragraph on how the contributions were measured, in units of appeal."""
        unit = "the chance of a pick" if self.bar is None else "points of appeal"
        return super().method.replace("rating points", unit).replace(" or negated", "")
