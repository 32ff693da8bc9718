"""Reading what a text says about how someone rates, whatever the item."""

import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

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
    """`usual` is a typical rating, `offset` a distance from other users', and `whole` whether only
    whole numbers are given. `generosity` and `spread` are -1, 0 or 1."""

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
    """None if the text says nothing of rating. "Rates horror low" also gives a style here."""
    text = masked(text)
    if not _RATES.search(text):
        return None
    offset, usual = _OFFSET.search(text), _USUAL.search(_OFFSET.sub("", text))
    generosity = _asserted(_GENEROUS, text) - _asserted(_HARSH, text) or _asserted(
        _HIGH, text
    ) - _asserted(_LOW, text)
    shift = float(offset[1]) * (1 if offset[2].lower() == "above" else -1) if offset else None
    style = Style(
        usual=fmean(float(n) for n in usual.groups() if n)
        if usual and _asserted(_USUAL, text) > 0
        else None,
        offset=0.0 if _LEVEL.search(text) else shift,
        generosity=max(-1, min(1, generosity)),
        spread=max(-1, min(1, _asserted(_WIDE, text) - _asserted(_NARROW, text))),
        whole=_asserted(_WHOLE, text) > 0,
    )
    return None if style == Style() else style


def _asserted(pattern: re.Pattern[str], text: str) -> int:
    """1 if the text says it, -1 if the same clause denies it, and 0 if it is not there."""
    match = pattern.search(text)
    if not match:
        return 0
    return -1 if _NOT.search(re.split(r"[,;:]| and | but ", text[: match.start()])[-1]) else 1


def sounds_like_style(text: str) -> bool:
    return read_style(text) is not None
