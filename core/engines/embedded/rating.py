"""Predicts ratings, starting from the dataset's mean.

The steps of the path move each rating by the persona's tastes, by the item's own mean rating, and
last by the persona's rating style.
"""

import math
from statistics import fmean

from ...domain import Decision, Persona, Scale, Step, StepOutput
from ...reading.style import Style
from . import tuning
from .choosing import SPECIFIC_KINDS, top_subjects
from .paths import roles
from .scoring import CandidateScorer, Contribution, PersonaReader

_MIN_MENTIONED = 0.3  # a weaker liking moves a rating but is left out of the explanation
_ONLY_WHOLE = Style(whole=True)  # acts in the rounding, and nowhere before it
_SINGLE_STEP = (Step("", "", "", "number"),)
_SPREAD_WORDS = {-1: "kept close together", 0: "spread a little", 1: "spread widely"}


def rate(personas: PersonaReader, persona: Persona, scorer: CandidateScorer) -> Decision:
    """Answer a question that asks for a rating of each candidate."""
    catalogue = scorer.catalogue
    scale = scorer.question.scale or catalogue.scale or Scale(1, 5)
    mean = (scale.low + scale.high) / 2 if catalogue.mean_rating is None else catalogue.mean_rating
    running = _RunningRatings(scorer, scale, mean)
    path = persona.path or _SINGLE_STEP
    all_texts = personas.texts(persona)
    all_tastes = scorer.contributions(all_texts)
    outputs = []
    for step, role in zip(path, roles(path), strict=True):
        texts = all_texts
        contributions = all_tastes
        if persona.path and persona.attached is not None:
            texts = personas.texts(persona, step)
            contributions = scorer.contributions(texts)
        notes = []
        if role == "main":
            contributions = [c for c in contributions if c.taste.subject.kind not in SPECIFIC_KINDS]
        elif role == "aversions":
            contributions = [c for c in contributions if c.taste.liking < 0]
        if role != "style":
            notes.append(running.add_tastes(contributions, 1.0))
        if role == "conclude":
            running.add_tastes(all_tastes, tuning.BACKGROUND_WEIGHT)
        if role in ("particulars", "everything", "conclude"):
            notes.append(running.add_item_means())
        if role in ("style", "conclude"):
            notes.append(running.apply_style(personas.styles(texts)))
        if role == "conclude":
            # Traits that this step does not show still count, but the reason never quotes them.
            if running.apply_style(personas.styles(all_texts)):
                notes.append("Adjusted for lower-priority traits.")
            running.round_to_scale()
            whole = any(style.whole for style in personas.styles(texts))
            notes.append("Rounded to whole numbers." if whole else "Rounded to the scale.")
        why = " ".join(filter(None, notes)) or "Nothing here moves the ratings."
        outputs.append(running.output(step, why))
    steps = tuple(outputs) if persona.path else ()
    return Decision(ratings=running.ratings, steps=steps, why=outputs[-1].why)


