"""Times in any usual spelling, as Unix seconds. A time without a zone is taken as UTC."""

import math
import re
import warnings
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ...domain import Fixable, Remedy
from .numbers import blank_to_null, each_distinct, read_numbers

DATE_ORDERS = ("day-first", "month-first")
CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([AaPp])\.?[Mm]\.?)?"
_OFFSET = r"\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?)?"
_CLOCK = re.compile(CLOCK + _OFFSET)
_UNGROUPED = re.sub(r"\((?!\?)", "(?:", _CLOCK.pattern)
_SPLIT = rf"^(?P<day>.*?)(?:(?:T|,? +(?:at )?)(?P<clock>{_UNGROUPED}))?$"
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)(?:\2|,) ?(\d{4}|\d\d)\b(.*)")
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "BST": 1, "JST": 9}
_DAY = 86_400
_SERIAL_1970 = 25_569
_LATEST = 7.3e9  # the year 2201
# Below this (March 1973), numbers give an order of events and not their dates.
EARLIEST_DATE = 1e8


class Times:
    """Reads one column of times. `rescan` reads it again, to settle the order of day and month."""

    def __init__(
        self, where: str, head: pa.Array, order: str, rescan: Callable[[], Iterator[pa.Array]]
    ) -> None:
        self._where = where
        self._rescan = rescan
        self._order = order
        self._told = bool(order)
        numbers = read_numbers(head, ".", where)
        self._kind = _kind(numbers[~np.isnan(numbers)])

    def read(self, texts: pa.Array) -> np.ndarray:
        """NaN for what is not a possible time."""
        values = blank_to_null(texts)
        for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            try:
                typed = values.cast(kind)
            except pa.ArrowInvalid:
                continue
            if kind == pa.float64():
                return _possible(self._from_numbers(typed.to_numpy(zero_copy_only=False)))
            return _possible(typed.cast(pa.int64()).to_numpy(zero_copy_only=False) / 1e6)
        numeric = pc.match_substring_regex(texts, r"^-?\d+([.,]\d+)?([eE][-+]?\d+)?$")
        numbers = pc.replace_substring(pc.if_else(numeric, texts, None), ",", ".")
        seconds = self._from_numbers(numbers.cast(pa.float64()).to_numpy(zero_copy_only=False))
        parts = _split(pc.if_else(numeric, "", texts))
        spelled = each_distinct(parts.field("day"), self._day)
        spelled += each_distinct(parts.field("clock"), _clock)
        return _possible(np.where(np.isnan(seconds), spelled, seconds))

    def _from_numbers(self, numbers: np.ndarray) -> np.ndarray:
        if self._kind == "serial":
            return np.round((numbers - _SERIAL_1970) * _DAY)
        if self._kind == "digits":
            return each_distinct(pa.array(np.nan_to_num(numbers)), _packed_date)
        if self._kind == "order":
            return numbers
        # Seconds, milliseconds, microseconds and nanoseconds lie a thousandfold apart.
        units = np.select([numbers >= 1e17, numbers >= 1e14, numbers >= 1e11], [1e9, 1e6, 1e3], 1)
        return np.where(numbers > 0, numbers / units, np.nan)

    def _day(self, text: str) -> float:
        if match := _DAY_AND_MONTH.fullmatch(text):
            first = int(match[1])
            second = int(match[3])
            year = int(match[4])
            if year < 100:
                year += 2000 if year < 70 else 1900
            if first != second and _is_date(first, second):
                self._settle(text, _shown_order(text))
            day, month = (first, second) if self._order == "day-first" else (second, first)
            text = f"{year}-{month:02}-{day:02}{match[5]}"
            if month > 12:
                return math.nan
        return _spelled_date(text)

    def _settle(self, text: str, shown: str) -> None:
        if not self._order:
            self._order = shown or self._look_ahead(text)
        if shown and shown != self._order and not self._told:
            raise Fixable(
                f"The dates in {self._where} mix two orders: '{text}' is {shown}, but others are "
                f"{self._order}. Correct the file.",
                *(
                    Remedy("dates", order, f"To keep only the times that are {order}")
                    for order in DATE_ORDERS
                ),
            )

    def _look_ahead(self, text: str) -> str:
        for texts in self._rescan():
            for day in _split(pc.utf8_trim_whitespace(texts)).field("day").unique().to_pylist():
                if shown := _shown_order(day):
                    return shown
        if "." in text[:3]:  # nobody writes the month first with dots
            return "day-first"
        raise Fixable(
            f"The dates in {self._where} are ambiguous: '{text}' may have the day or the month "
            "first, and no date in the column tells.",
            Remedy("dates", "day-first", "If the day comes first"),
            Remedy("dates", "month-first", "If the month does"),
        )


def _split(texts: pa.Array) -> pa.StructArray:
    return pc.extract_regex(pc.replace_substring_regex(texts, r"[\pZ\s]+", " "), _SPLIT)


def _is_date(first: int, second: int) -> bool:
    return 1 <= min(first, second) <= 12 and max(first, second) <= 31


def _shown_order(text: str) -> str:
    match = _DAY_AND_MONTH.fullmatch(text)
    if not match or not _is_date(int(match[1]), int(match[3])):
        return ""
    if int(match[1]) > 12:
        return "day-first"
    return "month-first" if int(match[3]) > 12 else ""


def _kind(numbers: np.ndarray) -> str:
    if not len(numbers):
        return "epoch"
    low, middle, high = np.quantile(numbers, [0.05, 0.5, 0.95], method="nearest")
    if low >= 25_000 and high < 60_000:
        return "serial"
    if not any(math.isnan(_packed_date(number)) for number in (low, middle, high)):
        return "digits"
    return "order" if high < EARLIEST_DATE else "epoch"


def _packed_date(number: object) -> float:
    """Read a date that is written as bare digits: 2020, 20200131 or 20200131093000."""
    digits = f"{number:.0f}"
    form = {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}.get(len(digits))
    try:
        if form and "1975" <= digits[:4] <= "2100":
            return datetime.strptime(digits, form).replace(tzinfo=UTC).timestamp()
    except ValueError:
        pass
    return math.nan


def _spelled_date(text: str) -> float:
    if not text or len(text) > 80:
        return math.nan
    text = re.sub(r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", r"\1-\2-\3", text)
    zones = {name: hours * 3600 for name, hours in _ZONES.items()}
    try:
        with warnings.catch_warnings(action="error"):
            moment = parser.parse(text, default=datetime(1, 1, 1), tzinfos=zones)
        # The default year shows through when the text has none.
        return (
            moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment.year > 1 else math.nan
        )
    except (ValueError, ArithmeticError, Warning):
        return math.nan


def _clock(text: str) -> float:
    if not (match := _CLOCK.fullmatch(text)):
        return 0.0
    hour = int(match[1])
    minute = int(match[2])
    second = float((match[3] or "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        return math.nan
    if match[4]:
        hour = hour % 12 + 12 * (match[4] in "Pp")
    offset = int(match[6] or 0) * 3600 + int(match[7] or 0) * 60
    return hour * 3600 + minute * 60 + second + (offset if match[5] == "-" else -offset)


def _possible(seconds: np.ndarray) -> np.ndarray:
    return np.where(
        np.abs(seconds) < _LATEST, np.round(np.clip(seconds, -_LATEST, _LATEST), 3), np.nan
    )
