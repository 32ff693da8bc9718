"""What the engine works out once for a question, whichever personas then answer it."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

from ...domain import Item, Question, Scale, derive_seed
from ...reading import TraitReader
from . import tuning
from .contributions import Contributions

_QUESTIONS_KEPT = 128
_BATCHES_KEPT = 16


class CandidateScorer:
    """The candidates of one question: what each trait adds to them, and what counts without any."""

    def __init__(self, question: Question, reader: TraitReader) -> None:
        self.question = question
        self.catalogue = reader.catalogue
        self.items: Sequence[Item] = question.candidates
        self.ids = [item.id for item in self.items]
        self._reader = reader

    @cached_property
    def contributions(self) -> Contributions:
        """What each trait adds to the candidates."""
        return Contributions(self.items, self._reader, rating=self.question.output == "number")

    @property
    def needed(self) -> int:
        """How many candidates the answer to a choice has."""
        if self.question.output == "set":
            return min(self.question.picks, len(self.ids))
        return len(self.ids)

    @cached_property
    def tie_breakers(self) -> list[int]:
        """A fixed random number for each candidate. Among equals, the lowest comes first."""
        return [derive_seed(item, self.question.key) for item in self.ids]

    @cached_property
    def priors(self) -> list[float]:
        """Each candidate's score before any trait: from its popularity and rating, if visible."""
        scale = self.catalogue.scale
        mean = self.catalogue.mean_rating
        totals = [math.log1p(max(item.popularity or 0, 0)) for item in self.items]
        if scale and mean is not None:
            span = scale.high - scale.low or 1.0
            for n, item in enumerate(self.items):
                if item.rating is not None:
                    totals[n] += 2 * (item.rating - mean) / span
        return totals

    @cached_property
    def scale(self) -> Scale:
        """The scale to rate on."""
        return self.question.scale or self.catalogue.scale or Scale(1, 5)

    @cached_property
    def mean(self) -> float:
        """The rating that every candidate starts from."""
        if self.catalogue.mean_rating is None:
            return (self.scale.low + self.scale.high) / 2
        return self.catalogue.mean_rating

    @cached_property
    def shows_item_means(self) -> bool:
        """Whether the mean rating of any candidate is visible."""
        return any(item.rating is not None for item in self.items)

    @cached_property
    def mean_shifts(self) -> list[float]:
        """How far each item's mean moves its rating: the further, the more ratings it rests on."""
        limit = tuning.MAX_ITEM_SHIFT * (self.scale.high - self.scale.low) or 1.0
        shifts = [0.0] * len(self.items)
        for n, item in enumerate(self.items):
            if item.rating is not None:
                count = self._popularity(item) or tuning.ASSUMED_RATINGS
                gap = (item.rating - self.mean) * count / (count + tuning.PRIOR_RATINGS)
                shifts[n] = limit * math.tanh(tuning.ITEM_MEAN_WEIGHT * gap / limit)
        return shifts

    def _popularity(self, item: Item) -> int | None:
        """How often an item was chosen, if that is shown or it is known by its title."""
        return item.popularity or (self._reader.matcher.knowledge.known(item) or item).popularity


class Scorers:
    """The scorers of the latest questions, since many personas are asked the same ones.

    `of` gives the scorer of one question, and `together` is the cached form of `_together`.
    """

    def __init__(self, reader: TraitReader) -> None:
        self._reader = reader
        self.of = lru_cache(maxsize=_QUESTIONS_KEPT)(partial(CandidateScorer, reader=reader))
        self.together = lru_cache(maxsize=_BATCHES_KEPT)(self._together)

    def _together(
        self, questions: tuple[Question, ...]
    ) -> tuple[list[CandidateScorer], Contributions]:
        """The scorers of questions of one task, and the contributions to all their candidates."""
        if len(questions) == 1:
            scorer = self.of(questions[0])
            return [scorer], scorer.contributions
        scorers = [CandidateScorer(question, self._reader) for question in questions]
        items = [item for question in questions for item in question.candidates]
        return scorers, Contributions(items, self._reader, rating=questions[0].output == "number")
