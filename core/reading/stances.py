"""Splitting a sentence into stances: what each clause is for or against. Needs no catalogue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from .cues import Cue, find_cues, is_name, masked, sentiment_cues
from .words import names_something, word_list, words

_CLAUSE_BREAK = re.compile(
    r"[;!?\n]|(?<!\b[A-Z])(?<!\b[DMS][rt])\.(?=\s|$)|"
    r"\b(but|however|although|though|yet|whereas|while|except|unless|apart from|other than|"
    r"without|with no|rather than|instead of|more than(?! \W?\d)|"
    r"because|since(?! \d))\b|,\s*(?=(?:not|never|no)\b)"
)
_EXCEPTIONS = ("except", "unless", "apart from", "other than", "without", "with no")
_COMPARISONS = ("rather than", "instead of", "more than")
_REASONS = ("because", "since")
_ASIDES = (*_COMPARISONS, *_REASONS)
_CONJUNCTION = re.compile(r",|\b(?:and|or)\b")
_PREFERS = re.compile(
    r"\b(?:prefer\w*|favou?rs?)\b(?!\s+(?:not\s+)?to\b).+?\b(over|to)\b(?! \W?\d)", re.I
)
_TOKEN = re.compile(r"[^\W_]+(?:'\w+)?")
# "Rates horror highly" (group a), or "gives horror low marks" (group b).
RATING_PHRASE = re.compile(
    r"\b(?:rat(?:e|es|ed|ing)|scores?|marks)\b.*?\b(?P<a>highly|higher|high|generously|well|"
    r"favou?rably|positively|lower|low|poorly|harshly|down|badly|unfavou?rably|negatively|"
    r"(?:above|below)(?=[ -][\w' ]*(?:average|usual|mean)))\b|"
    r"\b(?P<b>higher|high|top|good|lower|low|poor|bad)\s+(?:ratings|marks|scores)\b",
    re.I,
)
_PRAISE = ("high", "generous", "well", "favo", "positive", "top", "good", "above")
_GIVEN = re.compile(
    r"\b(?:rat(?:es?|ed|ings?)|scores?|giv(?:es?|ing)|gave|awards?|gets?)\b\D*?"
    r"(?<![$€£\d.])(\d{1,3}(?:\.\d+)?)(?![\ds])(?:\+| ?(?:/|out of) ?\d+)?",
    re.I,
)
_OR_MORE = re.compile(r"(?<=\d)(?: stars?)? (?:or|and) (?:higher|more|above|up|lower|less|below)\b")
_SHIFT = re.compile(
    r"^.*?\b(?:shift|mov|drift|switch)\w*(?: away)? from (.+?) to(?:wards?)? ([^.;]+)", re.I
)
# These deny only the phrase that follows: "a low tolerance for", but not "low budgets".
_LOCAL_NEGATION = re.compile(
    r"\b(?:low|limited|minimal|scant|(?:hard|difficult|fails?|slow) to) (?:\w+ly )?$", re.I
)
_AT_LEAST = re.compile(r"\bat least$", re.I)
_DEFAULT_ATTITUDE = (0.25, 0.3)


@dataclass(frozen=True, slots=True)
class Stance:
    """An attitude to what `about` names. `affinity` moves choices and `liking` moves ratings.

    `rating` is a rating that the text names, whose meaning depends on the dataset's scale. It is
    `assumed` where no word gave a direction.
    """

    about: str
    affinity: float
    liking: float
    rating: float | None = None
    assumed: bool = False

    @property
    def polarity(self) -> float:
        """Whichever of affinity and half the liking is larger in size, with its sign."""
        return self.affinity if abs(self.affinity) >= abs(self.liking) / 2 else self.liking / 2


@lru_cache(maxsize=20_000)
def read_stances(text: str) -> tuple[Stance, ...]:
    """ "Likes X but not Y" gives two stances. A text with no cue is a mild liking."""
    if _SHIFT.match(masked(text)):
        text = _SHIFT.sub(r"Prefers \2 over \1", text)
    text = _OR_MORE.sub("", text)
    mask = masked(text)
    cues = find_cues(mask)
    stances: list[Stance] = []
    last = None
    for start, end, connective in _clauses(mask, cues):
        own = [cue for cue in cues if start <= cue.start < end]
        stance = _stance(text, mask, start, end, own, connective, last)
        if _names_something(stance.about):
            stances.append(stance)
        elif (
            stances
            and (stance.affinity, stance.liking) != _DEFAULT_ATTITUDE
            and connective not in _ASIDES
        ):
            # "Often picks horror but rates it low": this clause is about the last one's subject.
            stance = replace(stance, about=stances[-1].about)
            if (stances[-1].affinity, stances[-1].liking) == _DEFAULT_ATTITUDE:
                stances.pop()
            stances.append(stance)
        last = stance
    return tuple(stances)


def _names_something(about: str) -> bool:
    return any(names_something(word) for word in words(about))


def _clauses(mask: str, cues: list[Cue]) -> Iterator[tuple[int, int, str]]:
    """The start, end and leading connective of each clause that holds one attitude."""
    cuts = [(m.start(), m.end(), m[1] or "") for m in _CLAUSE_BREAK.finditer(mask)]
    for match in _PREFERS.finditer(mask):
        if not any(match.start() < cut[0] < match.end() for cut in cuts):
            cuts.append((*match.span(1), "rather than"))
    marks = sorted(
        [(c.start, c.end) for c in cues] + [m.span() for m in RATING_PHRASE.finditer(mask)]
    )
    for (_, left), (right, _) in pairwise(marks):
        conjunctions = list(_CONJUNCTION.finditer(mask, left, max(left, right)))
        if conjunctions and not any(left <= cut[0] < right for cut in cuts):
            cuts.append((*conjunctions[-1].span(), ""))
    position, connective = 0, ""
    for start, end, word in [*sorted(cuts), (len(mask), len(mask), "")]:
        if mask[position:start].strip(" ,"):
            yield position, start, connective
            connective = ""
        position, connective = end, word or connective


def _stance(
    text: str,
    mask: str,
    start: int,
    end: int,
    cues: list[Cue],
    connective: str,
    last: Stance | None,
) -> Stance:
    spans = [(cue.start, cue.end) for cue in cues]
    rated = RATING_PHRASE.search(mask, start, end)
    if rated:
        spans.append(rated.span("a" if rated["a"] else "b"))
    rating = None if rated else _GIVEN.search(mask, start, end)
    if rating:
        spans.append((rating.start(1), rating.end()))
    elif not cues and not rated:
        cues = sentiment_cues(mask, start, end)
        spans += [(cue.start, cue.end) for cue in cues]
    denials = [found for cue in cues if (found := _LOCAL_NEGATION.search(mask, start, cue.start))]
    spans += [found.span() for found in denials[:1]]
    negations, intensity = len(denials[:1]), 1.0
    for token in _TOKEN.finditer(mask, start, end):
        word = token[0].lower()
        if any(a <= token.start() < b for a, b in spans) or is_name(mask, *token.span()):
            continue
        if word in word_list("negators") and not _AT_LEAST.search(mask, 0, token.end()):
            # In "loves films that are not violent" the negation is not about the loving.
            if cues and token.start() > cues[-1].end + 1 and word != "less":
                spans += [(token.start(), end)] if word != "nor" else []
                continue
            negations += word != "nor"
        elif word in word_list("stronger"):
            intensity = 1.5
        elif word in word_list("weaker"):
            intensity = 0.5
        else:
            continue
        spans.append(token.span())
    about = _without(text, start, end, spans)
    if rated:
        sign = 1 if (rated["a"] or rated["b"]).lower().startswith(_PRAISE) else -1
        affinity, liking = 0.03 * sign, 0.7 * sign
    elif cues:
        affinity, liking = _combined(cues)
    elif last and connective in _EXCEPTIONS + _COMPARISONS:
        affinity, liking = (
            _negated(last.affinity, last.liking) if connective in _EXCEPTIONS else (-0.2, -0.2)
        )
        negations = 0
    elif (
        last and connective in ("", *_REASONS) and not negations and mask[start - 1] not in ".!?;\n"
    ):
        affinity, liking = last.affinity, last.liking
    else:
        affinity, liking = _DEFAULT_ATTITUDE
    if negations % 2:
        affinity, liking = _negated(affinity, liking)
    if connective in _REASONS:
        intensity *= 0.3
    liking = round(max(-1.2, min(1.2, liking * intensity)), 4)
    value = float(rating[1]) if rating and not negations else None
    assumed = not (cues or rated or rating or last or negations)
    return Stance(about, _intensified(affinity, intensity), liking, value, assumed)


def _combined(cues: list[Cue]) -> tuple[float, float]:
    """ "Hates watching" and "prefers to avoid" are both against."""
    against = [cue for cue in cues if cue.affinity < 0]
    chosen = against[0] if against else cues[0]
    return chosen.affinity, chosen.liking


def _negated(affinity: float, liking: float) -> tuple[float, float]:
    if affinity > 0:
        return (-0.55, -0.6) if affinity > 0.05 else (-affinity, -liking)
    return min(0.12, -affinity), -liking / 4


def _intensified(affinity: float, intensity: float) -> float:
    size = 1 - (1 - abs(affinity)) ** intensity
    return round(size if affinity > 0 else -size, 4)


def _without(text: str, start: int, end: int, spans: list[tuple[int, int]]) -> str:
    parts = []
    for left, right in sorted(spans):
        parts.append(text[start:left])
        start = max(start, right)
    return " ".join(" ".join([*parts, text[start:end]]).split()).strip(" ,.:")
