"""Measures what stands out in a dataset of one person, who has nobody to be compared with.

The catalogue is then just what they chose, so nothing can be rare or common in it. A taste is
what they chose often, or rated above or below the rest. What they never chose is unknown.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean

from ...domain import Event
from ...reading import Subject, TraitReader
from ...reading.style import generosity_on
from ...reading.vocabulary import is_format, tokenise
from ...reading.words import empty_stems, stems
from . import tuning
from .findings import Finding, WindowStatistics

_AFFINITY = 0.7  # multiplies a share of choices, so that "almost always" takes six in seven
_OFTEN = {"category": 0.2, "year": 0.3}  # the share of choices that makes a habit
_OFTEN_BRAND = 0.15  # the same for a brand, where less will do if most brands have far fewer
_MIN_ITEMS = 3  # the fewest items that show a taste
_MIN_HABIT = 0.09  # the least affinity for a brand or a series that is a habit
# Gaps between a subject's ratings and the rest, as shares of the scale.
_CLEAR_GAP = 0.06
_WIDE_GAP = 0.2
_STANDS_OUT = 0.12  # a favourite's distance from the person's mean, as a share of the scale


def statistics_of(
    events: Sequence[Event], reader: TraitReader, bootstrap: Sequence[float] = ()
) -> WindowStatistics:
    """Return the statistics of a window, of the kind that suits the dataset."""
    kind = OwnHistory if reader.catalogue.one_person else WindowStatistics
    return kind(events, reader, bootstrap)


class OwnHistory(WindowStatistics):
    """The statistics of a window, measured against the same person's other events."""

    min_noise = 0.1

    def subjects(self) -> list[Subject]:
        """Return the categories, brands and series that recur, and every decade."""
        categories = Counter(name for item in self.items for name in item.categories)
        brands = Counter(item.brand for item in self.items if item.brand)
        decades = Counter(item.year // 10 * 10 for item in self.items if item.year)
        return [
            *(Subject((name,)) for name in _recurring(categories) if not is_format(name)),
            *(Subject(brand=name) for name in _recurring(brands)),
            *(Subject(years=(start, start + 9)) for start in sorted(decades)),
            *(Subject(phrase=name) for name in self._series() if name not in brands),
        ]

    def measure(self, subject: Subject) -> Finding | None:
        """Return the finding about a subject, if it is a habit or is rated unlike the rest."""
        if subject.example or subject.loose:
            return super().measure(subject)
        hits = self.hits(subject)
        if len(hits) < _MIN_ITEMS:
            return None
        share = sum(self.weights[n] for n in hits) / len(self.events)
        affinity = self._habit(subject, share, len(hits))
        liking, z = self._liking(hits)
        if not (affinity or liking):
            return None
        weight = 2 * tuning.RATING_WEIGHT * z**2
        if affinity:
            weight += share
        evidence = tuple(self.items[n].id for n in hits)
        return Finding(subject, affinity, liking, evidence, weight, len(hits))

    def notable_titles(self) -> list[tuple[str, ...]]:
        """Return groups of titles for traits to quote: the best rated, and the worst.

        With no ratings there is one group, of the latest titles that belong to no series.
        """
        names = [self.matcher.knowledge.name(item) for item in self.items]
        latest = [n for n in reversed(range(len(names))) if names[n] and self.items[n].title]
        gaps = {n: gap for n in latest if (gap := self.residuals[n]) is not None}
        if gaps:
            ranked = sorted(gaps, key=lambda n: -abs(gaps[n]))
            best = [n for n in ranked if gaps[n] >= _STANDS_OUT]
            worst = [n for n in ranked if gaps[n] <= -_STANDS_OUT and self._is_low(n)]
            groups = [best, worst]
        else:
            in_series = {n for name in self._series() for n in self.hits(Subject(phrase=name))}
            groups = [[n for n in latest if n not in in_series]]
        most = tuning.EXAMPLES_PER_TRAIT
        return [tuple(dict.fromkeys(names[n] for n in group[:most])) for group in groups if group]

    def resembling(self, examples: Sequence[Subject], rivals: Sequence[str] = ()) -> list[Finding]:
        """Return a finding for each of some titles, from how those titles were rated."""
        found = [self.matcher.knowledge.find(subject.example) for subject in examples]
        ids = {item.id for item in found if item}
        hits = [n for n, item in enumerate(self.items) if item.id in ids]
        gaps = [gap for n in hits if (gap := self.residuals[n]) is not None]
        affinity = 0.0 if gaps else 0.05
        liking = math.copysign(0.7, fmean(gaps)) if gaps else 0.0
        evidence = tuple(self.items[n].id for n in hits)
        return [Finding(title, affinity, liking, evidence, 1.0, len(hits)) for title in examples]

    def _habit(self, subject: Subject, share: float, count: int) -> float:
        """The affinity for a subject with this share and count of the events, or 0 if no habit."""
        if subject.kind in _OFTEN:
            if share < _OFTEN[subject.kind] or self._is_about_new_releases(subject):
                return 0.0
            return _AFFINITY * share
        if subject.kind == "brand" and share < _OFTEN_BRAND and count < self._many_of_one_brand:
            return 0.0
        return max(_AFFINITY * share, _MIN_HABIT)

    @cached_property
    def _many_of_one_brand(self) -> float:
        """One and a half times the mean number of items that a brand has in the window."""
        brands = Counter(item.brand for item in self.items if item.brand)
        return 1.5 * brands.total() / max(len(brands), 1)

    def _is_low(self, position: int) -> bool:
        """Whether an event's rating is in the scale's lower half. Three of five is no dislike."""
        scale = self.catalogue.scale
        rating = self.events[position].rating
        return bool(scale and rating is not None and generosity_on(scale, rating) < 0)

    def _strength(self, gap: float, z: float) -> float:
        """In a long history even a slight gap is significant, so its size decides."""
        if abs(gap) >= _WIDE_GAP:
            return 1.0
        return 0.7 if abs(gap) >= _CLEAR_GAP else 0.0

    def _series(self) -> list[str]:
        """The names of series: the words that open several of the window's titles."""
        openings = Counter(name for item in self.items for name in _openings(item.title))
        names = list(_recurring(openings))
        series = []
        for n, name in enumerate(names):
            # Of "Harry Potter" and "Harry Potter and the Deathly Hallows", the commoner is kept.
            overlaps = any(name.startswith(other) or other.startswith(name) for other in names[:n])
            if tokenise(name).terms and not overlaps:
                series.append(name)
        return series


def _openings(title: str) -> Iterator[str]:
    """What could name a title's series: the part before a colon, and the first two words."""
    series, colon, _ = title.partition(": ")
    if colon:
        yield series
    first = " ".join(series.split()[:2])
    if " " in first and (first != series or not colon) and empty_stems().isdisjoint(stems(first)):
        yield first


def _recurring(counts: Counter[str]) -> Iterator[str]:
    return (name for name, count in counts.most_common() if count >= _MIN_ITEMS)
