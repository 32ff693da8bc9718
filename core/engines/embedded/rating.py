"""Rating: the dataset's mean, moved by tastes and the item's mean, then by the rating style."""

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


def rate(personas: PersonaReader, persona: Persona, scorer: CandidateScorer) -> Decision:
    catalogue = scorer.catalogue
    scale = scorer.question.scale or catalogue.scale or Scale(1, 5)
    mean = (scale.low + scale.high) / 2 if catalogue.mean_rating is None else catalogue.mean_rating
    running = _RunningRatings(scorer, scale, mean)
    path = persona.path or _SINGLE_STEP
    everything = personas.texts(persona)
    every = scorer.contributions(everything)
    outputs = []
    for step, role in zip(path, roles(path), strict=True):
        mapped = persona.path and persona.attached is not None
        texts = personas.texts(persona, step) if mapped else everything
        contributions = scorer.contributions(texts) if mapped else every
        notes = []
        if role == "main":
            contributions = [c for c in contributions if c.taste.subject.kind not in SPECIFIC_KINDS]
        elif role == "aversions":
            contributions = [c for c in contributions if c.taste.liking < 0]
        if role != "style":
            notes.append(running.add_tastes(contributions, 1.0))
        if role == "conclude":
            running.add_tastes(every, tuning.BACKGROUND_WEIGHT)
        if role in ("particulars", "everything", "conclude"):
            notes.append(running.add_item_means())
        if role in ("style", "conclude"):
            notes.append(running.apply_style(personas.styles(texts)))
        if role == "conclude":
            # Traits that this step does not show still count, but the reason never quotes them.
            if running.apply_style(personas.styles(everything)):
                notes.append("Adjusted for lower-priority traits.")
            running.round_to_scale()
            whole = any(style.whole for style in personas.styles(texts))
            notes.append("Rounded to whole numbers." if whole else "Rounded to the scale.")
        why = " ".join(filter(None, notes)) or "Nothing here moves the ratings."
        outputs.append(StepOutput(step.id, *running.output(step), why=why))
    steps = tuple(outputs) if persona.path else ()
    return Decision(ratings=running.ratings, steps=steps, why=outputs[-1].why)


class _RunningRatings:
    """Each adjustment is applied once, by the first step to ask, and returns its explanation."""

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
        low, high = self._limits()
        pairs = zip(self.scorer.items, self.values, strict=True)
        return {
            i.id: low if v < low else high if v > high else round(v * 1e6) / 1e6 for i, v in pairs
        }

    def _limits(self) -> tuple[float, float]:
        """The ends of the scale, or the rater's own, as in "never gives more than 3 stars"."""
        scale = self.scale
        ceilings = [s.ceiling for s in self.styles if s.ceiling is not None]
        floors = [s.floor for s in self.styles if s.floor is not None]
        high = min([scale.high, *(scale.snap(c) for c in ceilings if c >= scale.low)])
        low = max([scale.low, *(scale.snap(f) for f in floors if f <= scale.high)])
        return min(low, high), high

    def output(self, step: Step) -> tuple[tuple[str, ...], dict[str, float]]:
        ratings = self.ratings
        if step.output == "number":
            return (), ratings
        tie_breakers = dict(zip(ratings, self.scorer.tie_breakers, strict=False))
        return tuple(sorted(ratings, key=lambda item: (-ratings[item], tie_breakers[item]))), {}

    def add_tastes(self, contributions: list[Contribution], weight: float) -> str:
        new = [contribution for contribution in contributions if contribution not in self.counted]
        if not new:
            return ""
        self.counted.update(new)
        for contribution in new:
            # Squared, so that "loves" counts for far more than "often picks".
            liking = contribution.taste.liking * abs(contribution.taste.liking)
            size = weight * tuning.LIKING_SHIFT * self.span * liking
            pairs = zip(self.values, contribution.matches, strict=True)
            self.values = [value + size * match for value, match in pairs]
        new = [
            contribution for contribution in new if abs(contribution.taste.liking) >= _MIN_MENTIONED
        ]
        up = top_subjects((c.taste.liking * sum(c.matches), c) for c in new)
        down = top_subjects((-c.taste.liking * sum(c.matches), c) for c in new)
        return " ".join(filter(None, [up and f"Up for {up}.", down and f"Down for {down}."]))

    def add_item_means(self) -> str:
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
        """Styles met at a later step join the earlier ones, and their joint effect replaces it."""
        new = [style for style in styles if style not in self.styles]
        self.styles += new
        if all(style == _ONLY_WHOLE for style in new):
            return ""
        shift = self._shift(self.styles)
        spread = max(-1, min(1, sum(style.spread for style in self.styles)))
        stretch = tuning.STRETCH[spread]
        mean = self.mean
        self.values = [
            mean + shift + stretch * (value - mean - self.shift) / self.stretch
            for value in self.values
        ]
        rise = shift - self.shift
        self.shift = shift
        self.stretch = stretch
        moved = f"{'Raised' if rise > 0 else 'Lowered'} by {abs(rise):.2g}"
        width = {-1: "kept close together", 0: "spread a little", 1: "spread widely"}[spread]
        low, high = self._limits()
        limited = (low, high) != (self.scale.low, self.scale.high)
        limits = f" Held between {low:g} and {high:g}." if limited else ""
        return f"{moved if abs(rise) > self.span / 100 else 'Level kept'}, and {width}.{limits}"

    def round_to_scale(self) -> None:
        scale = self.scale
        if any(style.whole for style in self.styles):
            low, high = math.ceil(scale.low), math.floor(scale.high)
            self.values = [min(high, max(low, round(value))) for value in self.values]
        self.values = [scale.snap(value) for value in self.values]

    def _shift(self, styles: list[Style]) -> float:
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
