"""Reading what a text says about how someone rates, whatever the item."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

from ..domain import Scale
from .cues import masked
from .engagement import as_ratings
from .limits import plain_limits

_NUMBER = r"(-?\d+(?:\.\d+)?)"
RATES = re.compile(
    r"\b(rat(?:er|es?|ings?)|scores?|scorer|stars?|marks|scale|critic|reviewer|grader|(?:over|under)rates|"
    r"please|impress|"
    r"marker|grades?|judge|(?:giv(?:es?|ing)|gave|awards?|hands? out)(?=(?: [a-z]+){0,4} \d))\b",
    re.I,
)
_OFFSET = re.compile(_NUMBER + r"(?: \w+)? (above|below) (?:the crowd|others|average)", re.I)
_USUAL = re.compile(
    r"(?:averag\w+(?: rating)?(?: of| is)?|"
    r"giv(?:es?|ing)(?: (?:almost|nearly))?(?: (?:everything|all|most\w*)(?: [a-z]+)?)?(?: an?)?|"
    r"usually|mostly|"
    r"rates?(?: [a-z]+){1,3}|between|around|about) "
    + _NUMBER
    + r"(?:\s*(?:-|–|to|or|and)\s*(\d+(?:\.\d+)?))?",
    re.I,
)
_GENEROUS = re.compile(
    r"\b(generous\w*|lenient\w*|overrates|forgiving|kind(?:ly)?(?! of)|soft|"
    r"easy(?:going)?|easily (?:pleased|impressed))\b",
    re.I,
)
_HARSH = re.compile(
    r"\b(harsh\w*|strict\w*|tough|underrates|stingy|"
    r"severe\w*|picky|demanding|sparing\w*|"
    r"critic(?:al\w*)?|hard to (?:please|impress))\b",
    re.I,
)
_HIGH = re.compile(
    r"\b(high(?:ly)?|top|full marks|5 stars?|"
    r"gives? a 5|fives|above (?:\w+ )?(?:mean|average)\w*)\b",
    re.I,
)
_LOW = re.compile(r"\b(low|poorly|below (?:\w+ )?(?:mean|average)\w*)\b", re.I)
_NOT = re.compile(r"\b(not|never|rarely|seldom|hardly|no|nothing|refuses|cannot|\w+n't)\b", re.I)
_WIDE = re.compile(
    r"\b((?:whole|full|entire) (?:rating )?(?:scale|range)|polari[sz]\w+|extremes?)\b", re.I
)
_NARROW = re.compile(r"\b(narrow|middle|much the same|consistent|close together)\b", re.I)
_WHOLE = re.compile(r"\bwhole (?:numbers|stars|points)\b", re.I)
STYLE_WORDS = re.compile(
    r"\b(generous|lenient|harsh|strict|tough|critic|rater|scale|half|whole|point|number|"
    r"impress|kind|refus|default|usual|mean|crowd|drop|cap|top|high|low|hand|dip|stingy|best|max|ceiling|floor)",
    re.I,
)
_LIMIT = re.compile(r"\b(over|under) (\d+(?:\.\d+)?)(?!\d| (?:above|below))", re.I)
_CAP = re.compile(
    r"\b(?:(caps?|capped|tops? out|max\w*|highest|ceiling|the most|best)|lowest|floor)\b", re.I
)
_LEVEL = re.compile(r"\bin line with the crowd\b", re.I)


@dataclass(frozen=True, slots=True)
class Style:
    """`usual` is a typical rating, `offset` a distance from other users', and `whole` whether only
    whole numbers are given. `generosity` and `spread` are -1, 0 or 1. No rating is above
    `ceiling` or below `floor`."""

    usual: float | None = None
    offset: float | None = None
    generosity: int = 0
    spread: int = 0
    whole: bool = False
    ceiling: float | None = None
    floor: float | None = None

    @property
    def gist(self) -> str:
        """Such as "harsh, never above 3"."""
        parts = (
            {-1: "harsh", 0: "", 1: "generous"}[self.generosity],
            "" if self.usual is None else f"usually {self.usual:g}",
            "" if self.offset is None else f"{self.offset:+g} against the crowd",
            "" if self.ceiling is None else f"never above {self.ceiling:g}",
            "" if self.floor is None else f"never below {self.floor:g}",
            {-1: "in a narrow band", 0: "", 1: "over the whole scale"}[self.spread],
            "in whole numbers" if self.whole else "",
        )
        return ", ".join(filter(None, parts))

    def words_alone(self) -> "Style":
        return replace(self, usual=None, offset=None)

    @property
    def aspect(self) -> str:
        return "spread" if self.spread else "steps" if self.whole else "level"


@lru_cache(maxsize=2_000)
def read_style(text: str) -> Style | None:
    """None if the text says nothing of rating. "Rates horror low" also gives a style here."""
    text = plain_limits(masked(as_ratings(text)))
    if not RATES.search(text):
        return None
    offset = _OFFSET.search(text)
    usual = _USUAL.search(_LIMIT.sub(";", _OFFSET.sub("", text)))
    ceiling, floor = _limits(text)
    generosity = _asserted(_GENEROUS, text) - _asserted(_HARSH, text)
    stated = usual and _asserted(_USUAL, text) > 0
    if not (generosity or stated) and (ceiling, floor) == (None, None):
        generosity = _asserted(_HIGH, text) - _asserted(_LOW, text)
    shift = float(offset[1]) * (1 if offset[2].lower() == "above" else -1) if offset else None
    style = Style(
        usual=fmean(float(n) for n in usual.groups() if n)
        if usual and stated and not _WIDE.search(text)
        else None,
        offset=0.0 if _LEVEL.search(text) else shift,
        generosity=max(-1, min(1, generosity)),
        spread=max(-1, min(1, _asserted(_WIDE, text) - _asserted(_NARROW, text))),
        whole=_asserted(_WHOLE, text) > 0,
        ceiling=ceiling,
        floor=floor,
    )
    return None if style == Style() else style


def generosity_on(scale: Scale, usual: float) -> int:
    """1, 0 or -1 for a usual rating, where there is only the scale to hold it against."""
    level = (usual - scale.low) / (scale.high - scale.low or 1)
    return (level >= 0.75) - (level < 0.5)


def _limits(text: str) -> tuple[float | None, float | None]:
    """The ceiling and the floor. "Never over 3" and "always under 3" both give a ceiling of 3."""
    found: dict[bool, float] = {}
    for limit in _LIMIT.finditer(text):
        found[(limit[1].lower() == "over") == _is_denied(text, limit.start())] = float(limit[2])
    cap = _CAP.search(text)
    figures = re.findall(_NUMBER, text)
    if cap and not found and len(figures) == 1:
        found[bool(cap[1])] = float(figures[0])
    return found.get(True), found.get(False)


def _is_denied(text: str, place: int) -> bool:
    return bool(_NOT.search(re.split(r"[,;:]| and | but ", text[:place])[-1]))


def _asserted(pattern: re.Pattern[str], text: str) -> int:
    """1 if the text says it, -1 if the same clause denies it, and 0 if it is not there."""
    match = pattern.search(text)
    if not match:
        return 0
    return -1 if _is_denied(text, match.start()) else 1


def sounds_like_style(text: str) -> bool:
    return read_style(text) is not None
