"""What stands out in a window of events, measured against the catalogue."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from ...domain import Catalogue, Event
from ...reading import tuning
from ...reading.matching import Matcher
from ...reading.style import crowd_rating
from ...reading.subjects import Subject
from ...reading.vocabulary import short_title, text_of, wording_of
from .candidates import candidates

_RATING_NOISE = 0.19
_CLEAR, _STRIKING = 1.9, 3.0


@dataclass(frozen=True, slots=True)
class Finding:
    """`affinity` and `liking` are as in a stance. `weight` is how much the finding explains.

    `hits` counts the events that match.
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
        total = sum(weights)
        self.weights = [w * count / total for w in weights]
        self.surprises = self._surprises()

    def findings(self, *, every_era: bool = False) -> list[Finding]:
        """Everything that stands out, the weightiest first. Of rival eras, only the best."""
        found = map(self.measure, self.matcher.remembered(candidates, tuple(self.items)))
        ranked = sorted((f for f in found if f), key=lambda f: -f.weight)
        eras = [f for f in ranked if f.subject.is_era]
        return ranked if every_era else [f for f in ranked if f not in eras[1:]]

    def measure(self, subject: Subject) -> Finding | None:
        """How the window treats the subject, or None if that is nothing out of the ordinary."""
        if subject.loose or subject.example:
            return self._theme(subject) if subject.loose else self._example(subject)
        hits = self.hits(subject)
        affinity, gain = self._affinity(subject, hits)
        liking, certainty = self._liking(hits) if subject.kind != "year" else (0.0, 0.0)
        if not affinity and not liking:
            return None
        if liking < 0 and affinity < 0.15 and certainty > 2.5:
            affinity = 0.0
        weight = (gain + tuning.OPINION * certainty**2) * tuning.KIND_WEIGHT[subject.kind]
        # What shows an absence is the items that were chosen instead.
        absent = affinity < 0 and not liking
        cited = [item.id for n, item in enumerate(self.items) if (n in hits) != absent]
        return Finding(subject, affinity, liking, tuple(dict.fromkeys(cited)), weight, len(hits))

    def hits(self, subject: Subject) -> list[int]:
        """The positions of the events whose item is what the subject names."""
        if subject.phrase:
            terms = wording_of(subject.phrase).terms.keys()
            texts = (wording_of(text_of(item)).terms.keys() for item in self.items)
            return [n for n, found in enumerate(texts) if terms <= found]
        least = tuning.THEME_HIT if subject.loose or subject.example else 1.0
        return [n for n, m in enumerate(self.matcher.match(subject, self.items)) if m >= least]

    def adds_to_its_parts(self, pair: Subject) -> bool:
        """Whether "1990s comedy" is commoner here than the liking for comedy would make it."""
        count, share = len(self.hits(pair)), self.matcher.share(pair)[0]
        parts = [Subject(categories=(name,)) for name in pair.categories]
        expected = max(len(self.hits(p)) * share / (self.matcher.share(p)[0] or 1) for p in parts)
        return count >= 4 and count > 1.7 * expected

    def _affinity(self, subject: Subject, hits: list[int]) -> tuple[float, float]:
        """The share of choices that the subject explains, and the information in that, in nats."""
        share, use = self.matcher.share(subject)
        if share > 0.9:
            return 0.0, 0.0
        share = max(share, 0.5 / self.matcher.vocabulary.size)
        prior = tuning.PRIOR_EVENTS
        rate = (sum(self.weights[n] for n in hits) + prior * use) / (len(self.events) + prior)
        rate = min(max(rate, 1e-6), 0.99)
        gain = rate * math.log(rate / share) + (1 - rate) * math.log((1 - rate) / (1 - share))
        if rate < share:
            # Absence is weaker evidence than presence, so it is tempered once more.
            affinity = (rate / share - 1) * (
                1 - math.exp(-tuning.ABSENCE * share * len(self.events))
            )
            clear = affinity < tuning.LEAST_AVERSION and gain > tuning.LEAST_GAIN
            return (affinity, gain) if clear else (0.0, 0.0)
        affinity = (rate - share) / (1 - share)
        if gain < tuning.LEAST_SPAN_GAIN.get(subject.kind, 0.0):
            return 0.0, 0.0
        rare = subject.kind in ("brand", "category") and share < 0.04
        clear = affinity > tuning.LEAST_AFFINITY and len(hits) >= (1 if rare else 2)
        # Something rare that was chosen once will seldom come up again.
        return (affinity, gain * (tuning.ONCE if len(hits) == 1 else 1)) if clear else (0.0, 0.0)

    def _theme(self, subject: Subject) -> Finding | None:
        """A theme stands if the window's titles lean towards it more than random titles would."""
        meaning, matches = self.matcher.meaning, self.matcher.match(subject, self.items)
        hits = sorted(self.hits(subject), key=lambda n: -matches[n])
        if not hits:
            return None
        if meaning and not self.matcher.vocabulary.categorised:
            titles = list({short_title(t): t for t in map(text_of, self.items)}.values())
            cosines = sorted(meaning.closeness(meaning.theme(subject.loose), titles))
            # Without the closest title, so that one book about the sea makes no theme.
            cosines = cosines[:-1] or cosines
            lean = sum(cosines) / math.sqrt(len(cosines))
            if lean < tuning.THEME_CLEAR * meaning.usual_spread(subject.loose):
                return None
        affinity = self._mean(matches)
        evidence = tuple(dict.fromkeys(self.items[n].id for n in hits))
        return Finding(subject, affinity, 0.0, evidence, affinity * 0.6, len(hits))

    def _example(self, subject: Subject) -> Finding | None:
        """One title standing for itself. The more of the window it resembles, the weightier."""
        own = [item.id for item in self.items if short_title(item.title) == subject.example]
        if not own:
            return None
        weight = 0.3 * self._mean(self.matcher.match(subject, self.items))
        return Finding(subject, 0.12, 0.0, tuple(dict.fromkeys(own)), weight, len(own))

    def _mean(self, matches: list[float]) -> float:
        total = sum(w * match for w, match in zip(self.weights, matches, strict=True))
        return total / (len(self.events) + tuning.PRIOR_EVENTS)

    def _surprises(self) -> list[float | None]:
        """How far each rating is from the crowd's, as a share of the scale."""
        scale, mean = self.catalogue.scale, self.catalogue.mean_rating
        if scale is None or mean is None or scale.high == scale.low:
            return [None] * len(self.events)
        span = scale.high - scale.low
        return [
            None if event.rating is None else (event.rating - crowd_rating(event, mean)) / span
            for event in self.events
        ]

    def _liking(self, hits: list[int]) -> tuple[float, float]:
        """A clear difference in ratings, as a liking and in standard errors."""
        gap, certainty = _contrast(self.surprises, hits)
        if certainty > _CLEAR and hits != self._leader[0]:
            # Items that were rated low for being horror say little about their other categories.
            gap, certainty = _contrast(self._leader[1], hits)
        size = 1.0 if certainty > _STRIKING else 0.7
        return (math.copysign(size, gap), certainty) if certainty > _CLEAR else (0.0, 0.0)

    @cached_property
    def _leader(self) -> tuple[list[int], list[float | None]]:
        """The events of the category that moves ratings most, and the surprises net of it."""
        names = dict.fromkeys(name for item in self.items for name in item.categories)
        groups = [self.hits(Subject(categories=(name,))) for name in names]
        hits = max(groups, key=lambda hits: _contrast(self.surprises, hits)[1], default=[])
        gap, certainty = _contrast(self.surprises, hits)
        gap *= 0.6 * (certainty > _CLEAR)
        net = [s if s is None else s - gap * (n in hits) for n, s in enumerate(self.surprises)]
        return hits, net


def _contrast(surprises: list[float | None], hits: list[int]) -> tuple[float, float]:
    """How much better some events were rated than the others, and that in standard errors."""
    inside = [s for n in hits if (s := surprises[n]) is not None]
    outside = [s for n, s in enumerate(surprises) if s is not None and n not in hits]
    if not inside or len(outside) < 2:
        return 0.0, 0.0
    gap = fmean(inside) - fmean(outside)
    return gap, abs(gap) / (_RATING_NOISE * math.sqrt(1 / len(inside) + 1 / len(outside)))
