"""What stands out in a window of events, measured against the catalogue."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ...domain import Catalogue, Event
from . import tuning
from .candidates import candidates
from .matching import Matcher
from .style import crowd_rating
from .subjects import Subject
from .vocabulary import short_title, text_of, wording_of

_RATING_NOISE = 0.19
_CLEAR = 1.9


@dataclass(frozen=True, slots=True)
class Finding:
    """`pull` and `liking` are as in a stance. `weight` is how much the finding explains.

    `hits` counts the events that match, and `example` is a title that shows a theme.
    """

    subject: Subject
    pull: float
    liking: float
    evidence: tuple[str, ...]
    weight: float
    hits: int = 0
    example: str = ""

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
        pull, gain = self._pull(subject, hits)
        liking, certainty = self._liking(hits) if subject.kind != "year" else (0.0, 0.0)
        if not pull and not liking:
            return None
        if liking < 0 and pull < 0.15 and certainty > 2.5:
            pull = 0.0
        weight = (gain + tuning.OPINION * certainty**2) * tuning.KIND_WEIGHT[subject.kind]
        # What shows an absence is the items that were chosen instead.
        absent = pull < 0 and not liking
        cited = [item.id for n, item in enumerate(self.items) if (n in hits) != absent]
        return Finding(subject, pull, liking, tuple(dict.fromkeys(cited)), weight, len(hits))

    def hits(self, subject: Subject) -> list[int]:
        """The positions of the events whose item is what the subject names."""
        if subject.phrase:
            terms = wording_of(subject.phrase).terms.keys()
            texts = (wording_of(text_of(item)).terms.keys() for item in self.items)
            return [n for n, found in enumerate(texts) if terms <= found]
        least = tuning.THEME_HIT if subject.loose or subject.example else 1.0
        return [n for n, m in enumerate(self.matcher.match(subject, self.items)) if m >= least]

    def _pull(self, subject: Subject, hits: list[int]) -> tuple[float, float]:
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
            pull = (rate / share - 1) * (1 - math.exp(-tuning.ABSENCE * share * len(self.events)))
            clear = pull < tuning.LEAST_AVERSION and gain > tuning.LEAST_GAIN
            return (pull, gain) if clear else (0.0, 0.0)
        pull = (rate - share) / (1 - share)
        rare = subject.kind in ("brand", "category") and share < 0.04
        clear = pull > tuning.LEAST_PULL and len(hits) >= (1 if rare else 2)
        # Something rare that was chosen once will seldom come up again.
        return (pull, gain * (tuning.ONCE if len(hits) == 1 else 1)) if clear else (0.0, 0.0)

    def _theme(self, subject: Subject) -> Finding | None:
        matches = self.matcher.match(subject, self.items)
        hits = sorted(self.hits(subject), key=lambda n: -matches[n])
        pull = self._mean(matches)
        distinct = {short_title(self.items[n].title) for n in hits}
        if len(distinct) < min(2, len(self.items)) or pull < tuning.LEAST_THEME:
            return None
        evidence = tuple(dict.fromkeys(self.items[n].id for n in hits))
        example = short_title(self.items[hits[0]].title)
        return Finding(subject, pull, 0.0, evidence, pull * 0.6, len(hits), example)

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
        inside = [s for n in hits if (s := self.surprises[n]) is not None]
        if not inside:
            return 0.0, 0.0
        outside = [s for n, s in enumerate(self.surprises) if s is not None and n not in hits]
        if len(outside) < 2:
            return 0.0, 0.0
        gap = fmean(inside) - fmean(outside)
        certainty = abs(gap) / (_RATING_NOISE * math.sqrt(1 / len(inside) + 1 / len(outside)))
        return (math.copysign(0.7, gap), certainty) if certainty > _CLEAR else (0.0, 0.0)
