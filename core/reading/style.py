"""Reads a rating style: what a text says about how someone rates, whatever the item."""

import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from ..domain import Scale
from .engagement import as_ratings
from .grammar.cues import masked
from .grammar.limits import normalise_limits

_NUMBER = r"(-?\d+(?:\.\d+)?)"
# A word that shows a text to be about rating.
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
_FINE = re.compile(r"\bin fine steps\b", re.I)
# The beginnings of words that describe a way of rating, and so are not the name of a subject.
STYLE_WORDS = re.compile(
    r"\b(generous|lenient|harsh|strict|tough|critic|rater|scale|half|whole|point|number|"
    r"impress|kind|refus|default|usual|mean|crowd|drop|cap|top|high|low|hand|dip|stingy|best|max|ceiling|floor)",
    re.I,
)
_LIMIT = re.compile(r"\b(over|under) (\d+(?:\.\d+)?)(?!\d| (?:above|below))", re.I)
# A word for a highest rating (group 1), or for a lowest.
_CAP = re.compile(
    r"\b(?:(caps?|capped|tops? out|max\w*|highest|ceiling|the most|best)|lowest|floor)\b", re.I
)
_NO_OFFSET = re.compile(r"\bin line with the crowd\b", re.I)


@dataclass(frozen=True, slots=True)
class Style:
    """How someone uses the rating scale, whatever the item.

    `usual` is their typical rating, and `offset` how far they rate above other users.
    `generosity` is 1 for generous and -1 for harsh, and `spread` is 1 for the whole scale and -1
    for a narrow band; 0 means that the text does not say. With `whole` they give only whole
    numbers, and with `fine` any step. They never rate above `ceiling` or below `floor`.
    """

    usual: float | None = None
    offset: float | None = None
    generosity: int = 0
    spread: int = 0
    whole: bool = False
    fine: bool = False
    ceiling: float | None = None
    floor: float | None = None

    @property
    def gist(self) -> str:
        """The style in a few words, such as "harsh, never above 3"."""
        parts = []
        if self.generosity:
            parts.append("generous" if self.generosity > 0 else "harsh")
        if self.usual is not None:
            parts.append(f"usually {self.usual:g}")
        if self.offset is not None:
            parts.append(f"{self.offset:+g} against the crowd")
        if self.ceiling is not None:
            parts.append(f"never above {self.ceiling:g}")
        if self.floor is not None:
            parts.append(f"never below {self.floor:g}")
        if self.spread:
            parts.append("over the whole scale" if self.spread > 0 else "in a narrow band")
        if self.whole:
            parts.append("in whole numbers")
        if self.fine:
            parts.append("in fine steps")
        return ", ".join(parts)

    @property
    def aspect(self) -> str:
        """What the style is mainly about: the `spread` of ratings, their `steps` or `level`."""
        if self.spread:
            return "spread"
        if self.whole or self.fine:
            return "steps"
        return "level"


@lru_cache(maxsize=2_000)
def read_style(text: str) -> Style | None:
    """Return the rating style that a text states, or None if it states none.

    "Rates horror low" also gives a style here. `TraitReader` tells that from a general habit.
    """
    text = normalise_limits(masked(as_ratings(text)))
    if not RATES.search(text):
        return None
    ceiling, floor = _ceiling_and_floor(text)
    # The figures of an offset or a limit must not be taken for the usual rating.
    figures = _USUAL.search(_LIMIT.sub(";", _OFFSET.sub("", text)))
    states_usual = figures and _asserted(_USUAL, text) > 0
    usual = None
    if figures and states_usual and not _WIDE.search(text):
        usual = fmean(float(figure) for figure in figures.groups() if figure)

    generosity = _asserted(_GENEROUS, text) - _asserted(_HARSH, text)
    if not generosity and not states_usual and ceiling is None and floor is None:
        generosity = _asserted(_HIGH, text) - _asserted(_LOW, text)
    spread = _asserted(_WIDE, text) - _asserted(_NARROW, text)
    style = Style(
        usual=usual,
        offset=_offset(text),
        generosity=max(-1, min(1, generosity)),
        spread=max(-1, min(1, spread)),
        whole=_asserted(_WHOLE, text) > 0,
        fine=_asserted(_FINE, text) > 0,
        ceiling=ceiling,
        floor=floor,
    )
    return None if style == Style() else style


def generosity_on(scale: Scale, usual: float) -> int:
    """Judge a usual rating by the scale alone, for when there are no other users to compare with.

    It is generous (1) in the top quarter of the scale, harsh (-1) in the lower half, and else 0.
    """
    level = (usual - scale.low) / (scale.high - scale.low or 1)
    if level >= 0.75:
        return 1
    if level < 0.5:
        return -1
    return 0


def _offset(text: str) -> float | None:
    """The stated distance from other users' ratings: -0.4 for "0.4 below the crowd"."""
    if _NO_OFFSET.search(text):
        return 0.0
    offset = _OFFSET.search(text)
    if not offset:
        return None
    distance = float(offset[1])
    return distance if offset[2].lower() == "above" else -distance


def _ceiling_and_floor(text: str) -> tuple[float | None, float | None]:
    """The highest and lowest ratings given. "Never over 3" and "always under 3" are ceilings."""
    ceiling = floor = None
    for limit in _LIMIT.finditer(text):
        is_over = limit[1].lower() == "over"
        if is_over == _is_denied(text, limit.start()):
            ceiling = float(limit[2])
        else:
            floor = float(limit[2])
    if ceiling is None and floor is None:
        cap = _CAP.search(text)
        figures = re.findall(_NUMBER, text)
        if cap and len(figures) == 1:
            figure = float(figures[0])
            return (figure, None) if cap[1] else (None, figure)
    return ceiling, floor


def _is_denied(text: str, place: int) -> bool:
    """Whether a negation comes before this position in the same clause."""
    return bool(_NOT.search(re.split(r"[,;:]| and | but ", text[:place])[-1]))


def _asserted(pattern: re.Pattern[str], text: str) -> int:
    """1 if the text says it, -1 if the same clause denies it, and 0 if it is not there."""
    match = pattern.search(text)
    if not match:
        return 0
    return -1 if _is_denied(text, match.start()) else 1
