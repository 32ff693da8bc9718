"""Plans what each step of a path does to the ratings, before any candidate is looked at.

The steps move each rating by the persona's tastes, by the item's own mean rating, and last by the
persona's rating style. Each adjustment is made once, by the first step to ask for it.
"""

from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeVar

import numpy as np

from ...domain import Persona, Step
from ...reading.style import Style
from . import tuning
from .choosing import SPECIFIC_KINDS
from .contributions import Contribution, Contributions
from .paths import roles
from .personas import PersonaReader
from .scoring import CandidateScorer

Ratings = TypeVar("Ratings", float, np.ndarray)

_ONLY_ROUNDING = (Style(whole=True), Style(fine=True))  # these act nowhere before the rounding
_SINGLE_STEP = (Step("", "", "", "number"),)


@dataclass(frozen=True, slots=True)
class Calibration:
    """How a rater uses the scale: a `shift` from the dataset's mean, and a `stretch` around it."""

    shift: float = 0.0
    stretch: float = 1.0
    spread: int = 0


@dataclass(frozen=True, slots=True)
class Restyling:
    """A change of rating style, which replaces one calibration with another.

    `limits` are the lowest and the highest rating that the rater gives from then on.
    """

    before: Calibration
    after: Calibration
    limits: tuple[float, float]

    def applied(self, ratings: Ratings, mean: float) -> Ratings:
        """Return a rating, or an array of ratings, in the new style."""
        distance = self.after.stretch * (ratings - mean - self.before.shift) / self.before.stretch
        return mean + self.after.shift + distance


@dataclass(slots=True)
class RatingStep:
    """What one step does to the ratings, in the order of these fields.

    Only the last step has a `background`, a `hidden_style` and any rounding. The first two come
    from traits that the step does not show. They still count, but its reason never quotes them.
    """

    step: Step
    tastes: list[Contribution] = field(default_factory=list)
    background: list[Contribution] = field(default_factory=list)
    adds_item_means: bool = False
    style: Restyling | None = None
    hidden_style: Restyling | None = None
    rounds_to_whole: bool = False
    says_whole: bool = False
    concludes: bool = False
    limits: tuple[float, float] = (0.0, 0.0)


def plan_rating(
    personas: PersonaReader, persona: Persona, contributions: Contributions, scorer: CandidateScorer
) -> list[RatingStep]:
    """Plan a persona's steps. A persona with no path has a single one."""
    path = persona.path or _SINGLE_STEP
    all_texts = personas.texts(persona)
    all_tastes = contributions.of(all_texts)
    rater = _Rater(scorer)
    plan = []
    for step, role in zip(path, roles(path), strict=True):
        texts = all_texts
        tastes = all_tastes
        if persona.path and persona.attached is not None:
            texts = personas.texts(persona, step)
            tastes = contributions.of(texts)
        planned = RatingStep(step, rater.count(_weighed_by(role, tastes)))
        if role in ("particulars", "everything", "conclude"):
            planned.adds_item_means = rater.take_item_means()
        if role == "style":
            planned.style = rater.adopt(personas.styles(texts))
        if role == "conclude":
            shown = personas.styles(texts)
            planned.background = rater.count(all_tastes)
            planned.style = rater.adopt(shown)
            planned.hidden_style = rater.adopt(personas.styles(all_texts))
            planned.rounds_to_whole = any(style.whole for style in rater.styles)
            planned.says_whole = any(style.whole for style in shown)
            planned.concludes = True
        planned.limits = rater.limits
        plan.append(planned)
    return plan


def liking_shift(contribution: Contribution, weight: float, span: float) -> float:
    """Return how far a taste moves the rating of an item that matches it fully."""
    # Squared, so that "loves" counts for far more than "often picks".
    liking = contribution.taste.liking * abs(contribution.taste.liking)
    return weight * tuning.LIKING_SHIFT * span * liking


def _weighed_by(role: str, tastes: list[Contribution]) -> list[Contribution]:
    if role == "main":
        return [c for c in tastes if c.taste.subject.kind not in SPECIFIC_KINDS]
    if role == "aversions":
        return [c for c in tastes if c.taste.liking < 0]
    return [] if role == "style" else tastes


class _Rater:
    """What the steps so far have taken into account."""

    def __init__(self, scorer: CandidateScorer) -> None:
        self.scale = scorer.scale
        self.mean = scorer.mean
        self.span = self.scale.high - self.scale.low
        self.shows_item_means = scorer.shows_item_means
        self.counted: set[Contribution] = set()
        self.has_item_means = False
        self.styles: list[Style] = []
        self.calibration = Calibration()
        self.limits = self._limits()

    def count(self, tastes: list[Contribution]) -> list[Contribution]:
        """Return those of the tastes that no earlier step has counted."""
        new = [contribution for contribution in tastes if contribution not in self.counted]
        self.counted.update(new)
        return new

    def take_item_means(self) -> bool:
        """Say whether there are item means that no earlier step has added."""
        if self.has_item_means or not self.shows_item_means:
            return False
        self.has_item_means = True
        return True

    def adopt(self, styles: list[Style]) -> Restyling | None:
        """Join new styles to those of earlier steps. Return the change, if they make one."""
        new = [style for style in styles if style not in self.styles]
        self.styles += new
        if all(style in _ONLY_ROUNDING for style in new):
            return None
        spread = max(-1, min(1, sum(style.spread for style in self.styles)))
        before = self.calibration
        self.calibration = Calibration(self._shift(self.styles), tuning.STRETCH[spread], spread)
        self.limits = self._limits()
        return Restyling(before, self.calibration, self.limits)

    def _limits(self) -> tuple[float, float]:
        """The ends of the scale, or the rater's own, as in "never gives more than 3 stars"."""
        scale = self.scale
        low = scale.low
        high = scale.high
        for style in self.styles:
            if style.ceiling is not None and style.ceiling >= scale.low:
                high = min(high, scale.snap(style.ceiling))
            if style.floor is not None and style.floor <= scale.high:
                low = max(low, scale.snap(style.floor))
        return min(low, high), high

    def _shift(self, styles: list[Style]) -> float:
        """How far above the dataset's mean these styles put the rater, in points of the scale."""
        scale = self.scale
        levels = []
        for style in styles:
            on_scale = style.usual is not None and scale.low <= style.usual <= scale.high
            usual = style.usual if on_scale else None
            if style.offset is not None and (self.has_item_means or usual is None):
                levels.append(tuning.OFFSET_WEIGHT * style.offset)
            elif usual is not None:
                levels.append(usual - self.mean)
        # Added on top of any figures, so that typing "a harsh rater" into a profile has an effect.
        in_words = [s.generosity for s in styles if s.offset is None and s.usual is None]
        shift = tuning.GENEROSITY_SHIFT * self.span * max(-1.5, min(1.5, sum(in_words)))
        return shift + (fmean(levels) if levels else 0.0)
