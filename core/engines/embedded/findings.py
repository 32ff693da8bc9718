"""What stands out in a window of events, measured against the catalogue."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from ...domain import Catalogue, Event
from . import tuning
from .matching import Matcher
from .style import crowd_rating
from .subjects import OPEN, Subject
from .vocabulary import text_of, wording_of


@dataclass(frozen=True, slots=True)
class Finding:
    """`pull` and `liking` are as in a stance. `weight` is how much the finding explains."""

    subject: Subject
    pull: float
    liking: float
    evidence: tuple[str, ...]
    weight: float

    @property
    def against(self) -> bool:
        return self.pull < 0 or (self.liking < 0 and not self.pull)


class Window:
    """Events with a weight each, and the measurements that can be made on them."""

    def __init__(
        self,
        events: Sequence[Event],
        catalogue: Catalogue,
        matcher: Matcher,
        emphasis: Sequence[float] | None = None,
    ) -> None:
        self.events, self.catalogue, self.matcher = events, catalogue, matcher
        self.items = [event.item for event in events]
        count = len(events)
        weights = [tuning.OLDEST ** (1 - (n + 1) / count) for n in range(count)]
        weights = [w * e for w, e in zip(weights, emphasis or [1.0] * count, strict=True)]
        self.weights = [w * count / sum(weights) for w in weights]
        self.surprises = self._surprises()

    def findings(self) -> list[Finding]:
        """Everything that stands out, the weightiest first."""
        found = (self.measure(subject) for subject in dict.fromkeys(self._subjects()))
        return sorted((f for f in found if f), key=lambda f: -f.weight)

    def measure(self, subject: Subject) -> Finding | None:
        """How the window treats the subject, or None if that is nothing out of the ordinary."""
        if subject.example:
            return self._example(subject)
        hits = self.hits(subject)
        share, use = self.matcher.share(subject)
        if share > 0.9:
            return None
        count, total = sum(self.weights[n] for n in hits), len(self.events)
        prior = tuning.PRIOR_EVENTS
        rate = (count + prior * use) / (total + prior)
        share = max(share, 0.5 / self.matcher.vocabulary.size)
        rate = min(max(rate, 1e-6), 0.99)
        gain = rate * math.log(rate / share) + (1 - rate) * math.log((1 - rate) / (1 - share))
        pull = (rate - share) / (1 - share) if rate > share else rate / share - 1
        enough = len(hits) >= (1 if subject.kind in ("brand", "category") and share < 0.04 else 2)
        if (pull > 0 and (pull < 0.035 or not enough)) or (
            pull < 0 and (pull > -0.45 or gain < 0.02)
        ):
            pull = gain = 0.0
        liking, certainty = self._liking(hits)
        if not pull and not liking:
            return None
        if liking < 0 and pull < 0.15 and certainty > 2.5:
            pull = 0.0
        weight = gain * tuning.KIND_WEIGHT[subject.kind] + 0.012 * certainty**2 * bool(liking)
        cited = hits if pull >= 0 or liking < 0 else []
        evidence = [self.items[n].id for n in cited] or [
            item.id for n, item in enumerate(self.items) if n not in hits
        ]
        return Finding(subject, pull, liking, tuple(dict.fromkeys(evidence)), weight)

    def hits(self, subject: Subject) -> list[int]:
        """The positions of the events whose item is exactly what the subject names."""
        if subject.phrase:
            terms = wording_of(subject.phrase).terms.keys()
            texts = (wording_of(text_of(item)).terms.keys() for item in self.items)
            return [n for n, found in enumerate(texts) if terms <= found]
        least = 0.5 if subject.loose else 1.0
        return [n for n, m in enumerate(self.matcher.match(subject, self.items)) if m >= least]

    def _example(self, subject: Subject) -> Finding | None:
        own = [n for n, item in enumerate(self.items) if short_title(item.title) == subject.example]
        if not own:
            return None
        weight = sum(self.weights[n] for n in own)
        evidence = tuple(dict.fromkeys(self.items[n].id for n in own))
        return Finding(subject, 0.06, 0.0, evidence, 0.02 * weight)

    def _surprises(self) -> list[float | None]:
        """How far each rating is from what the crowd and this user's level would give."""
        scale, mean = self.catalogue.scale, self.catalogue.mean_rating
        if scale is None or mean is None or scale.high == scale.low:
            return [None] * len(self.events)
        gaps = [
            None
            if e.rating is None
            else (e.rating - crowd_rating(e, mean)) / (scale.high - scale.low)
            for e in self.events
        ]
        level = fmean([gap for gap in gaps if gap is not None] or [0.0])
        return [None if gap is None else gap - level for gap in gaps]

    def _liking(self, hits: list[int]) -> tuple[float, float]:
        """The sign of a clear difference in ratings, and its size in standard errors."""
        inside = [s for n in hits if (s := self.surprises[n]) is not None]
        outside = [s for n, s in enumerate(self.surprises) if s is not None and n not in hits]
        if not inside or len(outside) < 2:
            return 0.0, 0.0
        gap = fmean(inside) - fmean(outside)
        certainty = abs(gap) / (0.19 * math.sqrt(1 / len(inside) + 1 / len(outside)))
        return (math.copysign(0.7, gap), certainty) if certainty > 1.9 else (0.0, 0.0)

    def _subjects(self) -> Iterator[Subject]:
        vocabulary, items = self.matcher.vocabulary, self.items
        if any(item.categories for item in items):
            own = [name for item in items for name in item.categories]
            for name in [*own, *self.catalogue.top_categories[:20]]:
                if name in vocabulary.categories:
                    yield Subject(categories=(name,))
            yield from self._pairs()
        yield from (Subject(brand=i.brand) for i in items if i.brand in vocabulary.brands)
        yield from self._eras()
        yield from self._prices()
        yield from self._phrases()
        yield from (Subject(example=short_title(item.title)) for item in items if item.title)

    def _pairs(self) -> Iterator[Subject]:
        known = self.matcher.vocabulary.categories
        names = (
            sorted(name for name in item.categories[:8] if name in known) for item in self.items
        )
        for pair, count in Counter(p for own in names for p in combinations(own, 2)).items():
            share = self.matcher.share(Subject(categories=pair))[0] if count > 2 else 1.0
            # A pair that is nearly all of one member, as in a hierarchy, says nothing new.
            if share * self.matcher.vocabulary.size < 0.7 * min(len(known[name]) for name in pair):
                yield Subject(categories=pair)

    def _eras(self) -> Iterator[Subject]:
        years = sorted(item.year for item in self.items if item.year is not None)
        if len(years) < 3:
            return
        spans = [(a, b) for a, b in combinations(sorted(set(years)), 2) if b - a >= 2]
        needed = 0.6 * len(years)
        spans = [(a, b) for a, b in spans if sum(a <= year <= b for year in years) >= needed]
        if spans:
            yield Subject(years=min(spans, key=lambda span: (span[1] - span[0], -span[1])))
        yield Subject(years=(years[-1] + 3, OPEN))
        yield Subject(years=(-OPEN, (years[len(years) // 10] - 3) // 5 * 5 - 1))

    def _prices(self) -> Iterator[Subject]:
        vocabulary = self.matcher.vocabulary
        if sum(item.price is not None for item in self.items) >= 3:
            low, high = (vocabulary.quantile(vocabulary.prices, share) for share in (0.33, 0.67))
            if low and high:
                yield Subject(prices=(-OPEN, float(f"{low:.2g}")))
                yield Subject(prices=(float(f"{high:.2g}"), OPEN))

    def _phrases(self) -> Iterator[Subject]:
        vocabulary = self.matcher.vocabulary
        holders: dict[str, list[int]] = {}
        spelling: dict[str, str] = {}
        for n, item in enumerate(self.items):
            named = {t for name in (item.brand, *item.categories) for t in wording_of(name).terms}
            for term, spelt in wording_of(text_of(item)).terms.items():
                if term not in named and vocabulary.measures.isdisjoint(term.split()):
                    holders.setdefault(term, []).append(n)
                    spelling.setdefault(term, spelt)
        recurring = {t: own for t, own in holders.items() if len(own) > 1 and len(t) > 2}
        covered = {
            word for term, own in recurring.items() if " " in term
            for word in term.split() if holders.get(word) == own
        }  # fmt: skip
        for term, own in recurring.items():
            elsewhere = len(vocabulary.terms.get(term, ())) > len(own)
            if term not in covered and (elsewhere or vocabulary.size >= 10_000):
                yield Subject(phrase=spelling[term])


def short_title(title: str) -> str:
    """As much of a title as a trait can quote."""
    title = " ".join(title.replace('"', "'").replace("“", "'").replace("”", "'").split())
    return title if len(title) <= 70 else title[:70].rpartition(" ")[0].rstrip(" ,-:(&") + "…"
