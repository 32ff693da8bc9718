"""What every reader offers: named columns of text, in batches."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from ...domain import TraitscopeError
from ..report import ImportReport, Tally
from . import limits
from .files import SourceFile

Batch = dict[str, pa.Array]
BATCH_ROWS = 100_000
HEAD_ROWS = 5_000

_TYPE_SUFFIX = re.compile(r":(token|float)(_seq)?$")


@dataclass(frozen=True)
class Hints:
    """What the caller expects of a file, which helps to find its header.

    `names` are the keys of likely columns. `encoding` is None where the user has no way to give
    one. A `listing` may be one column of entries, with no header unless one of the names shows it.
    """

    names: Collection[str] = ()
    encoding: str | None = ""
    separator: str = ""
    sheet: str = ""
    listing: bool = False


class SourceTable(ABC):
    """A table in a user's file. Every cell is text, and is empty if it is missing.

    Without a header, the columns are named 1, 2, 3 and so on.
    """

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
        self._blank_columns: dict[str, bool] = {}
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
                cells = first.get(name, pa.array([], pa.string()))[:HEAD_ROWS]
                self._head[name] = pa.concat_arrays([cells])  # a slice would keep the whole batch
        return {name: self._head[name] for name in wanted}

    def is_blank(self, column: str) -> bool:
        """Whether a column has no text in any row. It is read only as far as its first text."""
        if column not in self._blank_columns:
            batches = self.batches([column], Tally(ImportReport(), "rows", self.name))
            texts = (pc.utf8_trim_whitespace(batch[column]) for batch in batches)
            self._blank_columns[column] = not any(
                pc.not_equal(some, "").true_count for some in texts
            )
        return self._blank_columns[column]

    def column(self, name: str) -> str | None:
        """The column of this name, in any case or spacing."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if key(column) == key(name) != ""), None)


@lru_cache(4_096)
def key(name: str) -> str:
    """Reduce a column's name to its key: `User ID`, `userId` and `user_id:token` give `userid`."""
    name = _TYPE_SUFFIX.sub("", unicodedata.normalize("NFKC", name).strip())
    name = re.sub(r"(?<=\w)\s*[(\[].*[)\]]$", "", name)
    return re.sub(r"[\W_]", "", name).casefold()


def batch_of(rows: Sequence[Sequence[str]], places: dict[str, int]) -> Batch:
    """Turn rows into a batch of columns. `places` has each column's position by its name."""
    return {name: pa.array([row[at] for row in rows], pa.string()) for name, at in places.items()}


def _distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
