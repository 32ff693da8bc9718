"""What stands out in one person's own history, where there is nobody to compare them with.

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

_AFFINITY = 0.7  # of a share of choices, so that "almost always" takes six in seven
_OFTEN = {"category": 0.2, "year": 0.3}  # the share of choices that makes a habit
_OFTEN_BY = 0.15  # the same for a maker, where less will do if most makers have far fewer
_RETURNS = 3  # the fewest items that show a taste
_SOMETIMES = 0.09  # the least affinity of a habit
_CLEAR_GAP, _WIDE_GAP = 0.06, 0.2  # between these ratings and the rest, as shares of the scale
_STANDS_OUT = 0.12  # a favourite's distance from the person's mean, as a share of the scale


def statistics_of(
    events: Sequence[Event], reader: TraitReader, bootstrap: Sequence[float] = ()
) -> WindowStatistics:
    kind = OwnHistory if reader.catalogue.one_person else WindowStatistics
    return kind(events, reader, bootstrap)


class OwnHistory(WindowStatistics):
    least_noise = 0.1

    def subjects(self) -> list[Subject]:
        categories = Counter(name for item in self.items for name in item.categories)
        makers = Counter(item.brand for item in self.items if item.brand)
        decades = Counter(item.year // 10 * 10 for item in self.items if item.year)
        return [
            *(Subject((name,)) for name in _recurring(categories) if not is_format(name)),
            *(Subject(brand=name) for name in _recurring(makers)),
            *(Subject(years=(start, start + 9)) for start in sorted(decades)),
            *(Subject(phrase=name) for name in self._series() if name not in makers),
        ]

    def measure(self, subject: Subject) -> Finding | None:
        if subject.example or subject.loose:
            return super().measure(subject)
        hits = self.hits(subject)
        if len(hits) < _RETURNS:
            return None
        share = sum(self.weights[n] for n in hits) / len(self.events)
        if subject.kind in _OFTEN:
            habit = share >= _OFTEN[subject.kind] and not self._is_only_the_date(subject)
            affinity = _AFFINITY * share * habit
        else:
            habit = subject.kind != "brand" or share >= _OFTEN_BY or len(hits) >= self._many_by_one
            affinity = max(_AFFINITY * share, _SOMETIMES) * habit
        liking, z = self._liking(hits)
        if not (affinity or liking):
            return None
        weight = share * bool(affinity) + 2 * tuning.RATING_WEIGHT * z**2
        evidence = tuple(self.items[n].id for n in hits)
        return Finding(subject, affinity, liking, evidence, weight, len(hits))

    def quotable(self) -> list[tuple[str, ...]]:
        """The best rated titles and the worst, or with no ratings the latest of no series."""
        names = {n: self.matcher.knowledge.name(item) for n, item in enumerate(self.items)}
        latest = [n for n in reversed(names) if names[n] and self.items[n].title]
        gaps = {n: gap for n in latest if (gap := self.residuals[n]) is not None}
        if gaps:
            ranked = sorted(gaps, key=lambda n: -abs(gaps[n]))
            best = [n for n in ranked if gaps[n] >= _STANDS_OUT]
            groups = [best, [n for n in ranked if gaps[n] <= -_STANDS_OUT and self._is_low(n)]]
        else:
            serial = {n for name in self._series() for n in self.hits(Subject(phrase=name))}
            groups = [[n for n in latest if n not in serial]]
        most = tuning.EXAMPLES_PER_TRAIT
        return [tuple(dict.fromkeys(names[n] for n in group[:most])) for group in groups if group]

    def resembling(self, examples: Sequence[Subject], rivals: Sequence[str] = ()) -> list[Finding]:
        """Titles stand for how they were rated, and are their own evidence."""
        named = {item.id for s in examples if (item := self.matcher.knowledge.find(s.example))}
        own = [n for n, item in enumerate(self.items) if item.id in named]
        gaps = [gap for n in own if (gap := self.residuals[n]) is not None]
        affinity, liking = (0.0, math.copysign(0.7, fmean(gaps))) if gaps else (0.05, 0.0)
        evidence = tuple(self.items[n].id for n in own)
        return [Finding(s, affinity, liking, evidence, 1.0, len(own)) for s in examples]

    @cached_property
    def _many_by_one(self) -> float:
        """Half as many items again as the usual maker has here."""
        makers = Counter(item.brand for item in self.items if item.brand)
        return 1.5 * makers.total() / max(len(makers), 1)

    def _is_low(self, position: int) -> bool:
        """Three stars of five are no dislike, even from someone who seldom gives so few."""
        scale = self.catalogue.scale
        rating = self.events[position].rating
        return bool(scale and rating is not None and generosity_on(scale, rating) < 0)

    def _strength(self, gap: float, z: float) -> float:
        """In a long history even a slight gap is significant, so its size decides."""
        return 1.0 if abs(gap) >= _WIDE_GAP else 0.7 if abs(gap) >= _CLEAR_GAP else 0.0

    def _series(self) -> list[str]:
        """Names that open several titles: what comes before a colon, or else two words."""
        openings = Counter(name for item in self.items for name in _openings(item.title))
        names = list(_recurring(openings))
        terms = {name: tokenise(name).terms.keys() for name in names}
        # Of "Harry Potter" and "Harry Potter and the Deathly Hallows", the commoner is the series.
        return [
            name
            for n, name in enumerate(names)
            if terms[name]
            and not any(name.startswith(other) or other.startswith(name) for other in names[:n])
        ]


def _openings(title: str) -> Iterator[str]:
    series, colon, _ = title.partition(": ")
    if colon:
        yield series
    first = " ".join(series.split()[:2])
    if " " in first and (first != series or not colon) and empty_stems().isdisjoint(stems(first)):
        yield first


def _recurring(counts: Counter[str]) -> Iterator[str]:
    return (name for name, count in counts.most_common() if count >= _RETURNS)
