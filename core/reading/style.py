"""Rating style: how it shows in a window, how it is worded, and how it is read back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean, pstdev

from ..domain import Event, Scale
from .cues import masked

_NUMBER = r"(-?\d+(?:\.\d+)?)"
_RATES = re.compile(
    r"\b(rat(?:er|es?|ings?)|scores?|scorer|stars?|marks|scale|critic|reviewer|grader|please)\b",
    re.I,
)
_OFFSET = re.compile(_NUMBER + r"(?: \w+)? (above|below) (?:the crowd|others|average)", re.I)
_USUAL = re.compile(
    r"(?:averag\w+(?: rating)?(?: of| is)?|"
    r"giv(?:es?|ing)(?: (?:everything|all|most)(?: [a-z]+)?)?|"
    r"rates?(?: [a-z]+){1,3}|between|around|about) "
    + _NUMBER
    + r"(?:\s*(?:-|–|to|or|and)\s*(\d+(?:\.\d+)?))?",
    re.I,
)
_GENEROUS = re.compile(r"\b(generous\w*|lenient\w*|easy to please|easily pleased)\b", re.I)
_HARSH = re.compile(r"\b(harsh\w*|strict\w*|tough|stingy|critic(?:al\w*)?|hard to please)\b", re.I)
_HIGH = re.compile(r"\b(high(?:ly)?|top|full marks)\b", re.I)
_LOW = re.compile(r"\b(low|poorly)\b", re.I)
_NOT = re.compile(r"\b(not|never|rarely|seldom|\w+n't)\b", re.I)
_WIDE = re.compile(
    r"\b((?:whole|full|entire) (?:rating )?(?:scale|range)|polari[sz]\w+|extremes?)\b", re.I
)
_NARROW = re.compile(r"\b(narrow|middle|much the same|consistent|close together)\b", re.I)
_WHOLE = re.compile(r"\bwhole (?:numbers|stars|points)\b", re.I)
STYLE_WORDS = re.compile(
    r"\b(generous|lenient|harsh|strict|tough|critic|rater|scale|half|whole|point|number)", re.I
)
_LEVEL = re.compile(r"\bin line with the crowd\b", re.I)


@dataclass(frozen=True, slots=True)
class Style:
    """What a text says of rating. `generosity` and `spread` are -1, 0 or 1."""

    usual: float | None = None
    offset: float | None = None
    generosity: int = 0
    spread: int = 0
    whole: bool = False

    @property
    def aspect(self) -> str:
        return "spread" if self.spread else "steps" if self.whole else "level"


@lru_cache(maxsize=20_000)
def read_style(text: str) -> Style | None:
    """None of a text that says nothing of rating. Whether it names a subject is not asked."""
    text = masked(text)
    if not _RATES.search(text):
        return None
    offset, usual = _OFFSET.search(text), _USUAL.search(_OFFSET.sub("", text))
    generosity = _said(_GENEROUS, text) - _said(_HARSH, text) or _said(_HIGH, text) - _said(
        _LOW, text
    )
    shift = float(offset[1]) * (1 if offset[2].lower() == "above" else -1) if offset else None
    style = Style(
        usual=fmean(float(n) for n in usual.groups() if n)
        if usual and _said(_USUAL, text) > 0
        else None,
        offset=0.0 if _LEVEL.search(text) else shift,
        generosity=max(-1, min(1, generosity)),
        spread=max(-1, min(1, _said(_WIDE, text) - _said(_NARROW, text))),
        whole=_said(_WHOLE, text) > 0,
    )
    return None if style == Style() else style


def _said(pattern: re.Pattern[str], text: str) -> int:
    """1 if the text says it, -1 if the same clause denies it, and 0 if it is not there."""
    match = pattern.search(text)
    if not match:
        return 0
    return -1 if _NOT.search(re.split(r"[,;:]| and | but ", text[: match.start()])[-1]) else 1


def sounds_like_style(text: str) -> bool:
    return read_style(text) is not None


def crowd_rating(event: Event, mean: float) -> float:
    """What the others gave the item, leaning on the dataset's mean where they are few."""
    item = event.item
    if item.rating is None or event.rating is None:
        return mean
    if item.popularity is None:
        return item.rating
    others = max(item.popularity - 1, 0)
    total = item.rating * item.popularity - event.rating if others else 0.0
    return (total + 2 * mean) / (others + 2)


def describe_style(
    events: Sequence[Event], scale: Scale, mean: float, brief: bool = False
) -> dict[str, str]:
    """A sentence for each aspect of rating that stands out: level, spread and steps."""
    rated = [(e.rating, crowd_rating(e, mean)) for e in events if e.rating is not None]
    if not rated:
        return {}
    ratings, span = [rating for rating, _ in rated], scale.high - scale.low
    digits = 0 if span > 40 else 1 if span > 2 else 2
    offset = round(fmean(rating - crowd for rating, crowd in rated), digits)
    usual = f"averages {fmean(ratings):.{digits}f}"
    kind = "A generous" if offset > span / 16 else "A harsh" if offset < -span / 16 else "An even"
    gap = f"{abs(offset):.{digits}f} {'above' if offset > 0 else 'below'} the crowd"
    said = {"level": f"{kind} rater: {usual}, {gap if offset else 'in line with the crowd'}"}
    if brief:
        said["level"] = f"Usually gives a rating of about {scale.snap(fmean(ratings)):g}"
    if len(ratings) >= 5:
        spread = pstdev(ratings) / span
        if spread > 0.26:
            said["spread"] = "Uses the whole rating scale"
        elif spread < 0.13:
            said["spread"] = "Keeps ratings in a narrow band"
    if len(ratings) >= 8 and 0 < scale.step < 1 < span and all(r % 1 == 0 for r in ratings):
        said["steps"] = "Rates in whole numbers"
    return said