class _RunningRatings:
    """The candidates' ratings as they change along a path.

    Each adjustment is applied once, by the first step to ask for it. It returns a sentence that
    explains it, or "" if there was nothing new to apply.
    """

    def __init__(self, scorer: CandidateScorer, scale: Scale, mean: float) -> None:
        self.scorer = scorer
        self.scale = scale
        self.mean = mean
        self.span = scale.high - scale.low
        self.values = [mean] * len(scorer.items)
        self.counted: set[Contribution] = set()
        self.has_item_means = False
        self.styles: list[Style] = []
        self.shift = 0.0
        self.stretch = 1.0

    @property
    def ratings(self) -> dict[str, float]:
        """The present ratings by item id, clipped to the limits and rounded to six decimals."""
        low, high = self._limits()
        ratings = {}
        for item, value in zip(self.scorer.ids, self.values, strict=True):
            if value < low:
                ratings[item] = low
            elif value > high:
                ratings[item] = high
            else:
                ratings[item] = round(value * 1e6) / 1e6
        return ratings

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

    def output(self, step: Step, why: str) -> StepOutput:
        """Return what a step shows: the ratings, or the candidates in the order of them."""
        ratings = self.ratings
        if step.output == "number":
            return StepOutput(step.id, ratings=ratings, why=why)
        tie_breakers = dict(zip(ratings, self.scorer.tie_breakers, strict=False))
        order = sorted(ratings, key=lambda item: (-ratings[item], tie_breakers[item]))
        return StepOutput(step.id, tuple(order), why=why)

    def add_tastes(self, contributions: list[Contribution], weight: float) -> str:
        """Move each rating by the liking of every taste that the item matches."""
        new = [contribution for contribution in contributions if contribution not in self.counted]
        if not new:
            return ""
        self.counted.update(new)
        for contribution in new:
            # Squared, so that "loves" counts for far more than "often picks".
            liking = contribution.taste.liking * abs(contribution.taste.liking)
            size = weight * tuning.LIKING_SHIFT * self.span * liking
            pairs = zip(self.values, contribution.pleasing, strict=True)
            self.values = [value + size * pleasing for value, pleasing in pairs]
        mentioned = [c for c in new if abs(c.taste.liking) >= _MIN_MENTIONED]
        notes = []
        if up := top_subjects((c.taste.liking * sum(c.pleasing), c) for c in mentioned):
            notes.append(f"Up for {up}.")
        if down := top_subjects((-c.taste.liking * sum(c.pleasing), c) for c in mentioned):
            notes.append(f"Down for {down}.")
        return " ".join(notes)

    def add_item_means(self) -> str:
        """Move each rating towards the item's mean, the further the more ratings are behind it."""
        if self.has_item_means or all(item.rating is None for item in self.scorer.items):
            return ""
        self.has_item_means = True
        for n, item in enumerate(self.scorer.items):
            if item.rating is not None:
                count = self.scorer.popularity(item) or tuning.ASSUMED_RATINGS
                gap = (item.rating - self.mean) * count / (count + tuning.PRIOR_RATINGS)
                limit = tuning.MAX_ITEM_SHIFT * self.span or 1.0
                self.values[n] += limit * math.tanh(tuning.ITEM_MEAN_WEIGHT * gap / limit)
        return "Moved towards each item's mean rating."

    def apply_style(self, styles: list[Style]) -> str:
        """Shift the ratings by the rater's level, and stretch them by the rater's spread.

        New styles join those of earlier steps, and their joint effect replaces the earlier one.
        """
        new = [style for style in styles if style not in self.styles]
        self.styles += new
        if all(style == _ONLY_WHOLE for style in new):
            return ""
        shift = self._shift(self.styles)
        spread = max(-1, min(1, sum(style.spread for style in self.styles)))
        stretch = tuning.STRETCH[spread]
        self.values = [
            self.mean + shift + stretch * (value - self.mean - self.shift) / self.stretch
            for value in self.values
        ]
        rise = shift - self.shift
        self.shift = shift
        self.stretch = stretch
        return self._explain_style(rise, spread)

    def _explain_style(self, rise: float, spread: int) -> str:
        if abs(rise) <= self.span / 100:
            level = "Level kept"
        elif rise > 0:
            level = f"Raised by {rise:.2g}"
        else:
            level = f"Lowered by {-rise:.2g}"
        note = f"{level}, and {_SPREAD_WORDS[spread]}."
        low, high = self._limits()
        if (low, high) != (self.scale.low, self.scale.high):
            note += f" Held between {low:g} and {high:g}."
        return note

    def round_to_scale(self) -> None:
        """Round to the scale's steps, or to whole numbers if the rater gives only those."""
        scale = self.scale
        if any(style.whole for style in self.styles):
            low = math.ceil(scale.low)
            high = math.floor(scale.high)
            self.values = [min(high, max(low, round(value))) for value in self.values]
        self.values = [scale.snap(value) for value in self.values]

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
