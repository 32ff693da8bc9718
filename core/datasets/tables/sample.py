"""What the first rows of a table say about its columns."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import HEAD_ROWS, SourceTable, key
from ..values.numbers import MISSING, read_numbers
from .names import is_demographic

DATE = (
    r"^\d+[-/.]\d+[-/.]\d+|^\d\d? [A-Za-z]+,? \d{4}|^[A-Za-z]+ \d\d?, \d{4}|"
    r"^\d\d?-[A-Za-z]{3}-\d\d|^\d{4} ?[年년] ?\d\d? ?[月월]"
)
# What databases write for "never".
_NO_DATE = r"^(000[01]|1899|1900|1970|9999)|[/.](0001|1899|1900|1970|9999)\b"
_FLAG = r"(?i)^(-?[01]([.,]0+)?|true|false|yes|no|y|n|t|f)$"
# Far quicker to compile than Unicode's class of letters, and near enough.
_LETTER = r"[A-Za-z\x{c0}-\x{10ffff}]"
_SEARCHED = 60
NULLS = pa.array(["", "NULL", "null", "NaN", "nan", "N/A", "#N/A", "\\N", "None"])
_MISSING = pa.array(sorted(MISSING))


def searched(table: SourceTable) -> list[str]:
    """The columns whose values may be looked at. They are read together, in one pass."""
    names = [name for name in table.columns[:_SEARCHED] if not is_demographic(name)]
    if names:
        table.head(names)
    return names


def cells(table: SourceTable, column: str) -> pa.Array:
    """Read a column's first cells, without surrounding spaces."""
    return pc.utf8_trim_whitespace(table.head([column])[column])


def filled(table: SourceTable, column: str) -> pa.Array:
    """Read those of a column's first cells that have a value."""
    texts = cells(table, column)
    return texts.filter(pc.invert(pc.is_in(pc.utf8_lower(texts), _MISSING)))


def has_rows(table: SourceTable) -> bool:
    """Whether a table has any row below its header."""
    return any(len(cells(table, name)) for name in (searched(table) or table.columns)[:1])


def is_empty(table: SourceTable, column: str) -> bool:
    """Whether a table has rows, and none of them has a value in this column."""
    first = cells(table, column)
    if not len(first) or pc.is_in(first, NULLS).false_count:
        return False
    return len(first) < HEAD_ROWS or table.is_blank(column)


def is_unique(table: SourceTable, column: str) -> bool:
    """Whether a column differs in every row."""
    return len(distinct(table, column)) == len(filled(table, column))


def counts_rows(table: SourceTable, column: str) -> bool:
    """Whether a column numbers the rows, as pandas and R do when they save a table."""
    steps = np.diff(numbers(table, column))
    return len(steps) >= 10 and bool(np.all(steps == 1))


def distinct(table: SourceTable, column: str) -> list[str]:
    """List the different values among a column's first cells."""
    return list(filled(table, column).unique().to_pylist())


def share(table: SourceTable, column: str, pattern: str) -> float:
    """Of the cells that have a value, the share that matches."""
    texts = filled(table, column)
    pattern = pattern.replace(r"\pL", _LETTER)
    return pc.match_substring_regex(texts, pattern).true_count / max(len(texts), 1)


def numbers(table: SourceTable, column: str) -> np.ndarray:
    """A number for each row, or NaN. Rough as to decimal marks, but enough to judge a column."""
    texts = pc.replace_substring_regex(cells(table, column), r"^(-?\d+),(\d\d?)$", r"\1.\2")
    return read_numbers(texts, ".", column, words=True)


def is_numeric(table: SourceTable, column: str) -> bool:
    """Whether nearly all of a column's values are numbers."""
    return share(table, column, r"^[-+]?\d[\d.,]*([eE][-+]?\d+)?$") > 0.9


def is_flag(table: SourceTable, column: str) -> bool:
    """Whether nearly all of a column's values are words such as yes and no."""
    return share(table, column, _FLAG) > 0.98


def dated(table: SourceTable, column: str) -> pa.Array:
    """Mark which of a column's first cells hold a date."""
    return are_dates(cells(table, column))


def are_dates(texts: pa.Array) -> pa.Array:
    """Which cells of a column of times have one, in words or as a number."""
    texts = pc.utf8_trim_whitespace(texts)
    dates = pc.match_substring_regex(texts, rf"{DATE}|^[1-9]\d{{4,}}(\.\d+)?$")
    return pc.and_not(dates, pc.match_substring_regex(texts, _NO_DATE))


def is_wordy(table: SourceTable, column: str) -> bool:
    """Whether a column holds names such as `Alien`, as opposed to codes such as `i42`."""
    return share(table, column, r"^\D*\pL{3}\D*$|\pL \S") > 0.7


def repeats(table: SourceTable, column: str) -> bool:
    """Whether a column's values recur, as ids in a log do."""
    return len(distinct(table, column)) <= 0.8 * len(filled(table, column))


def comes_in_runs(table: SourceTable, column: str) -> bool:
    """Whether each of a column's values has one long run of rows, as users often have."""
    values = filled(table, column)
    runs = 1 + pc.not_equal(values[1:], values[:-1]).true_count
    return bool(runs == len(values.unique()) <= len(values) / 3)


def variation(table: SourceTable, by: str, column: str) -> tuple[int, int]:
    """How many ids recur in the first rows, and with how many of them the column varies."""
    head = table.head([by, column])
    seen = defaultdict(list)
    for name, value in zip(head[by].to_pylist(), head[column].to_pylist(), strict=True):
        if name and value.strip():
            seen[name].append(key(value))
    repeated = [values for values in seen.values() if len(values) > 1]
    return len(repeated), sum(len(set(values)) > 1 for values in repeated)
