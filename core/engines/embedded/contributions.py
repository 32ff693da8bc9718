"""Works out what each taste adds to each of some items, as a row of numbers.

An item's number never depends on the other items. So the candidates of several questions can be
worked out together.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...domain import Item
from ...reading import Subject, Taste, TraitReader
from . import tuning


@dataclass(slots=True, eq=False)
class Contribution:
    """One taste's effect on some items, with a number for each in `row`.

    For choosing, that is the log-odds which the taste adds. For rating, it is how far the item's
    rating follows the taste's liking. Either can be negative.
    """

    taste: Taste
    row: list[float]


class Contributions:
    """The contributions of any traits to a fixed list of items. Each text is worked out once."""

    def __init__(self, items: Sequence[Item], reader: TraitReader, *, rating: bool) -> None:
        self._reader = reader
        self._matcher = reader.matcher
        self._items = tuple(items)
        self._rating = rating
        self._by_text: dict[str, list[Contribution]] = {}
        self._matches: dict[Subject, list[float]] = {}

    def of(self, texts: Iterable[str]) -> list[Contribution]:
        """Return one for each taste that affects any item. A repeated text counts once."""
        found: list[Contribution] = []
        for text in dict.fromkeys(texts):
            found += self.of_text(text)
        return found

    def of_text(self, text: str) -> list[Contribution]:
        """Return the contributions of one trait. They are the same objects on every call."""
        known = self._by_text.get(text)
        if known is None:
            known = self._by_text.setdefault(text, self._work_out(text))
        return known

    def _work_out(self, text: str) -> list[Contribution]:
        found = []
        for taste in self._reader.read(text).tastes:
            matches = self._matches.get(taste.subject)
            if matches is None:
                matches = self._matches[taste.subject] = self._match(taste.subject)
            if any(matches):
                row = matches if self._rating else self._log_odds(taste, matches)
                found.append(Contribution(taste, row))
        return found

    def _match(self, subject: Subject) -> list[float]:
        """In rating, a liking for a title carries over to the items that please the same people."""
        matches = self._matcher.match(subject, self._items)
        if not (self._rating and subject.example) or self._reader.catalogue.one_person:
            return matches
        shared = self._matcher.knowledge.shared_liking(subject.example, self._items)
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
