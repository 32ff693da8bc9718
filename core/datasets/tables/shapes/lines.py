"""A line for each user: their id, then their items, as LightGCN's files have it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....domain import Fixable, Remedy
from ...formats.table import HEAD_ROWS, Batch, SourceTable
from ...report import ImportReport, Tally
from .. import sample
from .reshaped import Reshaped

_ID = re.compile(r"[A-Za-z_]*\d\w*:?")
_WIDEST_LOG = 7


class ItemLines(Reshaped):
    """A table with a line for each user, seen as a row for each of their items."""

    def __init__(self, source: SourceTable) -> None:
        super().__init__(source, ["1", "2"], {"user": "1", "item": "2"})
        self.remark = (
            f"Each line of {self.name} was read as a user followed by their items. Each item "
            "counts as a row."
        )

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        for lines in _fields(self.source, tally):
            cells = lines.flatten()
            line = pc.list_parent_indices(lines).to_numpy()
            first = np.diff(line, prepend=-1) > 0
            owner = np.flatnonzero(first)[np.cumsum(first) - 1]
            items = ~first & pc.not_equal(cells, "").to_numpy(zero_copy_only=False)
            bare = first.sum() - len(np.unique(line[items]))
            tally.count("dropped", "a line with no items", bare)
            users = pc.utf8_rtrim(cells.take(owner[items]), ":")
            batch = {"1": users, "2": cells.filter(pa.array(items))}
            yield {name: batch[name] for name in wanted}


def as_lines(table: SourceTable, told: Mapping[str, str]) -> ItemLines | None:
    """View a table as lines of items, if that is its shape."""
    if table.headed or (1 < len(table.columns) <= _WIDEST_LOG and not table.ragged):
        return None
    first = next(filter(len, _fields(table, Tally(ImportReport(), "rows", table.name))), None)
    rows = first[:HEAD_ROWS].to_pylist() if first else []
    lines = list(filter(None, ([cell for cell in row if cell.strip()] for row in rows)))
    lengths = Counter(map(len, lines))
    if not lengths or max(lengths) <= 4:
        return None
    users = [line[0] for line in lines]
    items = [item for line in lines for item in line[1:]]
    coded = all(map(_ID.fullmatch, items))
    unique = len(set(users)) == len(users)
    gappy = any(a == "" != b for row in rows for a, b in pairwise(row))
    uneven = not gappy and len(lengths) > 2 and max(lengths.values()) < 0.6 * len(lines)
    varied = sum(len(set(line[1:])) for line in lines) > 0.7 * len(items)
    if not (uneven or (coded and unique and varied)):
        return None
    shaped = ItemLines(table)
    if not (unique and (coded or set(users).isdisjoint(items))) and told.get("user") != "1":
        shaped.doubt = Fixable(
            f"The lines of {table.name} differ in length, and may not start with a user. Baskets "
            "that name no user can't be used.",
            Remedy.columns("If each line is a user followed by their items", user="1"),
        )
    return shaped


def as_even_lines(table: SourceTable, told: Mapping[str, str]) -> ItemLines | None:
    """View lines of one length as lists. A ranking with a row for each item repeats its users."""
    if table.headed or "item" in told or len(table.columns) < 3:
        return None
    if not sample.is_unique(table, "1"):
        return None
    places = sample.searched(table)[1:]
    coded = all(sample.share(table, name, f"^{_ID.pattern}$") == 1 for name in places)
    varied = all(len(sample.distinct(table, name)) > 1 for name in places)
    # pandas numbers the rows before the users, whose rows then come in runs.
    rising = np.diff(sample.numbers(table, places[-1])) == 1
    numbered = sample.repeats(table, "2") and rising.mean() > 0.5
    return ItemLines(table) if coded and varied and not numbered else None


def _fields(table: SourceTable, tally: Tally) -> Iterator[pa.Array]:
    """Where no two lines are of one length, spaces may not have been taken for the separator."""
    whole = len(table.columns) == 1 and not table.ragged
    for lines in table.fields(tally):
        if whole:
            lines = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.binary_join(lines, " ")))
        yield lines
