"""Counts, lists and intervals as they are written in sentences and tables."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

NumberFormat = str | Callable[[float], str]
"""A format specification such as `.0%`, or a function that writes a number."""

# A sentence ends at a stop that is outside quotation marks, since titles have stops of their own.
_FIRST_SENTENCE = re.compile(r"((?:“[^”]*”|[^“])+?[.?!]) (?![a-z])(.+)", re.S)
_SMALL = 0.05
_LARGE = 0.2


def count(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun, such as "1 user" or "1,200 passes".

    Give the `plural` where adding "s" or "es" would be wrong.
    """
    if number == 1:
        return f"1 {noun}"
    if not plural:
        plural = f"{noun}es" if noun.endswith(("s", "ch")) else f"{noun}s"
    return f"{number:,} {plural}"


def listed(names: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """Join names as "a, b and c". Beyond the first `most`, they are only counted."""
    shown = list(names)
    if most is not None and len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}"


def first_sentence(text: str) -> tuple[str, str]:
    """Split a text into its first sentence and the rest."""
    found = _FIRST_SENTENCE.fullmatch(text)
    return (found[1], found[2]) if found else (text, "")


def how_large(gap: float, score: float) -> str:
    """Call a gap "small", "moderate" or "large", by its share of the `score` that it is from."""
    if abs(gap) < _SMALL * abs(score):
        return "small"
    return "moderate" if abs(gap) < _LARGE * abs(score) else "large"


def with_interval(
    value: float | str,
    low: float | None,
    high: float | None,
    number: NumberFormat = ".2f",
    style: Literal["table", "sentence"] = "table",
) -> str:
    """Write a value with its 95% interval, or alone if it has none.

    A table gets "0.25 (0.22 to 0.28)", and a sentence "0.25 (95% interval 0.22 to 0.28)". The
    value may be text that holds the number already, such as "finds 43%".
    """
    text = value if isinstance(value, str) else _written(value, number)
    if low is None or high is None:
        return text
    bounds = f"{_written(low, number)} to {_written(high, number)}"
    if style == "sentence":
        return f"{text} (95% interval {bounds})"
    return f"{text} ({bounds})"


def _written(value: float, number: NumberFormat) -> str:
    if callable(number):
        return number(value)
    return format(value, number)
