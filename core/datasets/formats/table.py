"""What every reader offers: named columns of text, in batches."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import multimode

import pyarrow as pa

from ...domain import TraitscopeError
from ..report import ImportReport, Tally
from . import limits
from .files import SourceFile

Batch = dict[str, pa.Array]
BATCH_ROWS = 100_000
HEAD_ROWS = 5_000
HEADER_ROWS = 60

_VALUE = re.compile(r"[-+]?\d[\d.,:/ T-]*")
_TYPE_SUFFIX = re.compile(r":(token|float)(_seq)?$")


@dataclass(frozen=True)
class Hints:
    """`names` are keys of columns that may well be there; they give the header row away.

    `encoding` is None where the user has no way to give one. A `listing` has no header unless
    one of the names shows it.
    """

    names: Collection[str] = ()
    encoding: str | None = ""
    separator: str = ""
    sheet: str = ""
    listing: bool = False


class Table(ABC):
    """Every cell is text, empty if missing. Without a header, columns are named 1, 2, 3…"""

    headed = True
    ragged = False  # no header, and lines that differ in length: see `fields`

    def __init__(self, name: str, columns: Sequence[str], file: SourceFile | None) -> None:
        if len(columns) > limits.COLUMNS:
            raise TraitscopeError(
                f"{name} has {len(columns):,} columns; the limit is {limits.COLUMNS:,}. A log has "
                "one row for each event, with a column for the user and one for the item."
            )
        self.name = name
        self.columns = _distinct(columns)
        self.file = file
        self._head: Batch = {}
        self.head_report = ImportReport()  # of the rows that `head` had to leave out or mend

    @abstractmethod
    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        """The wanted columns from the first row on. Rows that can't be read go to `tally`."""

    def fields(self, tally: Tally) -> Iterator[pa.Array]:
        """Each row as a list of all its cells, even those past the last column."""
        for batch in self.batches(self.columns, tally):
            rows = zip(*(cells.to_pylist() for cells in batch.values()), strict=True)
            yield pa.array(rows, pa.list_(pa.string()))

    def head(self, wanted: Sequence[str]) -> Batch:
        """The first few thousand rows."""
        if not set(wanted) <= set(self._head):
            names = list(dict.fromkeys([*self._head, *wanted]))
            self.head_report = ImportReport()
            batches = self.batches(names, Tally(self.head_report, "rows", self.name))
            first = next((batch for batch in batches if len(batch[names[0]])), {})
            for name in names:
                self._head[name] = first.get(name, pa.array([], pa.string()))[:HEAD_ROWS]
        return {name: self._head[name] for name in wanted}

    def column(self, name: str) -> str | None:
        """The column of this name, in any case or spacing."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if key(column) == key(name) != ""), None)


def key(name: str) -> str:
    """`User ID`, `userId` and `user_id:token` all give `userid`."""
    name = _TYPE_SUFFIX.sub("", unicodedata.normalize("NFKC", name).strip())
    name = re.sub(r"(?<=\w)\s*[(\[].*[)\]]$", "", name)
    return re.sub(r"[\W_]", "", name).casefold()


def known_names(row: Sequence[str], hints: Hints) -> int:
    return len({key(cell) for cell in row if len(cell) < 80} & set(hints.names))


def find_header(rows: Sequence[Sequence[str]], hints: Hints) -> tuple[int, bool, list[str]]:
    """Where the table starts, below any titles; whether that row is a header; and the columns."""
    top, headed = _top(rows[:HEADER_ROWS], hints)
    names, below = list(rows[top]), [row for row in rows[top + headed :][:HEADER_ROWS] if row]
    if headed and re.fullmatch(r"\W*---\W*", "".join(below[0] if below else ())):
        return top + 1, True, column_names(names)  # the rule below a Markdown table's header
    if not headed:
        names = [""] * max(multimode(map(len, below)), default=1)
    elif all(row[0] == str(n) and len(row) == len(names) + 1 for n, row in enumerate(below, 1)):
        names = [""] * any(row[-1] for row in below) + names  # R writes no name above its rows'
    return top, headed, column_names(names)


def _top(rows: Sequence[Sequence[str]], hints: Hints) -> tuple[int, bool]:
    scores = [known_names(row, hints) for row in rows]
    if max(scores) >= 2 or hints.listing:
        return scores.index(max(scores)), any(scores)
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
    names = [" ".join(cell.split()).lstrip("#\ufeff ") for cell in row]
    return [name or str(number) for number, name in enumerate(names, 1)]


def batch_of(rows: Sequence[Sequence[str]], places: dict[str, int]) -> Batch:
    return {name: pa.array([row[at] for row in rows], pa.string()) for name, at in places.items()}


def _shape(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"\d+", "0", cell) for cell in cells]


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    return (
        any(_VALUE.fullmatch(cell.strip()) for cell in row)
        or any(_shape(other) == _shape(row) for other in below)
        or any(a == b != "" for other in below for a, b in zip(row, other, strict=False))
    )


def _distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
