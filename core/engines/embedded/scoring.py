"""Reads a persona's traits, and works out what each taste adds to each candidate's score."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...domain import Decision, Item, Persona, Question, Step, derive_seed
from ...reading import Style, Subject, Taste, TraitReader, read_event
from . import tuning
from .own_history import statistics_of
from .phrasing import describe_style, sentence


@dataclass(frozen=True, slots=True, eq=False)
class Contribution:
    """One taste's effect on a question: each candidate's match, and the log-odds that it adds.

    `pleasing` is how far each candidate's rating follows the taste's liking. It can be negative.
    """

    taste: Taste
    matches: list[float]
    log_odds: list[float]
    pleasing: list[float]


class CandidateScorer:
    """Scores the candidates of one question against traits.

    Everything is cached, because counterfactuals ask the same question many times with one trait
    changed. `decided` holds the decisions that `choosing` has made.
    """

    def __init__(self, question: Question, reader: TraitReader) -> None:
        self.question = question
        self.catalogue = reader.catalogue
        self.items: Sequence[Item] = question.candidates
        self.ids = [item.id for item in self.items]
        self.decided: dict[tuple[object, ...], Decision] = {}
        self.tie_breakers = [derive_seed(item.id, question.key) for item in self.items]
        self._reader = reader
        self._matcher = reader.matcher
        self._matches: dict[Subject, list[float]] = {}
        self._by_text: dict[str, list[Contribution]] = {}

    def contributions(self, texts: Iterable[str]) -> list[Contribution]:
        """Return one for each taste that matches any candidate. A repeated text counts once."""
        known = self._by_text
        found: list[Contribution] = []
        for text in dict.fromkeys(texts):
            found += known[text] if text in known else self._score(text)
        return found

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

    def popularity(self, item: Item) -> int | None:
        """Return how often an item was chosen, if that is shown or it is known by its title."""
        return item.popularity or (self._matcher.knowledge.known(item) or item).popularity

    def _score(self, text: str) -> list[Contribution]:
        found = []
        for taste in self._reader.read(text).tastes:
            if (matches := self._matches.get(taste.subject)) is None:
                matches = self._matcher.match(taste.subject, self.items)
                self._matches[taste.subject] = matches
            pleasing = self._pleasing(taste.subject, matches)
            if any(matches) or any(pleasing):
                found.append(Contribution(taste, matches, self._log_odds(taste, matches), pleasing))
        return self._by_text.setdefault(text, found)

    def _pleasing(self, subject: Subject, matches: list[float]) -> list[float]:
        """A liking for a title carries over to the items that please the same people."""
        if not subject.example or self.question.output != "number" or self.catalogue.one_person:
            return matches
        shared = self._matcher.knowledge.shared_liking(subject.example, self.items)
        return [
            tuning.SHARED_LIKING_WEIGHT * liking + tuning.SHARED_CHOICE_WEIGHT * match
            for liking, match in zip(shared, matches, strict=True)
        ]

    def _log_odds(self, taste: Taste, matches: list[float]) -> list[float]:
        """The log-odds of choosing each candidate, against an item that does not match.

        An affinity of 0.3 means that three choices in ten are made among the subject's items and
        the rest at random. So the rarer the subject, the more a match raises the odds.
        """
        subject = taste.subject
        affinity = taste.affinity
        weight = tuning.KIND_WEIGHT[subject.kind]
        if affinity < 0:
            weight = max(weight, 0.7) * tuning.AVERSION_WEIGHT * math.log(1 + max(affinity, -0.97))
            return [weight * match for match in matches]
        share = self._matcher.share(subject)[0]
        odds = affinity / (1 - affinity) / (share + tuning.SHARE_SMOOTHING)
        if subject.loose or subject.example:
            weight *= math.log1p(odds)
            return [weight * match for match in matches]
        return [weight * math.log1p(odds * match) if match else 0.0 for match in matches]


class PersonaReader:
    """Gives the texts that a persona decides from.

    Where the persona is a raw history, its events are also summarised into traits, as a language
    model would do for itself.
    """

    def __init__(self, reader: TraitReader) -> None:
        self._reader = reader
        self._summary = lru_cache(maxsize=512)(self._summarise)

    def texts(self, persona: Persona, step: Step | None = None) -> list[str]:
        """Return the texts that are visible at one step, or all of them if no step is given."""
        traits = persona.traits_at(step) if step else persona.traits
        texts = [trait.text for trait in traits]
        event_lines = tuple(filter(read_event, texts))
        return [*texts, *self._summary(event_lines)] if event_lines else texts

    def styles(self, texts: Sequence[str]) -> list[Style]:
        """Return the rating styles that the texts state."""
        return [style for text in texts if (style := self._reader.read(text).style)]

    def _summarise(self, lines: tuple[str, ...]) -> list[str]:
        events = [event for line in lines if (event := read_event(line))]
        window = statistics_of(events, self._reader)
        texts = [sentence([finding]) for finding in window.findings()]
        texts += [held.opinion.text for held in window.opinions]
        return [*texts, *describe_style(window.events, self._reader.catalogue).values()]
