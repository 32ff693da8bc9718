"""How a table begins: its separator, any titles above it, and its header."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode, multimode

from . import limits
from .table import Hints, key

HEADER_ROWS = 60
_LIST_HEADER_ROWS = 4  # further down a list, a word such as "Book" is an entry
_NO_SEPARATOR = "\x1f"
_VALUE = re.compile(r"[-+]?\d[\d.,:/ T-]*")
csv.field_size_limit(max(csv.field_size_limit(), limits.WHOLE_FILE_BYTES))


def split_rows(lines: list[str], separator: str) -> list[tuple[list[str], int]]:
    """Split lines into rows of any width, each with the number of its last line."""
    if separator == "::":
        return [(line.split("::") if line else [], n) for n, line in enumerate(lines, 1)]
    texts = (f"{' '.join(line.split()) if separator == ' ' else line}\n" for line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    return [(row, reader.line_num) for row in reader]


def find_separator(lines: list[str], hints: Hints) -> str:
    """Find the separator: the declared one, or else the one that best splits the first lines.

    The best shows the most known column names, and after that gives the most regular rows.
    """

    def merit(separator: str) -> tuple[int, float]:
        rows = [row for row, _ in split_rows(lines, separator) if any(row)] or [[]]
        width = mode(len(row) for row in reversed(rows))
        headers = (row for row in rows[:HEADER_ROWS] if separator != " " or len(row) == width)
        known = max((known_names(row, hints) for row in headers), default=0)
        regular = round(sum(len(row) == width for row in rows) / len(rows), 1) + 0.1
        return (known if known > 1 else 0), (regular if width > 1 else 0)

    if declared := re.fullmatch(r'"?sep=(.)"?', lines[0]):
        return declared[1]
    best = max(("::", "\t", ";", "|", ","), key=merit)
    if hints.listing and not merit(best)[0]:
        return _separator_of_list(lines, best, hints)
    if any(merit(best)):
        return best
    return " " if any(merit(" ")) else ","


def _separator_of_list(lines: list[str], likeliest: str, hints: Hints) -> str:
    """A list may have one column, whose titles hold spaces, and commas with a space after them."""
    filled = [line for line in lines if line.strip()]
    rows = [row for row, _ in split_rows(filled, likeliest)]
    width = mode(map(len, rows))
    first = [row for row in rows[:_LIST_HEADER_ROWS] if len(row) in (1, width)]
    if any(len(row) > 1 and known_names(row, hints) for row in first):
        return likeliest
    if likeliest != "," and width > 1:
        return likeliest
    if any(known_names(row, hints) for row in first):
        return _NO_SEPARATOR
    words = [line.split() for line in filled]
    if known_names(words[0], hints) and "_" in filled[0] and len(set(map(len, words))) == 1:
        return " "
    text = "\n".join(filled)
    return _NO_SEPARATOR if ", " in text and not re.search(r",\S", text) else ","


def known_names(row: Sequence[str], hints: Hints) -> int:
    """Count the cells of a row that are known names of columns."""
    return len({key(cell) for cell in row if len(cell) < 80} & set(hints.names))


def find_header(rows: Sequence[Sequence[str]], hints: Hints) -> tuple[int, bool, list[str]]:
    """Find the row where a table starts, whether it is a header, and the columns' names."""
    top, headed = _top(rows[:HEADER_ROWS], hints)
    names = list(rows[top])
    below = [row for row in rows[top + headed :][:HEADER_ROWS] if row]
    if headed and re.fullmatch(r"\W*---\W*", "".join(below[0] if below else ())):
        return top + 1, True, column_names(names)  # the rule below a Markdown table's header
    if not headed:
        names = [""] * max(multimode(map(len, below)), default=1)
    elif all(row[0] == str(n) and len(row) == len(names) + 1 for n, row in enumerate(below, 1)):
        # R numbers its rows, and writes no name above those numbers.
        names = ["", *names] if any(row[-1] for row in below) else names
    return top, headed, column_names(names)


def _top(rows: Sequence[Sequence[str]], hints: Hints) -> tuple[int, bool]:
    scores = [known_names(row, hints) for row in rows]
    if max(scores) >= 2:
        return scores.index(max(scores)), True
    if hints.listing:
        width = mode(len(row) for row in reversed(rows) if row)
        first = [n for n, row in enumerate(rows) if any(row)][:_LIST_HEADER_ROWS]
        headers = [n for n in first if scores[n] and len(rows[n]) == width]
        if width == 1 or 0 in headers:
            return (headers[0], True) if headers else (0, False)
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = max(multimode(filter(None, filled)), default=0)
    top = next(n for n, count in enumerate(filled) if count >= usual)
    for n, (row, below) in enumerate(pairwise(rows[: top + 2])):
        if len(row) > 2 and filled[n] == len(row) - 1 and not row[0].strip() and any(below[:1]):
            return n, True  # a pivot table has no name in its corner
    starts = [_shape(row[:2]) for row in rows]
    numbered = all("0" in cell for cell in starts[top]) and starts.count(starts[top]) > 1
    if scores[top] or not (numbered or _is_data(rows[top], rows[top + 1 :])):
        return top, True
    # With no header, a shorter row above is data too if it starts as the others do.
    return [_shape(row[:1]) for row in rows].index(_shape(rows[top][:1])), False


def column_names(row: Sequence[str]) -> list[str]:
    """Tidy a header's cells into names. An empty one is named by its number."""
    names = [" ".join(cell.split()).lstrip("#\ufeff ") for cell in row]
    return [name or str(number) for number, name in enumerate(names, 1)]


def _shape(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"\d+", "0", cell) for cell in cells]


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    return (
        any(_VALUE.fullmatch(cell.strip()) for cell in row)
        or any(_shape(other) == _shape(row) for other in below)
        or any(a == b != "" for other in below for a, b in zip(row, other, strict=False))
    )
