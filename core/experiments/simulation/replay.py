"""One user's stored sessions, with their items and what the agent remembered at each page."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...agents.browsing import Appraiser, yardstick
from ...agents.browsing.explaining import Revisit
from ...datasets import Dataset
from ...domain import Item, Memory, Page
from ...engines import Engine
from .agents import agent_key, shown_fields
from .results import Session, SimulationUnit
from .spec import SimulationSpec


@dataclass(frozen=True)
class Replay:
    """One user's part in a simulation, with the ids of its items turned back into items."""

    spec: SimulationSpec
    dataset: Dataset
    unit: SimulationUnit

    def session(self, arm: str, round: int) -> Session | None:
        """Find the user's session in an arm. Rounds count from 1."""
        return next(iter(self._sessions(arm)[round - 1 :]), None)

    def pages(self, arm: str, round: int) -> Iterator[tuple[Page, Memory]]:
        """Yield each page as the agent saw it, with what the agent remembered on arriving there."""
        every = [self._pages(session) for session in self._sessions(arm)]
        for pages in every[round - 1 : round]:
            for number, page in enumerate(pages):
                yield page, Memory(pages[:number], tuple(every[: round - 1]))

    def ending(self, arm: str, round: int) -> str:
        """Say how the session ended, or why there was none."""
        trial = self.unit.trials[arm]
        if not (session := self.session(arm, round)) or not session.pages:
            return (
                f"The recommender failed: {trial.failed}" if trial.failed else "No page was served."
            )
        last = session.pages[-1].reaction
        count = len(session.pages)
        return {
            "left": f"Left after page {count}. {last.mood}",
            "limit": f"Still browsing at page {count}, the last that the test allows.",
            "ran out": f"This list, or a shorter one in the test, ends after page {count}.",
            "unusable": f"The model's reply to page {count} was unusable: {last.invalid}.",
        }[session.ending]

    def revisit(self, engine: Engine, page: Page, memory: Memory) -> Revisit:
        """Put a page to the engine again, so that its picks can be explained."""
        others = yardstick(self.dataset, shown_fields(self.spec, self.dataset))
        appraiser = Appraiser(engine, self.dataset, others, self.unit.persona, self.unit.persona)
        key = agent_key(self.spec, self.unit.user)
        return Revisit(page, memory, key, appraiser, self.unit.readiness)

    def _sessions(self, arm: str) -> list[Session]:
        return self.unit.trials[arm].sessions_of(self.spec.method)

    def _pages(self, session: Session) -> tuple[Page, ...]:
        known = self.dataset.items(session.shown)
        fields = shown_fields(self.spec, self.dataset)
        return tuple(
            Page(tuple(known.get(i, Item(i)).showing(fields) for i in page.items), page.reaction)
            for page in session.pages
        )
