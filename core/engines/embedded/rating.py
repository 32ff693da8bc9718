"""Predicts ratings, starting from the dataset's mean and following a plan (`rating_plan.py`).

This module makes one decision, with its reasons. `arrays.py` makes many at once without them, and
the two must agree.
"""

import math
from operator import add

from ...domain import Decision, Persona, Scale, Step, StepOutput
from . import tuning
from .choosing import top_subjects
from .contributions import Contribution
from .personas import PersonaReader
from .rating_plan import RatingStep, Restyling, liking_shift, plan_rating
from .scoring import CandidateScorer

_MIN_MENTIONED = 0.3  # a weaker liking moves a rating but is left out of the explanation
_SPREAD_WORDS = {-1: "kept close together", 0: "spread a little", 1: "spread widely"}


def rate(personas: PersonaReader, persona: Persona, scorer: CandidateScorer) -> Decision:
    """Answer a question that asks for a rating of each candidate."""
    values = [scorer.mean] * len(scorer.items)
    outputs = []
    for planned in plan_rating(personas, persona, scorer.contributions, scorer):
        values = _adjusted(values, planned, scorer)
        ratings = _shown(values, planned.limits, scorer.ids)
        outputs.append(_output(planned.step, ratings, scorer, _why(planned, scorer.scale)))
    steps = tuple(outputs) if persona.path else ()
    return Decision(ratings=dict(ratings), steps=steps, why=outputs[-1].why)


def _adjusted(values: list[float], planned: RatingStep, scorer: CandidateScorer) -> list[float]:
    """The ratings after one step."""
    scale = scorer.scale
    for weight, tastes in ((1.0, planned.tastes), (tuning.BACKGROUND_WEIGHT, planned.background)):
        for contribution in tastes:
            size = liking_shift(contribution, weight, scale.high - scale.low)
            if size:
                pairs = zip(values, contribution.row, strict=True)
                values = [value + size * pleasing for value, pleasing in pairs]
    if planned.adds_item_means:
        values = list(map(add, values, scorer.mean_shifts))
    for restyling in filter(None, (planned.style, planned.hidden_style)):
        values = [restyling.applied(value, scorer.mean) for value in values]
    if planned.rounds_to_whole:
        low = math.ceil(scale.low)
        high = math.floor(scale.high)
        values = [min(high, max(low, round(value))) for value in values]
    if planned.concludes:
        values = [scale.snap(value) for value in values]
    return values


def _shown(values: list[float], limits: tuple[float, float], ids: list[str]) -> dict[str, float]:
    """The ratings by item id, clipped to the limits and rounded to six decimals."""
    low, high = limits
    ratings = {}
    for item, value in zip(ids, values, strict=True):
        if value < low:
            ratings[item] = low
        elif value > high:
            ratings[item] = high
        else:
            ratings[item] = round(value * 1e6) / 1e6
    return ratings


def _output(step: Step, ratings: dict[str, float], scorer: CandidateScorer, why: str) -> StepOutput:
    """What a step shows: the ratings, or the candidates in the order of them."""
    if step.output == "number":
        return StepOutput(step.id, ratings=ratings, why=why)
    tie_breakers = dict(zip(ratings, scorer.tie_breakers, strict=False))
    order = sorted(ratings, key=lambda item: (-ratings[item], tie_breakers[item]))
    return StepOutput(step.id, tuple(order), why=why)


def _why(planned: RatingStep, scale: Scale) -> str:
    notes = _taste_notes(planned.tastes)
    if planned.adds_item_means:
        notes.append("Moved towards each item's mean rating.")
    if planned.style:
        notes.append(_style_note(planned.style, scale))
    if planned.hidden_style:
        notes.append("Adjusted for lower-priority traits.")
    if planned.concludes:
        notes.append("Rounded to whole numbers." if planned.says_whole else "Rounded to the scale.")
    return " ".join(notes) or "Nothing here moves the ratings."


def _taste_notes(tastes: list[Contribution]) -> list[str]:
    moves = [
        (c.taste.liking * sum(c.row), c) for c in tastes if abs(c.taste.liking) >= _MIN_MENTIONED
    ]
    if not moves:
        return []
    notes = []
    if up := top_subjects(moves):
        notes.append(f"Up for {up}.")
    if down := top_subjects((-move, contribution) for move, contribution in moves):
        notes.append(f"Down for {down}.")
    return notes


def _style_note(restyling: Restyling, scale: Scale) -> str:
    rise = restyling.after.shift - restyling.before.shift
    if abs(rise) <= (scale.high - scale.low) / 100:
        level = "Level kept"
    elif rise > 0:
        level = f"Raised by {rise:.2g}"
    else:
        level = f"Lowered by {-rise:.2g}"
    note = f"{level}, and {_SPREAD_WORDS[restyling.after.spread]}."
    low, high = restyling.limits
    if (low, high) != (scale.low, scale.high):
        note += f" Held between {low:g} and {high:g}."
    return note
