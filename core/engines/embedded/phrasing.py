"""Writes findings as sentences. `TraitReader` must read each one back as the same finding."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean, pstdev

from ...domain import Catalogue, Event, Levels, Scale
from ...domain.wording import listed
from ...reading import TraitReader
from ...reading.grammar.stances import read_stances
from ...reading.style import generosity_on
from ...reading.subjects import OPEN, Subject
from ...reading.words import category_words, quoted
from .findings import Finding, ratings_and_offsets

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
_DISLIKES = ("Dislikes", "Is let down by", "Is disappointed by")
_STRONGLY_DISLIKES = ("Strongly dislikes", "Is always let down by", "Is deeply disappointed by")
_ENJOYS = ("Especially enjoys", "Is pleased by", "Is impressed by")
_LEADS = {"brand": "items by ", "example": "items like ", "phrase": "titles with "}
_RATERS = {1: "A generous", 0: "An even", -1: "A harsh"}
# A capitalised name of up to six words, with no digits and no unusual punctuation.
_PLAIN_NAME = re.compile(r"[^\W\d_a-z][^\W\d_]*(?:(?:[ '-]|,? & |, )[^\W\d_]+){0,5}")


def opening(finding: Finding, variant: int = 0) -> str:
    """Return the words that open a finding's sentence, in one of three wordings (`variant`)."""
    if finding.liking < 0 and finding.affinity <= 0:
        return _STRONGLY_DISLIKES[variant] if finding.liking <= -1 else _DISLIKES[variant]
    if not finding.affinity:
        return _ENJOYS[variant]
    return next(variants[variant] for least, *variants in _OPENINGS if finding.affinity > least)


def sentence(findings: Sequence[Finding], variant: int = 0) -> str:
    """Write findings of one kind and strength as a trait."""
    first = findings[0]
    subjects = [finding.subject for finding in findings]
    about = subject_words(subjects, "or" if first.affinity < 0 else "and")
    text = f"{opening(first, variant)} {about}"
    very = "very " if abs(first.liking) >= 1 else ""
    if first.liking > 0 and first.affinity:
        conjunction = "and" if first.affinity > 0 else "but"
        return f"{text}, {conjunction} rates them {very}highly"
    if first.liking < 0 < first.affinity:
        return f"{text}, but rates them {very}low"
    return text


def readable(findings: Sequence[Finding], reader: TraitReader, variant: int = 0) -> bool:
    """Whether the findings' sentence is read back as naming exactly their subjects.

    It may not be: the two categories Bath and Body could be read as one, "Bath & Body".
    """
    tastes = reader.read(sentence(findings, variant)).tastes
    return {taste.subject for taste in tastes} == {finding.subject for finding in findings}


def subject_words(subjects: Sequence[Subject], conjunction: str = "and") -> str:
    """Name subjects of one kind in a phrase, such as "items by Acme and Zenith"."""
    first = subjects[0]
    names = listed(map(_name, subjects), conjunction)
    if first.kind == "year":
        return f"releases from {names}" if first.is_era else f"anything from {names}"
    if first.example and first.categories:
        return f"{_name(Subject(first.categories))} like {names}"
    if first.loose:
        return f"{names} themes"
    return _LEADS.get(first.kind, "") + names


def describe_style(
    events: Sequence[Event], catalogue: Catalogue, brief: bool = False
) -> dict[str, str]:
    """Describe how a user rates, with a sentence for each aspect (see `Style.aspect`).

    The `level` is always there, unless there are no ratings. The `spread` and the `steps` are
    there only if they stand out. A `brief` level gives just the usual rating.
    """
    scale = catalogue.scale
    mean = catalogue.mean_rating
    if scale is None or mean is None:
        return {}
    ratings, offsets = ratings_and_offsets(events, mean)
    if not ratings:
        return {}
    if brief:
        level = f"Usually gives a rating of about {scale.snap(fmean(ratings)):g}"
    elif catalogue.one_person:
        level = _level_on_scale(fmean(ratings), scale)
    else:
        level = _level_against_crowd(fmean(ratings), fmean(offsets), scale)

    sentences = {"level": level}
    span = scale.high - scale.low
    if len(ratings) >= 5 and not isinstance(scale, Levels):
        spread = pstdev(ratings) / span
        if spread > 0.26:
            sentences["spread"] = "Uses the whole rating scale"
        elif spread < 0.13:
            sentences["spread"] = "Keeps ratings in a narrow band"
    has_fractions = 0 < scale.step < 1 < span
    if len(ratings) >= 8 and has_fractions and all(rating % 1 == 0 for rating in ratings):
        sentences["steps"] = "Rates in whole numbers"
    return sentences


def _level_against_crowd(usual: float, offset: float, scale: Scale) -> str:
    decimals = _decimals(scale)
    offset = round(offset, decimals)
    if offset > 0:
        generosity = 1
        gap = f"{offset:.{decimals}f} above the crowd"
    elif offset < 0:
        generosity = -1
        gap = f"{-offset:.{decimals}f} below the crowd"
    else:
        generosity = 0
        gap = "in line with the crowd"
    if abs(offset) <= (scale.high - scale.low) / 16:
        generosity = 0
    return f"{_RATERS[generosity]} rater: averages {usual:.{decimals}f}, {gap}"


def _level_on_scale(usual: float, scale: Scale) -> str:
    decimals = _decimals(scale)
    generosity = generosity_on(scale, round(usual, decimals))
    return f"{_RATERS[generosity]} rater: averages {usual:.{decimals}f} out of {scale.high:g}"


def _decimals(scale: Scale) -> int:
    """How many decimals a mean rating is written with: the wider the scale, the fewer."""
    span = scale.high - scale.low
    if span > 40:
        return 0
    return 1 if span > 2 else 2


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
        side, limit = ("under", high) if low == -OPEN else ("over", low)
        amount = f"{limit:f}".rstrip("0").rstrip(".")
        return f"items priced {side} {amount}"
    return subject.loose or subject.label


@lru_cache(maxsize=20_000)
def _quoted_if_ambiguous(name: str) -> str:
    """Quote a name if part of it could be read as an attitude, as in “Never Too Late”."""
    stances = read_stances(f"Likes {name}")
    plain = _PLAIN_NAME.fullmatch(name) and [s.about for s in stances] == [name]
    return name if plain else quoted(name)
