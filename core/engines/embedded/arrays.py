"""Makes many personas' decisions on many questions at once, as array operations.

A taste's effect on the candidates is a row of numbers, and a persona is a selection of rows. Every
array here is indexed by persona, question and candidate. The sums are taken in the same order as in
`choosing.py` and `rating.py`, so the outcomes are those that they give one at a time.
"""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from ...domain import Persona, Scale
from ..protocol import Outcomes
from . import tuning
from .choosing import CLEAR_AVERSION, main_and_background, weighings
from .contributions import Contribution, Contributions
from .personas import PersonaReader
from .rating_plan import RatingStep, liking_shift, plan_rating
from .scoring import CandidateScorer

_Selection = Sequence[Sequence[Contribution]]  # some tastes for each persona


class Batch:
    """Personas that share a path, and questions of one form with equally many candidates.

    `contributions` are to the candidates of all the `scorers` in turn.
    """

    def __init__(
        self,
        reader: PersonaReader,
        personas: Sequence[Persona],
        scorers: Sequence[CandidateScorer],
        contributions: Contributions,
    ) -> None:
        self._reader = reader
        self._personas = personas
        self._scorers = scorers
        self._contributions = contributions
        self._first = scorers[0]
        self._shape = (len(personas), len(scorers), len(self._first.ids))
        self._needed = np.array([[scorer.needed] for scorer in scorers])

    def outcomes(self) -> Outcomes:
        """Decide every question for every persona."""
        if self._first.question.output == "number":
            return self._rated()
        return self._chosen() if self._personas[0].path else self._chosen_in_one_go()

    def _chosen_in_one_go(self) -> Outcomes:
        split = [main_and_background(self._reader, p, self._contributions) for p in self._personas]
        main, background = zip(*split, strict=True)
        totals = self._priors() + self._sum(main)
        totals += self._sum(background) * tuning.BACKGROUND_WEIGHT
        places = self._places(totals)
        return Outcomes((), np.where(places < self._needed, places, np.nan))

    def _chosen(self) -> Outcomes:
        plans = [weighings(self._reader, p, self._contributions) for p in self._personas]
        needed = self._needed
        totals = np.zeros(self._shape)
        remaining = np.ones(self._shape, bool)
        steps = []
        for at_step in zip(*plans, strict=True):
            role = at_step[0].role
            output = at_step[0].step.output
            totals += self._sum([weighing.new for weighing in at_step])
            if role == "conclude":
                background = self._sum([weighing.background for weighing in at_step])
                totals += background * tuning.BACKGROUND_WEIGHT
                totals += self._priors()
            places = self._places(totals, remaining)
            if role == "conclude":
                remaining &= places < needed
            elif output == "set" and role == "aversions":
                net = self._sum([weighing.visible for weighing in at_step])
                remaining = _not_clearly_unwanted(totals, net, places, remaining, needed)
            elif output == "set":
                remaining = _shortlisted(totals, places, remaining, needed)
            places = np.where(remaining, _ranks(places, ~remaining), np.nan)
            if output == "number":
                steps.append(np.where(remaining, _rounded(totals, 2), np.nan))
            else:
                steps.append(places)
        return Outcomes(tuple(steps), places)

    def _rated(self) -> Outcomes:
        first = self._first
        plans = [plan_rating(self._reader, p, self._contributions, first) for p in self._personas]
        values = np.full(self._shape, first.mean, float)
        steps = []
        for at_step in zip(*plans, strict=True):
            values = self._adjusted(values, at_step)
            limits = np.array([planned.limits for planned in at_step])
            low, high = limits.T[:, :, None, None]
            ratings = np.where(values < low, low, np.where(values > high, high, values.round(6)))
            if at_step[0].step.output == "number":
                steps.append(ratings)
            else:
                steps.append(_ranks(self._tie_breakers(), -ratings).astype(float))
        return Outcomes(tuple(steps) if self._personas[0].path else (), ratings)

    def _adjusted(self, values: np.ndarray, at_step: Sequence[RatingStep]) -> np.ndarray:
        """The ratings after one step, which `at_step` has as each persona plans it."""
        scale = self._first.scale
        values = self._plus_likings(values, [planned.tastes for planned in at_step], 1.0)
        background = [planned.background for planned in at_step]
        values = self._plus_likings(values, background, tuning.BACKGROUND_WEIGHT)
        if at_step[0].adds_item_means:
            values += [scorer.mean_shifts for scorer in self._scorers]
        for n, planned in enumerate(at_step):
            for restyling in filter(None, (planned.style, planned.hidden_style)):
                values[n] = restyling.applied(values[n], self._first.mean)
            if planned.rounds_to_whole:
                values[n] = values[n].round().clip(math.ceil(scale.low), math.floor(scale.high))
        return _snapped(values, scale) if at_step[0].concludes else values

    def _plus_likings(self, values: np.ndarray, selection: _Selection, weight: float) -> np.ndarray:
        span = self._first.scale.high - self._first.scale.low
        tastes = _distinct(selection)
        sizes = np.array([liking_shift(contribution, weight, span) for contribution in tastes])
        return self._accumulated(values, selection, tastes, self._rows(tastes) * sizes[:, None])

    def _sum(self, selection: _Selection) -> np.ndarray:
        """For each persona, the sum of its tastes' rows."""
        tastes = _distinct(selection)
        return self._accumulated(np.zeros(self._shape), selection, tastes, self._rows(tastes))

    def _rows(self, tastes: Sequence[Contribution]) -> np.ndarray:
        width = self._shape[1] * self._shape[2]
        return np.array([contribution.row for contribution in tastes]).reshape(len(tastes), width)

    def _accumulated(
        self,
        start: np.ndarray,
        selection: _Selection,
        tastes: Sequence[Contribution],
        rows: np.ndarray,
    ) -> np.ndarray:
        """Add every persona's first row, then its second, and so on. `rows` are the `tastes`'."""
        if not tastes:
            return start
        padded = np.concatenate([rows, np.zeros_like(rows[:1])])
        padded = padded.reshape(len(padded), *self._shape[1:])
        number_of = {contribution: n for n, contribution in enumerate(tastes)}
        numbers = [map(number_of.__getitem__, own) for own in selection]
        turns = np.array(list(zip_longest(*numbers, fillvalue=len(tastes))))
        total = start.copy()
        for addends in padded[turns]:
            total += addends
        return total

    def _places(self, totals: np.ndarray, remaining: np.ndarray | None = None) -> np.ndarray:
        """Each candidate's place by falling total, with any that are not `remaining` last."""
        keys = np.rint(totals * -1e9)
        if remaining is not None:
            keys[~remaining] = np.inf
        return _ranks(self._tie_breakers(), keys)

    def _tie_breakers(self) -> np.ndarray:
        return np.broadcast_to([scorer.tie_breakers for scorer in self._scorers], self._shape)

    def _priors(self) -> np.ndarray:
        return np.array([scorer.priors for scorer in self._scorers])


