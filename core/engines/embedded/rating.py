"""Rating: the crowd's verdict, moved by tastes, then put through the persona's own style."""

import math
from statistics import fmean

from ...domain import Catalogue, Decision, Persona, Scale, Step, StepOutput
from ...reading import tuning
from ...reading.style import Style
from .choosing import PARTICULAR, reasons
from .paths import roles
from .personas import Opinion, PersonaReader, Scene

_FELT = 0.3
_AT_ONCE = (Step("", "", "", "number"),)


def rate(personas: PersonaReader, persona: Persona, scene: Scene, catalogue: Catalogue) -> Decision:
    scale = scene.question.scale or catalogue.scale or Scale(1, 5)
    mean = (scale.low + scale.high) / 2 if catalogue.mean_rating is None else catalogue.mean_rating
    sheet = _Sheet(scene, scale, mean)
    path = persona.path or _AT_ONCE
    everything = personas.texts(persona)
    every = scene.opinions(everything)
    outputs = []
    for step, role in zip(path, roles(path), strict=True):
        mapped = persona.path and persona.attached is not None
        texts = personas.texts(persona, step) if mapped else everything
        opinions = scene.opinions(texts) if mapped else every
        said = []
        if role == "main":
            opinions = [o for o in opinions if o.taste.subject.kind not in PARTICULAR]
        elif role == "aversions":
            opinions = [o for o in opinions if o.taste.liking < 0]
        if role != "style":
            said.append(sheet.feel(opinions, 1.0))
        if role == "conclude":
            sheet.feel(every, tuning.BACKGROUND)
            texts = everything
        if role in ("particulars", "everything", "conclude"):
            said.append(sheet.hear_crowd())
        if role in ("style", "conclude"):
            said.append(sheet.restyle(personas.styles(texts)))
        if role == "conclude":
            said.append(sheet.settle())
        why = " ".join(filter(None, said)) or "Nothing here moves the ratings."
        outputs.append(StepOutput(step.id, *sheet.output(step), why=why))
    steps = tuple(outputs) if persona.path else ()
    return Decision(ratings=sheet.ratings, steps=steps, why=outputs[-1].why)


class _Sheet:
    """The running ratings. Each consideration is applied once, by the first step that has it."""

    def __init__(self, scene: Scene, scale: Scale, mean: float) -> None:
        self.scene, self.scale, self.mean = scene, scale, mean
        self.span = scale.high - scale.low
        self.values = [mean] * len(scene.items)
        self.counted: set[Opinion] = set()
        self.heard = self.styled = self.whole = False

    @property
    def ratings(self) -> dict[str, float]:
        low, high = self.scale.low, self.scale.high
        pairs = zip(self.scene.items, self.values, strict=True)
        return {
            i.id: low if v < low else high if v > high else round(v * 1e6) / 1e6 for i, v in pairs
        }

    def output(self, step: Step) -> tuple[tuple[str, ...], dict[str, float]]:
        ratings = self.ratings
        if step.output == "number":
            return (), ratings
        lots = dict(zip(ratings, self.scene.lots, strict=False))
        return tuple(sorted(ratings, key=lambda item: (-ratings[item], lots[item]))), {}

    def feel(self, opinions: list[Opinion], weight: float) -> str:
        fresh = [opinion for opinion in opinions if opinion not in self.counted]
        if not fresh:
            return ""
        self.counted.update(fresh)
        for opinion in fresh:
            # Squared, so that "loves" counts for far more than "often picks".
            liking = opinion.taste.liking * abs(opinion.taste.liking)
            size = weight * tuning.LIKING * self.span * liking
            pairs = zip(self.values, opinion.matches, strict=True)
            self.values = [value + size * match for value, match in pairs]
        fresh = [opinion for opinion in fresh if abs(opinion.taste.liking) >= _FELT]
        up = reasons((o.taste.liking * sum(o.matches), o) for o in fresh)
        down = reasons((-o.taste.liking * sum(o.matches), o) for o in fresh)
        return " ".join(filter(None, [up and f"Up for {up}.", down and f"Down for {down}."]))

    def hear_crowd(self) -> str:
        if self.heard or all(item.rating is None for item in self.scene.items):
            return ""
        self.heard = True
        for n, item in enumerate(self.scene.items):
            if item.rating is not None:
                # The most extreme means rest on the fewest ratings, so they are trusted least.
                reach = tuning.CROWD_REACH * self.span or 1.0
                self.values[n] += reach * math.tanh(
                    tuning.CROWD_TRUST * (item.rating - self.mean) / reach
                )
        return "Moved towards each item's mean rating."

    def restyle(self, styles: list[Style]) -> str:
        if self.styled or not styles:
            return ""
        self.styled, self.whole = True, any(style.whole for style in styles)
        shift = self._shift(styles)
        spread = max(-1, min(1, sum(style.spread for style in styles)))
        stretch, mean = tuning.STRETCH[spread], self.mean
        self.values = [mean + shift + stretch * (value - mean) for value in self.values]
        moved = f"{'Raised' if shift > 0 else 'Lowered'} by {abs(shift):.2g}"
        width = {-1: "kept close together", 0: "spread a little", 1: "spread widely"}[spread]
        return f"{moved if abs(shift) > self.span / 100 else 'Level kept'}, and {width}."

    def settle(self) -> str:
        scale = self.scale
        self.values = [scale.snap(round(v) if self.whole else v) for v in self.values]
        return "Rounded to whole numbers." if self.whole else "Rounded to the scale."

    def _shift(self, styles: list[Style]) -> float:
        scale = self.scale
        levels = []
        for style in styles:
            on_scale = style.usual is not None and scale.low <= style.usual <= scale.high
            usual = style.usual if on_scale else None
            if style.offset is not None and (self.heard or usual is None):
                levels.append(style.offset)
            elif usual is not None:
                levels.append(usual - self.mean)
        # A rating in so many words counts in addition to figures, so that a typed one is felt.
        vague = [s.generosity for s in styles if s.offset is None and s.usual is None]
        shift = tuning.GENEROSITY * self.span * max(-1.5, min(1.5, sum(vague)))
        return shift + (tuning.OFFSET_TRUST * fmean(levels) if levels else 0.0)
