"""Findings as sentences. What is written here must read back as the same finding."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean, pstdev

from ...domain import Catalogue, Event, Levels
from ...reading import TraitReader
from ...reading.stances import read_stances
from ...reading.style import generosity_on
from ...reading.subjects import OPEN, Subject
from ...reading.words import category_words, listed, quoted
from .findings import Finding, crowd_rating

# Each row has the affinity that a finding must exceed, then three wordings: one for each pass.
_OPENINGS = (
    (0.6, "Almost always picks", "Sticks to", "Is devoted to"),
    (0.41, "Strongly drawn to", "Keeps coming back to", "Has a strong taste for"),
    (0.26, "Drawn to", "Seeks out", "Has a taste for"),
    (0.16, "Often picks", "Returns to", "Has a soft spot for"),
    (0.085, "Sometimes picks", "Occasionally goes for", "Is open to"),
    (0.0, "Has tried", "Has dabbled in", "Is curious about"),
    # A log shows that something was not chosen, never why, so these claim no feeling.
    (-0.7, "Rarely picks", "Seldom picks", "Rarely chooses"),
    (-1.1, "Almost never picks", "Almost never chooses", "Almost never picks"),
)
_DISLIKES = (
    ("Dislikes", "Is let down by", "Is disappointed by"),
    ("Strongly dislikes", "Is always let down by", "Is deeply disappointed by"),
)
_ENJOYS = ("Especially enjoys", "Is pleased by", "Is impressed by")
_LEADS = {"brand": "items by ", "example": "items like ", "phrase": "titles with "}
_PLAIN_NAME = re.compile(r"[^\W\d_a-z][^\W\d_]*(?:(?:[ '-]|,? & |, )[^\W\d_]+){0,5}")


def opening(finding: Finding, variant: int = 0) -> str:
    if finding.liking < 0 and finding.affinity <= 0:
        return _DISLIKES[finding.liking <= -1][variant]
    if not finding.affinity:
        return _ENJOYS[variant]
    return next(variants[variant] for least, *variants in _OPENINGS if finding.affinity > least)


def sentence(findings: Sequence[Finding], variant: int = 0, scope: str = "") -> str:
    """One trait for findings of one kind and strength. `scope` follows their subjects."""
    first = findings[0]
    subjects = [finding.subject for finding in findings]
    about = subject_words(subjects, "or" if first.affinity < 0 else "and")
    text = f"{opening(first, variant)} {about}{scope}"
    very = "very " if abs(first.liking) >= 1 else ""
    if first.liking > 0 and first.affinity:
        return f"{text}, {'and' if first.affinity > 0 else 'but'} rates them {very}highly"
    return f"{text}, but rates them {very}low" if first.liking < 0 < first.affinity else text


def readable(findings: Sequence[Finding], reader: TraitReader, variant: int = 0) -> bool:
    """Whether the sentence names just these subjects. "Bath and Body" may read as one category."""
    tastes = reader.read(sentence(findings, variant)).tastes
    return {taste.subject for taste in tastes} == {finding.subject for finding in findings}


def subject_words(subjects: Sequence[Subject], joint: str = "and") -> str:
    first = subjects[0]
    said = listed([_name(subject) for subject in subjects], joint)
    if first.kind == "year":
        return f"{'releases' if first.is_era else 'anything'} from {said}"
    if first.example and first.categories:
        return f"{_name(Subject(first.categories))} like {said}"
    return f"{said} themes" if first.loose else _LEADS.get(first.kind, "") + said


def describe_style(
    events: Sequence[Event], catalogue: Catalogue, brief: bool = False
) -> dict[str, str]:
    """A sentence for each aspect of rating that stands out: level, spread and steps."""
    scale = catalogue.scale
    mean = catalogue.mean_rating
    if scale is None or mean is None:
        return {}
    rated = [(e.rating, crowd_rating(e, mean)) for e in events if e.rating is not None]
    if not rated:
        return {}
    ratings = [rating for rating, _ in rated]
    span = scale.high - scale.low
    digits = 0 if span > 40 else 1 if span > 2 else 2
    offset = round(fmean(rating - crowd for rating, crowd in rated), digits)
    usual = f"averages {fmean(ratings):.{digits}f}"
    kind = "A generous" if offset > span / 16 else "A harsh" if offset < -span / 16 else "An even"
    gap = f"{abs(offset):.{digits}f} {'above' if offset > 0 else 'below'} the crowd"
    said = {"level": f"{kind} rater: {usual}, {gap if offset else 'in line with the crowd'}"}
    if catalogue.one_person:
        kind = ("An even", "A generous", "A harsh")[
            generosity_on(scale, round(fmean(ratings), digits))
        ]
        said["level"] = f"{kind} rater: {usual} out of {scale.high:g}"
    if brief:
        said["level"] = f"Usually gives a rating of about {scale.snap(fmean(ratings)):g}"
    if len(ratings) >= 5 and not isinstance(scale, Levels):
        spread = pstdev(ratings) / span
        if spread > 0.26:
            said["spread"] = "Uses the whole rating scale"
        elif spread < 0.13:
            said["spread"] = "Keeps ratings in a narrow band"
    if len(ratings) >= 8 and 0 < scale.step < 1 < span and all(r % 1 == 0 for r in ratings):
        said["steps"] = "Rates in whole numbers"
    return said


def _name(subject: Subject) -> str:
    if subject.example or subject.phrase:
        return quoted(subject.example or subject.phrase)
    if subject.brand:
        return _quoted_if_ambiguous(subject.brand)
    if subject.categories:
        decade = f"{subject.years[0]:g}s " if subject.years else ""
        return category_words(list(map(_quoted_if_ambiguous, subject.categories)), decade)
    if subject.years:
        low, high = subject.years
        if not subject.is_era:
            return f"before {high + 1:g}" if low == -OPEN else f"after {low - 1:g}"
        return f"the {low:g}s" if (low % 10, high - low) == (0, 9) else f"{low:g} to {high:g}"
    if subject.prices:
        low, high = subject.prices
        amount = f"{high if low == -OPEN else low:f}".rstrip("0").rstrip(".")
        return f"items priced {'under' if low == -OPEN else 'over'} {amount}"
    return subject.loose or subject.label


@lru_cache(maxsize=20_000)
def _quoted_if_ambiguous(name: str) -> str:
    """In quotation marks if a reader could take part of it for something else: “Never Too Late”."""
    stances = read_stances(f"Likes {name}")
    plain = _PLAIN_NAME.fullmatch(name) and [s.about for s in stances] == [name]
    return name if plain else quoted(name)
