"""Numbers as people write them: decimal commas, thousands, currencies, stars."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import Fixable, Remedy

DECIMALS = {"point": ".", "comma": ","}
MISSING = frozenset(
    {"", "-", "–", "—", "?", "na", "n/a", "nan", "nat", "null", "none", "nil", "\\n", "unknown"}
)
_UNIT = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|[A-Z]{3}|kr\.?|zł|%)"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?) ?(?:from )?{_UNIT}? ?(?P<sign>[-+]?)"
    r"(?P<digits>\d[\d.,' ]*?|[.,]\d+)(?P<power>[eE][-+]?\d{1,3})?"
    rf" ?(?:{_UNIT}|(?:(?:/|out of|of) ?\d+)? ?(?i:stars?|points?|★)?)(?P<after>[-)]?)"
)
_RANGE = re.compile(r" [-–] .*")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])(\d{2,3}\1)*\d{3}")
_WORDS = dict.fromkeys(("true", "yes", "like", "liked", "up", "positive", "👍"), 1.0)
_WORDS |= dict.fromkeys(("false", "no", "dislike", "disliked", "down", "negative", "👎"), 0.0)
_WORDS |= {"love": 2.0, "loved": 2.0}
_THUMB = re.compile(r"^thumbs?[ _-]?")
_OUT_OF = re.compile(r"\d ?(?:/|out of|of) ?(\d+)\D*$")


def are_verdicts(values: Iterable[str]) -> bool:
    """Whether a column holds nothing but words such as yes, no and thumbs up."""
    said = {_THUMB.sub("", value.strip().lower()) for value in values} - {""}
    return bool(said) and said <= _WORDS.keys()


def is_number(text: str) -> bool:
    """Whether a text is a number, in any of the ways that people write one."""
    return _matched(text) is not None


def check_one_scale(values: Iterable[str], where: str) -> None:
    """Refuse ratings out of different totals, such as 5/5 and 9/10: the totals are not read."""
    examples = {match[1]: text for text in values if (match := _OUT_OF.search(text))}
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise Fixable(
            f"The ratings in {where} are on different scales, such as '{first[:30]}' and "
            f"'{second[:30]}'. Put them on one.",
            Remedy.columns("To do without ratings", rating="none"),
        )


def decimal_mark(values: Iterable[str]) -> str:
    """The mark that most of the telling values use, or nothing if none tells."""
    marks = [_mark(match["digits"]) for match in map(_matched, values) if match]
    return max(".,", key=marks.count) if any(marks) else ""


def read_numbers(texts: pa.Array, decimal: str, where: str, *, words: bool = False) -> np.ndarray:
    """Read numbers, with NaN for anything else. With `words`, yes and no count as 1 and 0."""
    if decimal != ",":
        try:
            numbers = blank_to_null(texts).cast(pa.float64()).to_numpy(zero_copy_only=False)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        except pa.ArrowInvalid:
            decimal = decimal or decimal_mark(texts.unique().to_pylist())
    return each_distinct(texts, lambda text: _number(text, decimal, where, words))


def read_amounts(texts: pa.Array, decimal: str, where: str) -> np.ndarray:
    """Read numbers without their unit, such as `hrs`. A duration such as 01:30:00 is in minutes."""
    if not pc.match_substring_regex(texts, r"[:\pL]").true_count:
        return read_numbers(texts, decimal, where)

    def read(text: str) -> float:
        if clock := re.fullmatch(r"(?:(\d+):)?(\d+):(\d\d)", text):
            return int(clock[1] or 0) * 60 + int(clock[2]) + int(clock[3]) / 60
        return _number(re.sub(r"(?<=\d) ?[a-z]+$", "", text), decimal, where, False)

    return each_distinct(texts, read)


def each_distinct(texts: pa.Array, read: Callable[[str], float]) -> np.ndarray:
    """Read a column as numbers, calling `read` once for each different text."""
    coded = texts.dictionary_encode()
    values = np.array([read(text) for text in coded.dictionary.to_pylist()], np.float64)
    return values[coded.indices.to_numpy()]


def blank_to_null(texts: pa.Array) -> pa.Array:
    """Turn empty texts into missing values."""
    blank = pc.equal(pc.binary_length(texts), 0)
    return pc.if_else(blank, None, texts) if blank.true_count else texts


def _matched(text: str) -> re.Match[str] | None:
    if len(text) > 60:
        return None
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").strip()
    return _NUMBER.fullmatch(_RANGE.sub("", text))


def _mark(digits: str) -> str:
    """The decimal mark that a number can only be using."""
    marks = re.findall("[.,]", digits)
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return marks[-1] if marks and not _GROUPED.fullmatch(digits) else ""


def _number(text: str, decimal: str, where: str, words: bool) -> float:
    if words and (word := _THUMB.sub("", text.strip().lower())):
        if word in _WORDS:
            return _WORDS[word]
        if re.fullmatch("[★⭐*]+½?☆*", word):
            return len(word.rstrip("☆")) - word.count("½") / 2
    if not (match := _matched(text)):
        return math.nan
    digits = match["digits"].strip()
    mark = _mark(digits) or decimal
    if not mark and "," in digits:
        raise Fixable(
            f"'{text}' in {where} is ambiguous.",
            Remedy("decimal", "comma", "If its comma marks decimals"),
            Remedy("decimal", "point", "If it marks thousands"),
        )
    whole, _, fraction = digits.partition(mark or ".")
    if not (whole.isdigit() or not whole or _GROUPED.fullmatch(whole)):
        return math.nan
    try:
        value = float(f"{re.sub('[^0-9]', '', whole)}.{fraction}{match['power'] or ''}")
    except ValueError:
        return math.nan
    negative = match["before"] in ("-", "(") or "-" in (match["sign"], match["after"])
    if math.isinf(value):
        return math.nan
    return -value if negative else value
