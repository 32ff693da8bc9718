"""One browsing session: the loop over pages, and the rules by which an agent picks and leaves."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...domain import InvalidReply, Item, Memory, Page, Reaction
from ...stats.ranks import rank_weights
from .appraising import Appraiser
from .readiness import Readiness

# An agent's way of reacting to a page, given what it remembers of earlier pages and visits.
Browser = Callable[[Sequence[Item], Memory], Reaction]
# The agent left, saw the last page allowed, met the end of the list, or gave an unusable reply.
Ending = Literal["left", "limit", "ran out", "unusable"]


def browse_session(
    browser: Browser, serve: Callable[[Memory], Sequence[Item]], memory: Memory, most_pages: int
) -> tuple[tuple[Page, ...], Ending]:
    """Let an agent browse pages until it stops. Returns the pages it saw, and how it ended.

    The agent never learns which recommender is behind `serve`.
    """
    while len(memory.pages) < most_pages:
        items = tuple(serve(memory))
        if not items:
            return memory.pages, "ran out"
        reaction = browser(items, memory)
        memory = replace(memory, pages=(*memory.pages, Page(items, reaction)))
        if reaction.invalid:
            return memory.pages, "unusable"
        if not reaction.stays:
            return memory.pages, "left"
    return memory.pages, "limit"


RULES_VERSION = "2"  # raise it whenever a reaction changes, so that no run mixes two versions
# How many pages that are no better than random an agent puts up with.
_PATIENCE = 2.0
_PATIENCE_AFTER_A_POOR_VISIT = 1.0


def _score_so_far(pleasures: np.ndarray, memory: Memory) -> float:
    """Average how much the visit's items pleased, each weighing less the lower it was listed."""
    earlier = sum(len(page.items) for page in memory.pages)
    weights = rank_weights(earlier + len(pleasures))
    before = memory.pages[-1].reaction.score if memory.pages else 0.0
    total = before * weights[:earlier].sum() + pleasures @ weights[earlier:]
    return round(float(total / weights.sum()), 4)


class RuleBrowser:
    """Browses by fixed rules, for an engine that cannot browse by itself.

    It picks every item whose standing clears the bar. It hopes for pages that please it as much as
    people's real choices do. A page no better than random adds one unit of disappointment, a page
    beyond its hopes takes some away, and it leaves when disappointment reaches its patience.
    """

    def __init__(self, appraiser: Appraiser, readiness: Readiness) -> None:
        self._appraiser = appraiser
        self._readiness = readiness
        self._scale = appraiser.catalogue.scale

    def __call__(self, items: Sequence[Item], memory: Memory) -> Reaction:
        try:
            return self._react(items, memory)
        except InvalidReply as error:
            return Reaction(invalid=error.reason, calls=error.calls)

    def _react(self, items: Sequence[Item], memory: Memory) -> Reaction:
        appraiser = self._appraiser
        readiness = self._readiness
        scale = self._scale
        standings = appraiser.standings(items)
        ratings = appraiser.ratings(items)
        picked = np.flatnonzero(standings > readiness.bar).tolist()
        pleasures = readiness.pleasure(standings, ratings, scale)
        pleased = round(float(pleasures.mean()), 4)
        history = [*(page.reaction.pleased for page in memory.pages), pleased]
        stays, mood = self._mood(history, memory)
        if not picked and self._shortfall(pleased) <= 0:
            mood = "It expects to like these items, though none is what it would choose now."
        appeal = readiness.appeal(standings).round(3).tolist()
        given = {}
        if ratings is not None and scale is not None:
            given = {items[n].id: scale.snap(float(ratings[n])) for n in picked}
        return Reaction(
            picks=tuple(items[n].id for n in picked),
            ratings=given,
            why=appraiser.reason(items) if len(picked) else "Nothing here is worth picking.",
            score=_score_so_far(pleasures, memory),
            stays=stays,
            mood=mood,
            appeal={item.id: value for item, value in zip(items, appeal, strict=True)},
            pleased=pleased,
        )

    def _mood(self, history: Sequence[float], memory: Memory) -> tuple[bool, str]:
        """Decide whether to stay, and say why. `history` is how much each page so far pleased."""
        wary = False
        if memory.earlier:
            last_visit_score = memory.earlier[-1][-1].reaction.score
            wary = self._shortfall(last_visit_score) > 0.5
        disappointment = 0.0
        for pleased in history:
            disappointment = max(0.0, disappointment + self._shortfall(pleased))
        if disappointment >= (_PATIENCE_AFTER_A_POOR_VISIT if wary else _PATIENCE):
            cause = "Too many pages fell short" if len(history) > 1 else "The page fell far short"
            again = ", as on its last visit" if wary else ""
            return False, f"{cause} of its hopes{again}."
        if self._shortfall(history[-1]) <= 0:
            return True, "The page was as good as it had hoped."
        return True, "The page fell short of its hopes, but it had patience left."

    def _shortfall(self, pleased: float) -> float:
        """Measure disappointment: 0 for a page as good as real choices, and 1 for a random one."""
        return 1 - (pleased - self._random_level) / self._readiness.lift

    @cached_property
    def _random_level(self) -> float:
        """How much random items please this agent."""
        items = self._appraiser.yardstick
        standings = self._appraiser.standings(items)
        ratings = self._appraiser.ratings(items)
        return float(self._readiness.pleasure(standings, ratings, self._scale).mean())
