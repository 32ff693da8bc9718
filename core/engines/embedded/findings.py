"""Measures what stands out in a user's window of events, against the catalogue as a whole."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from statistics import fmean

from ...domain import Event, Item, latest_events
from ...reading import Subject, TraitReader, stems
from ...reading.liking import crowd_rating, is_disliked
from ...reading.subjects import OPEN
from ...reading.vocabulary import short_title, text_of, tokenise
from . import tuning
from .opinions import HeldOpinion, find_opinions
from .proposals import propose_subjects

_NESTED = 0.9  # the share of a category that lies inside a broader one
_YEAR_SECONDS = 31_556_952
# The z-scores of a difference in ratings. They are high, since many subjects are tested.
_SIGNIFICANT_Z = 2.3
_STRONG_Z = 3.6


@dataclass(frozen=True, slots=True)
class Finding:
    """A taste that a user's events show. `affinity` and `liking` are as in `Taste`.

    `evidence` has the ids of the items that show it, `weight` ranks it among other findings, and
    `hits` is the number of events that match its subject.
    """

    subject: Subject
    affinity: float
    liking: float
    evidence: tuple[str, ...]
    weight: float
    hits: int = 0

    @property
    def against(self) -> bool:
        """Whether the subject is avoided, or is chosen as usual but rated low."""
        return self.affinity < 0 or (self.liking < 0 and not self.affinity)


class WindowStatistics:
    """Compares one window of a user's events with the catalogue.

    Recent events weigh more. `bootstrap` multiplies each event's weight, so that passes differ.
    Standouts are no fair sample of choices, so they count only towards liking.
    """

    min_noise = 0.19  # the least standard deviation assumed of ratings, as a share of the scale

    def __init__(
        self, window: Sequence[Event], reader: TraitReader, bootstrap: Sequence[float] = ()
    ) -> None:
        self._window = window
        self.events = events = latest_events(window)
        self.items = [event.item for event in events]
        self.reader = reader
        self.catalogue = reader.catalogue
        self.matcher = reader.matcher
        self.weights = _event_weights(bootstrap or [1.0] * len(events))
        self.residuals = self._residuals()
        self.last_year = self._last_year()
        self._resemblance = cache(partial(self.matcher.resemblance, items=self.items))

    @cached_property
    def opinions(self) -> list[HeldOpinion]:
        """The titles that the person loved, and those that let them down."""
        return find_opinions(tuple(self._window), self.reader)

    @cached_property
    def examples(self) -> list[Item]:
        """The items that may stand for an attraction, which are those that were not disliked."""
        scale = self.catalogue.scale
        disliked = {event.item.id for event in self.events if is_disliked(event, scale)}
        for held in self.opinions:
            if not held.opinion.liked:
                disliked.update(held.evidence)
        return [item for item in self.items if item.id not in disliked]

    def subjects(self) -> list[Subject]:
        """Return the subjects that are worth measuring in this window."""
        return propose_subjects(tuple(self.items), self.matcher)

    def findings(self, *, every_era: bool = False) -> list[Finding]:
        """Return all that stands out, by falling weight.

        Eras overlap, so only the strongest is kept unless `every_era` is set.
        """
        ranked = [finding for finding in map(self.measure, self.subjects()) if finding]
        ranked.sort(key=lambda finding: -finding.weight)
        distinct = []
        for n, finding in enumerate(ranked):
            if not any(self.repeats(finding, stronger) for stronger in ranked[:n]):
                distinct.append(finding)
        if every_era:
            return distinct
        eras = [finding for finding in distinct if finding.subject.is_era]
        return [finding for finding in distinct if finding not in eras[1:]]

    def repeats(self, finding: Finding, other: Finding) -> bool:
        """Whether two findings say the same of nested categories, such as Irons and Flat Irons.

        They must also have the same evidence, or one name must contain the other. A category and
        a phrase with its name, such as Black and “black coat”, are the same if their evidence is.
        """
        kinds = {finding.subject.kind, other.subject.kind}
        if kinds == {"category", "phrase"} and finding.evidence == other.evidence:
            category = (finding.subject.categories or other.subject.categories)[0]
            return set(stems(category)) <= set(
                stems(finding.subject.phrase or other.subject.phrase)
            )
        if kinds != {"category"} or finding.against != other.against:
            return False
        name = set(stems(finding.subject.categories[0]))
        other_name = set(stems(other.subject.categories[0]))
        if finding.evidence != other.evidence and not (name <= other_name or other_name <= name):
            return False
        both = Subject((*finding.subject.categories, *other.subject.categories))
        narrower = min(self.matcher.share(one.subject)[0] for one in (finding, other))
        return self.matcher.share(both)[0] > _NESTED * narrower

    def measure(self, subject: Subject) -> Finding | None:
        """Return the finding about a subject, or None if it is chosen and rated as usual."""
        if subject.example:
            return self.resembling([subject])[0] if self.hits(subject) else None
        if subject.loose:
            return self._theme(subject)
        if self._is_about_new_releases(subject):
            return None
        hits = self.hits(subject)
        affinity, gain = self._affinity(subject, hits)
        liking, z = self._liking(hits) if subject.kind != "year" else (0.0, 0.0)
        if liking and len(hits) == 1 and not self._standout_agrees(subject, liking):
            liking = z = 0.0  # one rating is an opinion of a title, and not of its kind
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
        """Return a finding for each of some titles, all as strong as the window is like them.

        Each event counts by its similarity to the nearest of the titles. An event that is nearer
        to one of the `rivals`, the titles of other traits, does not count here as well.
        """
        matches = self._nearest([subject.example for subject in examples])
        pairs = zip(matches, self._nearest(rivals), strict=True)
        own = [match if match >= rival else 0.0 for match, rival in pairs]
        hits = [n for n, match in enumerate(matches) if match >= tuning.THEME_MATCH]
        hits.sort(key=lambda n: -matches[n])
        evidence = tuple(dict.fromkeys(self.items[n].id for n in hits))
        affinity = max(self._shrunk_mean(own), tuning.MIN_AFFINITY)
        weight = affinity * tuning.NEIGHBOURHOOD_WEIGHT
        return [Finding(title, affinity, 0.0, evidence, weight, len(hits)) for title in examples]

    def hits(self, subject: Subject) -> list[int]:
        """Return the positions of the events whose item matches a subject."""
        if subject.phrase:
            terms = tokenise(subject.phrase).terms.keys()
            texts = (tokenise(text_of(item)).terms.keys() for item in self.items)
            return [n for n, found in enumerate(texts) if terms <= found]
        least = tuning.THEME_MATCH if subject.loose or subject.example else 1.0
        return [n for n, m in enumerate(self.matcher.match(subject, self.items)) if m >= least]

    def has_interaction(self, pair: Subject) -> bool:
        """Whether a pair such as "1990s comedy" is chosen more than its categories explain."""
        count = len(self.hits(pair))
        share = self.matcher.share(pair)[0]
        expected = []
        for name in pair.categories:
            part = Subject(categories=(name,))
            expected.append(len(self.hits(part)) * share / (self.matcher.share(part)[0] or 1))
        return count >= 4 and count > 1.7 * max(expected)

    def shares(self, subject: Subject) -> tuple[float, float]:
        """Return a subject's share of the catalogue's items, and of its training events.

        For a range of years, only the items that were out by the user's last event are counted.
        """
        if subject.kind != "year" or not subject.years or self.last_year == OPEN:
            return self.matcher.share(subject)
        low, high = subject.years
        part = self.matcher.share(Subject(years=(low, min(high, self.last_year))))
        whole = self.matcher.share(Subject(years=(-OPEN, self.last_year)))
        return part[0] / (whole[0] or 1), part[1] / (whole[1] or 1)

    def _last_year(self) -> float:
        """The year of the user's last event or newest item. It is `OPEN` in a log with no times."""
        if not self.catalogue.has_times:
            return OPEN
        years = [1970 + e.time // _YEAR_SECONDS for e in self.events if e.time]
        return max([*years, *(item.year for item in self.items if item.year)], default=OPEN)

    def _is_about_new_releases(self, subject: Subject) -> bool:
        """Whether a range of years starts or ends near the user's last event.

        That shows no taste: everybody picks what is new, and nobody what is not yet out.
        """
        bounds = [year for year in subject.years or () if abs(year) != OPEN]
        return any(year >= self.last_year - tuning.NEW_FOR for year in bounds)

    def _affinity(self, subject: Subject, hits: list[int]) -> tuple[float, float]:
        """The affinity for a subject and its information gain, or zeros if it does not stand out.

        The user's rate of choosing the subject is shrunk towards everybody's. The gain is the KL
        divergence of that rate from the subject's share of the catalogue.
        """
        share, event_share = self.shares(subject)
        if share > 0.9:
            return 0.0, 0.0
        share = max(share, 0.5 / self.matcher.vocabulary.size)
        count = len(self.events)
        chosen = sum(self.weights[n] for n in hits)
        rate = (chosen + tuning.PRIOR_EVENTS * event_share) / (count + tuning.PRIOR_EVENTS)
        rate = min(max(rate, 1e-6), 0.99)
        gain = rate * math.log(rate / share) + (1 - rate) * math.log((1 - rate) / (1 - share))

        if rate < share:
            # An absence says little if few matches were expected, so it is shrunk towards zero.
            credibility = 1 - math.exp(-tuning.ABSENCE_RATE * share * count)
            affinity = (rate / share - 1) * credibility
            clear = affinity < tuning.MIN_AVERSION and gain > tuning.MIN_AVERSION_GAIN
            expected = min(share, event_share) * count
            return (affinity, gain) if clear and expected >= tuning.MIN_EXPECTED else (0.0, 0.0)

        affinity = (rate - share) / (1 - share)
        if affinity <= tuning.MIN_AFFINITY or gain < tuning.MIN_RANGE_GAIN.get(subject.kind, 0.0):
            return 0.0, 0.0
        if len(hits) >= 2:
            return affinity, gain
        # One event is enough for something rare, but that will seldom come up again.
        if hits and subject.kind in ("brand", "category") and share < 0.04:
            return affinity, gain * tuning.SINGLE_EVENT_DISCOUNT
        return 0.0, 0.0

    def _theme(self, subject: Subject) -> Finding | None:
        """The finding about a theme, if the window's titles are closer to it than random ones."""
        semantics = self.matcher.semantics
        matches = self.matcher.match(subject, self.items)
        hits = sorted(self.hits(subject), key=lambda n: -matches[n])
        if not hits:
            return None
        if semantics and not self.matcher.vocabulary.categorised:
            # The volumes of a series have the same short title, and count once.
            titles = list({short_title(text): text for text in map(text_of, self.items)}.values())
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
        """Each event's similarity to the nearest of these titles."""
        rows = [self._resemblance(name) for name in names]
        return [max(column) for column in zip([0.0] * len(self.items), *rows, strict=True)]

    def _shrunk_mean(self, matches: list[float]) -> float:
        """The weighted mean of the events' matches, shrunk towards zero in a short window."""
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
        """The liking that these events' ratings show and its z-score, or zeros if insignificant."""
        gap, z = _contrast(self.residuals, hits, self.min_noise)
        if z > _SIGNIFICANT_Z and hits != self._dominant_category[0]:
            # Control for the dominant category: horror comedies rated low need not indict comedy.
            gap, z = _contrast(self._dominant_category[1], hits, self.min_noise)
        size = self._strength(gap, z) if z > _SIGNIFICANT_Z else 0.0
        return (math.copysign(size, gap), z) if size else (0.0, 0.0)

    def _standout_agrees(self, subject: Subject, liking: float) -> bool:
        """Whether an earlier standout of this subject was rated in the same direction."""
        usual = fmean(event.rating for event in self.events if event.rating is not None)
        alike = [
            event.item
            for event in self._window
            if event.standout and ((event.rating or 0) - usual) * liking > 0
        ]
        return 1.0 in self.matcher.match(subject, alike)

    def _strength(self, gap: float, z: float) -> float:
        """The size of the liking that a significant gap in ratings stands for."""
        return 1.0 if z > _STRONG_Z else 0.7

    @cached_property
    def _dominant_category(self) -> tuple[list[int], list[float | None]]:
        """The events of the category that moves ratings most, and the residuals adjusted for it."""
        names = dict.fromkeys(name for item in self.items for name in item.categories)
        groups = [self.hits(Subject(categories=(name,))) for name in names]
        contrast = partial(_contrast, self.residuals, min_noise=self.min_noise)
        hits = max(groups, key=lambda group: contrast(group)[1], default=[])
        gap, z = contrast(hits)
        adjusted = list(self.residuals)
        if z > _SIGNIFICANT_Z:
            for n in hits:
                if (residual := adjusted[n]) is not None:
                    adjusted[n] = residual - 0.6 * gap
        return hits, adjusted


def ratings_and_offsets(events: Sequence[Event], mean: float) -> tuple[list[float], list[float]]:
    """Return the events' ratings, and how far each is above the crowd's rating of its item."""
    ratings = []
    offsets = []
    for event in events:
        if event.rating is not None:
            ratings.append(event.rating)
            offsets.append(event.rating - crowd_rating(event, mean))
    return ratings, offsets


def _event_weights(bootstrap: Sequence[float]) -> list[float]:
    """The events' weights, which rise from the oldest to the newest and have a mean of 1."""
    count = len(bootstrap)
    weights = [
        tuning.OLDEST_WEIGHT ** (1 - place / count) * multiplier
        for place, multiplier in enumerate(bootstrap, 1)
    ]
    total = sum(weights)
    return [weight * count / total for weight in weights]


def _contrast(
    residuals: list[float | None], hits: list[int], min_noise: float
) -> tuple[float, float]:
    """The mean residual of the hits minus that of the other events, and its absolute z-score."""
    inside = [value for n in hits if (value := residuals[n]) is not None]
    outside = [value for n, value in enumerate(residuals) if value is not None and n not in hits]
    if not inside or len(outside) < 2:
        return 0.0, 0.0
    inside_mean = fmean(inside)
    outside_mean = fmean(outside)
    squares = [(value - inside_mean) ** 2 for value in inside]
    squares += [(value - outside_mean) ** 2 for value in outside]
    # The pooled standard deviation: somebody whose ratings swing widely shows large gaps by chance.
    noise = max(min_noise, math.sqrt(sum(squares) / (len(squares) - 2)))
    gap = inside_mean - outside_mean
    return gap, abs(gap) / (noise * math.sqrt(1 / len(inside) + 1 / len(outside)))
