"""What stands out in a window of events, measured against the catalogue."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from statistics import fmean

from ...domain import Event
from ...reading import Subject, TraitReader, stems
from ...reading.subjects import OPEN
from ...reading.vocabulary import short_title, text_of, tokenise
from . import tuning
from .proposals import propose_subjects

_NESTED = 0.9  # the share of a category that lies inside a broader one
_YEAR_SECONDS = 31_556_952
_SIGNIFICANT_Z, _STRONG_Z = 2.3, 3.6  # high, because a window is tested for many subjects


@dataclass(frozen=True, slots=True)
class Finding:
    """A taste that the events show. `affinity` and `liking` are as in `Taste`.

    `evidence` holds item ids, `weight` ranks findings, and `hits` counts the events that match.
    """

    subject: Subject
    affinity: float
    liking: float
    evidence: tuple[str, ...]
    weight: float
    hits: int = 0

    @property
    def against(self) -> bool:
        return self.affinity < 0 or (self.liking < 0 and not self.affinity)


class WindowStatistics:
    """Compares a user's events with the catalogue. Recency and `bootstrap` weight the events."""

    least_noise = 0.19  # assumed in one rating, as a share of the scale

    def __init__(
        self, events: Sequence[Event], reader: TraitReader, bootstrap: Sequence[float] = ()
    ) -> None:
        self.events = events
        self.catalogue = reader.catalogue
        self.matcher = reader.matcher
        self.reader = reader
        self.items = [event.item for event in events]
        count = len(events)
        weights = [tuning.OLDEST_WEIGHT ** (1 - (n + 1) / count) for n in range(count)]
        weights = [w * e for w, e in zip(weights, bootstrap or [1.0] * count, strict=True)]
        total = sum(weights)
        self.weights = [w * count / total for w in weights]
        self.residuals = self._residuals()
        self._resemblance = cache(partial(self.matcher.resemblance, items=self.items))
        self.horizon = self._horizon()

    def subjects(self) -> list[Subject]:
        return propose_subjects(tuple(self.items), self.matcher)

    def findings(self, *, every_era: bool = False) -> list[Finding]:
        """Everything that stands out, by falling weight. Eras overlap, so by default only one."""
        found = map(self.measure, self.subjects())
        ranked = sorted((f for f in found if f), key=lambda f: -f.weight)
        ranked = [
            f for n, f in enumerate(ranked) if not any(self.repeats(f, g) for g in ranked[:n])
        ]
        eras = [f for f in ranked if f.subject.is_era]
        return ranked if every_era else [f for f in ranked if f not in eras[1:]]

    def repeats(self, finding: Finding, other: Finding) -> bool:
        """Whether they are nested categories that share their events, or a name: (Flat) Irons."""
        kinds = {finding.subject.kind, other.subject.kind}
        if kinds != {"category"} or finding.against != other.against:
            return False
        a, b = (set(stems(one.subject.categories[0])) for one in (finding, other))
        if finding.evidence != other.evidence and not (a <= b or b <= a):
            return False
        both = Subject((*finding.subject.categories, *other.subject.categories))
        narrower = min(self.matcher.share(one.subject)[0] for one in (finding, other))
        return self.matcher.share(both)[0] > _NESTED * narrower

    def measure(self, subject: Subject) -> Finding | None:
        """None if the subject is chosen and rated much as the catalogue would predict."""
        if subject.example:
            return self.resembling([subject])[0] if self.hits(subject) else None
        if subject.loose:
            return self._theme(subject)
        if self._is_only_the_date(subject):
            return None
        hits = self.hits(subject)
        affinity, gain = self._affinity(subject, hits)
        liking, z = self._liking(hits) if subject.kind != "year" else (0.0, 0.0)
        if not affinity and not liking:
            return None
        if liking < 0 and affinity < 0.15:
            affinity = 0.0
        weight = (gain + tuning.RATING_WEIGHT * z**2) * tuning.KIND_WEIGHT[subject.kind]
        # The evidence for avoiding something is the items that were chosen instead.
        absent = affinity < 0 and not liking
        cited = [item.id for n, item in enumerate(self.items) if (n in hits) != absent]
        return Finding(subject, affinity, liking, tuple(dict.fromkeys(cited)), weight, len(hits))

    def resembling(self, examples: Sequence[Subject], rivals: Sequence[str] = ()) -> list[Finding]:
        """A finding for each title, as strong as the window's likeness to the nearest of them.

        An event that is nearer to one of the `rivals` adds no strength, so none is counted twice.
        """
        matches = self._nearest([subject.example for subject in examples])
        own = [m if m >= r else 0.0 for m, r in zip(matches, self._nearest(rivals), strict=True)]
        hits = [n for n, match in enumerate(matches) if match >= tuning.THEME_MATCH]
        evidence = dict.fromkeys(self.items[n].id for n in sorted(hits, key=lambda n: -matches[n]))
        affinity = max(self._shrunk_mean(own), tuning.MIN_AFFINITY)
        weight = affinity * tuning.NEIGHBOURHOOD_WEIGHT
        return [Finding(s, affinity, 0.0, tuple(evidence), weight, len(hits)) for s in examples]

    def hits(self, subject: Subject) -> list[int]:
        """The positions of the events whose item is what the subject names."""
        if subject.phrase:
            terms = tokenise(subject.phrase).terms.keys()
            texts = (tokenise(text_of(item)).terms.keys() for item in self.items)
            return [n for n, found in enumerate(texts) if terms <= found]
        least = tuning.THEME_MATCH if subject.loose or subject.example else 1.0
        return [n for n, m in enumerate(self.matcher.match(subject, self.items)) if m >= least]

    def has_interaction(self, pair: Subject) -> bool:
        """Whether "1990s comedy" is commoner here than the liking for comedy would make it."""
        count = len(self.hits(pair))
        share = self.matcher.share(pair)[0]
        parts = [Subject(categories=(name,)) for name in pair.categories]
        expected = max(len(self.hits(p)) * share / (self.matcher.share(p)[0] or 1) for p in parts)
        return count >= 4 and count > 1.7 * expected

    def shares(self, subject: Subject) -> tuple[float, float]:
        """Its share of items and of events. For years, of those that were out by the last visit."""
        if subject.kind != "year" or not subject.years or self.horizon == OPEN:
            return self.matcher.share(subject)
        low, high = subject.years
        part = self.matcher.share(Subject(years=(low, min(high, self.horizon))))
        whole = self.matcher.share(Subject(years=(-OPEN, self.horizon)))
        return part[0] / (whole[0] or 1), part[1] / (whole[1] or 1)

    def _horizon(self) -> float:
        """The year of the last visit. In a dated log, the newest item shows it if no event does."""
        if not self.catalogue.has_times:
            return OPEN
        years = [1970 + e.time // _YEAR_SECONDS for e in self.events if e.time]
        return max([*years, *(item.year for item in self.items if item.year)], default=OPEN)

    def _is_only_the_date(self, subject: Subject) -> bool:
        """Everybody picks what is new, and nobody picks what is not yet out."""
        bounds = [year for year in subject.years or () if abs(year) != OPEN]
        return any(year >= self.horizon - tuning.NEW_FOR for year in bounds)

    def _affinity(self, subject: Subject, hits: list[int]) -> tuple[float, float]:
        """The affinity, and the KL divergence of the subject's rate here from its usual one."""
        share, event_share = self.shares(subject)
        if share > 0.9:
            return 0.0, 0.0
        share = max(share, 0.5 / self.matcher.vocabulary.size)
        prior = tuning.PRIOR_EVENTS
        rate = (sum(self.weights[n] for n in hits) + prior * event_share) / (
            len(self.events) + prior
        )
        rate = min(max(rate, 1e-6), 0.99)
        gain = rate * math.log(rate / share) + (1 - rate) * math.log((1 - rate) / (1 - share))
        if rate < share:
            # An absence says little if few matches were expected, so it is shrunk towards zero.
            affinity = (rate / share - 1) * (
                1 - math.exp(-tuning.ABSENCE_RATE * share * len(self.events))
            )
            clear = affinity < tuning.MIN_AVERSION and gain > tuning.MIN_AVERSION_GAIN
            expected = min(share, event_share) * len(self.events)
            return (affinity, gain) if clear and expected >= tuning.MIN_EXPECTED else (0.0, 0.0)
        affinity = (rate - share) / (1 - share)
        if gain < tuning.MIN_RANGE_GAIN.get(subject.kind, 0.0):
            return 0.0, 0.0
        rare = subject.kind in ("brand", "category") and share < 0.04
        clear = affinity > tuning.MIN_AFFINITY and len(hits) >= (1 if rare else 2)
        # Something rare that was chosen once will seldom come up again.
        return (
            (affinity, gain * (tuning.SINGLE_EVENT_DISCOUNT if len(hits) == 1 else 1))
            if clear
            else (0.0, 0.0)
        )

    def _theme(self, subject: Subject) -> Finding | None:
        """A theme is found if the window's titles are closer to it than random titles would be."""
        semantics = self.matcher.semantics
        matches = self.matcher.match(subject, self.items)
        hits = sorted(self.hits(subject), key=lambda n: -matches[n])
        if not hits:
            return None
        if semantics and not self.matcher.vocabulary.categorised:
            titles = list({short_title(t): t for t in map(text_of, self.items)}.values())
            cosines = sorted(semantics.closeness(semantics.theme(subject.loose), titles))
            # Without the closest title, so that one book about the sea makes no theme.
            cosines = cosines[:-1] or cosines
            closeness = sum(cosines) / math.sqrt(len(cosines))
            if closeness < tuning.THEME_Z * semantics.baseline_sd(subject.loose):
                return None
        affinity = self._shrunk_mean(matches)
        evidence = tuple(dict.fromkeys(self.items[n].id for n in hits))
        return Finding(subject, affinity, 0.0, evidence, affinity * 0.6, len(hits))

    def _nearest(self, names: Sequence[str]) -> list[float]:
        rows = [self._resemblance(name) for name in names]
        return [max(column) for column in zip([0.0] * len(self.items), *rows, strict=True)]

    def _shrunk_mean(self, matches: list[float]) -> float:
        total = sum(w * match for w, match in zip(self.weights, matches, strict=True))
        return total / (len(self.events) + tuning.PRIOR_EVENTS)

    def _residuals(self) -> list[float | None]:
        """How far each rating is from the crowd's, as a share of the scale."""
        scale = self.catalogue.scale
        mean = self.catalogue.mean_rating
        if scale is None or mean is None or scale.high == scale.low:
            return [None] * len(self.events)
        span = scale.high - scale.low
        return [
            None if event.rating is None else (event.rating - crowd_rating(event, mean)) / span
            for event in self.events
        ]

    def _liking(self, hits: list[int]) -> tuple[float, float]:
        """The liking that these events' ratings show, and its z-score; zeros if not significant."""
        gap, z = _contrast(self.residuals, hits, self.least_noise)
        if z > _SIGNIFICANT_Z and hits != self._dominant_category[0]:
            # Control for the dominant category: horror comedies rated low need not indict comedy.
            gap, z = _contrast(self._dominant_category[1], hits, self.least_noise)
        size = self._strength(gap, z) if z > _SIGNIFICANT_Z else 0.0
        return (math.copysign(size, gap), z) if size else (0.0, 0.0)

    def _strength(self, gap: float, z: float) -> float:
        return 1.0 if z > _STRONG_Z else 0.7

    @cached_property
    def _dominant_category(self) -> tuple[list[int], list[float | None]]:
        """The events of the category that moves ratings most, and the residuals adjusted for it."""
        names = dict.fromkeys(name for item in self.items for name in item.categories)
        groups = [self.hits(Subject(categories=(name,))) for name in names]
        hits = max(
            groups,
            key=lambda hits: _contrast(self.residuals, hits, self.least_noise)[1],
            default=[],
        )
        gap, z = _contrast(self.residuals, hits, self.least_noise)
        gap *= 0.6 * (z > _SIGNIFICANT_Z)
        net = [s if s is None else s - gap * (n in hits) for n, s in enumerate(self.residuals)]
        return hits, net


def crowd_rating(event: Event, mean: float) -> float:
    """The item's mean rating without this event, shrunk towards the dataset's `mean`."""
    item = event.item
    if item.rating is None or event.rating is None:
        return mean
    if item.popularity is None:
        return item.rating
    others = max(item.popularity - 1, 0)
    total = item.rating * item.popularity - event.rating if others else 0.0
    return (total + 2 * mean) / (others + 2)


def _contrast(
    residuals: list[float | None], hits: list[int], least_noise: float
) -> tuple[float, float]:
    """The mean residual of the hits minus that of the other events, and its absolute z-score."""
    inside = [s for n in hits if (s := residuals[n]) is not None]
    outside = [s for n, s in enumerate(residuals) if s is not None and n not in hits]
    if not inside or len(outside) < 2:
        return 0.0, 0.0
    means = fmean(inside), fmean(outside)
    squares = sum(
        (s - m) ** 2 for own, m in zip((inside, outside), means, strict=True) for s in own
    )
    # Somebody whose ratings swing widely shows large gaps by chance.
    noise = max(least_noise, math.sqrt(squares / (len(inside) + len(outside) - 2)))
    gap = means[0] - means[1]
    return gap, abs(gap) / (noise * math.sqrt(1 / len(inside) + 1 / len(outside)))
