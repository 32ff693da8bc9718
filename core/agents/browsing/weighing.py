"""Browsing for an engine that has no way of its own: it weighs each item, and keeps count."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...domain import InvalidReply, Item, Memory, Reaction
from .appraising import Appraiser
from .readiness import Readiness

RULES_VERSION = "1"  # raise it whenever a reaction changes, so that no run mixes two versions
# How many pages that are no better than random an agent puts up with.
_PATIENCE = 2.0
_PATIENCE_AFTER_A_POOR_VISIT = 1.0


class WeighingBrowser:
    """Picks what clears the bar, and leaves when disappointment has used up its patience.

    It hopes for pages that please it as people's real choices do. A page of random items is one
    unit of disappointment, and a page beyond its hopes makes up for earlier ones.
    """

    def __init__(self, appraiser: Appraiser, readiness: Readiness) -> None:
        self._appraiser, self._readiness = appraiser, readiness
        self._scale = appraiser.catalogue.scale

    def __call__(self, items: Sequence[Item], memory: Memory) -> Reaction:
        try:
            return self._react(items, memory)
        except InvalidReply as error:
            return Reaction(invalid=error.reason, calls=error.calls)

    def _react(self, items: Sequence[Item], memory: Memory) -> Reaction:
        appraiser, readiness, scale = self._appraiser, self._readiness, self._scale
        standings, ratings = appraiser.standings(items), appraiser.ratings(items)
        picked = np.flatnonzero(standings > readiness.bar).tolist()
        pleased = round(float(readiness.pleasure(standings, ratings, scale).mean()), 4)
        history = [*(page.reaction.pleased for page in memory.pages), pleased]
        sizes = [*(len(page.items) for page in memory.pages), len(items)]
        stays, mood = self._mood(history, memory)
        appeal = readiness.appeal(standings).round(3).tolist()
        return Reaction(
            picks=tuple(items[n].id for n in picked),
            ratings={}
            if ratings is None or scale is None
            else {items[n].id: scale.snap(float(ratings[n])) for n in picked},
            why=appraiser.reason(items) if len(picked) else "Nothing here is worth picking.",
            score=round(float(np.average(history, weights=sizes)), 4),
            stays=stays,
            mood=mood,
            appeal={item.id: value for item, value in zip(items, appeal, strict=True)},
            pleased=pleased,
        )

    def _mood(self, history: Sequence[float], memory: Memory) -> tuple[bool, str]:
        """Whether it stays after pages that pleased it so, and why."""
        wary = bool(memory.earlier) and self._shortfall(memory.earlier[-1][-1].reaction.score) > 0.5
        disappointment = 0.0
        for pleased in history:
            disappointment = max(0.0, disappointment + self._shortfall(pleased))
        if disappointment >= (_PATIENCE_AFTER_A_POOR_VISIT if wary else _PATIENCE):
            cause = "Too many pages fell short" if history[1:] else "The page fell far short"
            return False, f"{cause} of its hopes{', as on its last visit' * wary}."
        if self._shortfall(history[-1]) <= 0:
            return True, "The page was as good as it had hoped."
        return True, "The page fell short of its hopes, but it had patience left."

    def _shortfall(self, pleased: float) -> float:
        return 1 - (pleased - self._random_level) / self._readiness.lift

    @cached_property
    def _random_level(self) -> float:
        appraiser, items = self._appraiser, self._appraiser.yardstick
        standings, ratings = appraiser.standings(items), appraiser.ratings(items)
        return float(self._readiness.pleasure(standings, ratings, self._scale).mean())