def _distinct(selection: _Selection) -> list[Contribution]:
    return list({contribution: None for own in selection for contribution in own})


def _ranks(*keys: np.ndarray) -> np.ndarray:
    """Each candidate's place, from 0, when sorted by the last key, then by the one before it."""
    return np.lexsort(keys).argsort()


def _not_clearly_unwanted(
    totals: np.ndarray,
    net: np.ndarray,
    places: np.ndarray,
    remaining: np.ndarray,
    needed: np.ndarray,
) -> np.ndarray:
    """Drop what is clearly disliked, but spare enough of the least disliked to leave a choice."""
    kept = remaining & ((totals > CLEAR_AVERSION) | (net > 0))
    spare = remaining & ~kept
    lacking = needed + 1 - kept.sum(axis=-1, keepdims=True)
    return np.asarray(kept | (spare & (_ranks(places, -net, ~spare) < lacking)))


def _shortlisted(
    totals: np.ndarray, places: np.ndarray, remaining: np.ndarray, needed: np.ndarray
) -> np.ndarray:
    """Keep two candidates more than are needed, and any that tie with the last of them."""
    is_last = remaining & (places == needed + 1)
    threshold = np.where(is_last, totals, -np.inf).max(axis=-1, keepdims=True, initial=-np.inf)
    short_already = remaining.sum(axis=-1, keepdims=True) <= needed + 2
    return np.asarray(remaining & (short_already | (totals >= threshold - 1e-9)))


def _snapped(values: np.ndarray, scale: Scale) -> np.ndarray:
    """`Scale.snap`, for an array."""
    if scale.step:
        values = scale.low + np.rint((values - scale.low) / scale.step) * scale.step
    return _rounded(values.clip(scale.low, scale.high), 6)


def _rounded(values: np.ndarray, decimals: int) -> np.ndarray:
    """Round as Python does. NumPy's own rounding differs at halves, such as 2.675."""
    distinct, positions = np.unique(values, return_inverse=True)
    return np.array([round(value, decimals) for value in distinct.tolist()])[positions]
