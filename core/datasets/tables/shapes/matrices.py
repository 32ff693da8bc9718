"""Users by items, with a rating or an amount in some of the cells."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...formats.table import Batch, SourceTable, key
from ...report import Tally
from ...values.numbers import MISSING
from .. import sample
from ..names import KNOWN_NAMES, USUAL, is_demographic
from .reshaped import Reshaped

_JESTER = 99  # stands for unrated
_LEADING = 3  # columns before the numbers, such as an id and a name
_CORNERS = ("1", "unnamed0", "index")  # what an empty first cell of the header is called
_EMPTY = pa.array(sorted(MISSING))


class Matrix(Reshaped):
    """A matrix of users by items, seen as a row for each filled cell.

    `names` has the id of each column. Rows are named by `ids`, or counted from `first`.
    """

    in_order = False

    def __init__(
        self, source: SourceTable, names: dict[str, str], ids: str, blank: int | None, first: int
    ) -> None:
        super().__init__(source, ["user", "item", "rating"], {"user": "user", "item": "item"})
        self._names = names
        self._ids = ids
        self._blank = blank
        self._first = first
        self.skip = 0  # rows that hold the names
        self._by_item = key(ids) in (*USUAL["item"], *USUAL["title"][:-2])
        self.left_out = [name for name in source.columns if name != ids and name not in names]
        rows, columns = ("item", "user") if self._by_item else ("user", "item")
        code = "" if blank is None else f" or {blank}"
        self.remark = (
            f"{self.name} was read as a matrix, with a row for each {rows} and a column for each "
            f"{columns}. A cell that is empty{code} is no event; every other counts as a row."
        ) + ("" if ids else f" Ids that it lacks are numbers from {first}.")

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        done = 0
        names = pa.array(self._names.values(), pa.string())
        skip = self.skip
        blank = r"^0+([.,]0*)?$" if self._blank == 0 else rf"^{self._blank}([.,]0*)?$"
        for batch in self.source.batches([*filter(None, [self._ids]), *self._names], tally):
            batch = {name: cells[skip:] for name, cells in batch.items()}
            skip = 0
            cells = pc.utf8_trim_whitespace(pa.concat_arrays([batch[n] for n in self._names]))
            size = len(cells) // len(names)
            empty = pc.is_in(pc.utf8_lower(cells), _EMPTY)
            if self._blank is not None:
                empty = pc.or_(empty, pc.match_substring_regex(cells, blank))
            row, column = np.nonzero(
                ~empty.to_numpy(zero_copy_only=False).reshape(len(names), size).T
            )
            counted = pa.array(self._first + done + np.arange(size)).cast(pa.string())
            pair = [batch.get(self._ids, counted).take(row), names.take(column)]
            user, item = pair[::-1] if self._by_item else pair
            long = {"user": user, "item": item, "rating": cells.take(column * size + row)}
            done += size
            yield {name: long[name] for name in wanted}


def as_matrix(table: SourceTable, told: Mapping[str, str], first: int) -> Matrix | None:
    """View a table as a matrix, if it is one. Rows and columns without ids count from `first`."""
    seen = sample.searched(table)
    if table.ragged or len(seen) < 4:
        return None
    skip = int(not table.headed and _has_names_on_top(table, seen))
    leading = _leading(table, seen, skip)
    body = [name for name in seen if name not in leading]
    if len(body) < (3 if leading and table.headed else 5) or not _are_cells(table, body, skip):
        return None
    ids = next(
        (
            n
            for n in (table.column(told.get("user", "")), *leading)
            if n in leading and _are_ids(table, n)
        ),
        "",
    )
    if leading and not ids:
        return None
    names = [n for n in table.columns if n not in leading and not is_demographic(n)]
    blank = _blank(np.array([sample.numbers(table, name)[skip:] for name in body[1:]]))
    if blank == _JESTER and not ids and _counts_ratings(table, names):
        del names[0]
    grid = np.array([sample.numbers(table, name)[skip:] for name in body if name in names])
    if not _holds_feedback(grid, blank):
        return None
    labels = names if table.headed else [str(first + n) for n in range(len(names))]
    if table.headed and ids == "1":  # the corner took the name of the column `1`
        labels = ["1" if label == "1 (2)" else label for label in labels]
    if skip:
        labels = [cells[0].as_py() for cells in table.head(names).values()]
    matrix = Matrix(table, dict(zip(names, labels, strict=True)), ids, blank, first)
    matrix.skip = skip
    return matrix


def _has_names_on_top(table: SourceTable, seen: list[str]) -> bool:
    """A header of numeric ids passes for data, but for its corner: empty, or a word."""
    corner, *top = (
        cells[0].as_py().strip() if len(cells) else "" for cells in table.head(seen).values()
    )
    return (
        not corner[-1:].isdigit()
        and all(top)
        and len(set(top)) == len(top) >= 4
        and (not corner or sample.is_numeric(table, seen[0]))
    )


def _leading(table: SourceTable, seen: list[str], skip: int) -> list[str]:
    words = [n for n in seen[:_LEADING] if sample.share(table, n, r"\pL|\d[-/:]\d") > 0.5]
    leading = seen[: seen.index(words[-1]) + 1] if words else []
    values = sample.numbers(table, seen[0])
    named = table.headed and (key(seen[0]) in KNOWN_NAMES or key(seen[0]) in _CORNERS)
    rising = len(values) > 4 and bool(np.all(np.diff(values) > 0))
    unique = len(values) > 10 and len(np.unique(values)) == len(values) and not np.any(values % 1)
    return leading or (
        seen[:1] if skip or named or rising or (unique and values.max() > 100) else []
    )


def _are_ids(table: SourceTable, name: str) -> bool:
    values = sample.filled(table, name)
    return len(values.unique()) == len(values) and sample.share(table, name, sample.DATE) < 0.5


def _are_cells(table: SourceTable, body: list[str], skip: int) -> bool:
    if table.headed and sum(key(name) in KNOWN_NAMES for name in body) > len(body) / 10:
        return False
    read = sum(np.count_nonzero(~np.isnan(sample.numbers(table, name)[skip:])) for name in body)
    return bool(read > 0.95 * sum(len(sample.filled(table, name)) - skip for name in body))


def _blank(grid: np.ndarray) -> int | None:
    """What stands for no event, besides an empty cell."""
    if np.any(grid == _JESTER) and not np.any((np.abs(grid) > 10) & (grid != _JESTER)):
        return _JESTER
    if np.mean(grid == -1) > 0.2 and not np.any((grid < 0) & (grid != -1)) and np.any(grid > 1):
        return -1
    return 0 if np.sum(grid == 0) > np.isnan(grid).sum() else None


def _counts_ratings(table: SourceTable, names: list[str]) -> bool:
    """Jester's first column is how many jokes the user rated."""
    table.head(names)
    counts, *cells = (sample.numbers(table, name) for name in names)
    return bool(np.mean(np.sum(np.array(cells) != _JESTER, axis=0) == counts) > 0.9)


def _holds_feedback(grid: np.ndarray, blank: int | None) -> bool:
    """Small numbers throughout, or gaps even in the first columns, where a log has its ids."""
    empty = np.isnan(grid) | (grid == blank)
    small = not np.any(np.abs(grid[~empty]) > 10)
    return grid.shape[1] > 1 and (small or bool(empty.mean() > 0.3 and empty[:2].any(axis=1).all()))
