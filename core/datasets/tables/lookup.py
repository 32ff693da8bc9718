"""The values that a table states for each key, such as the user of each order."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch, SourceTable
from ..report import ImportReport, Tally
from ..texts import tidy_ids
from .rows import without_point


class Lookup:
    """Finds cells by the `key` column, in the `parts` of one table, which it holds in memory.

    The first row of a key counts, among those that have a value in the column `stating`.
    """

    def __init__(self, parts: Sequence[SourceTable], key: str, stating: str = "") -> None:
        self._parts = parts
        self._key = key
        self._stating = stating or key
        self._keys = pd.Index([], dtype="str")
        self._cells: Batch = {}

    def share_found(self, keys: pa.Array) -> float:
        """Measure the share of these keys that the table has."""
        found = self.cells([self._key], keys)[self._key]
        return float(pc.not_equal(found, "").true_count / max(len(keys), 1))

    def cells(self, columns: Sequence[str], keys: pa.Array) -> Batch:
        """Give each key's cells in these columns. Those of an unknown key are empty."""
        if missing := [name for name in columns if name not in self._cells]:
            self._read(missing)
        places = self._keys.get_indexer(_as_keys(keys))
        rows = pa.array(places, mask=places < 0)
        return {name: self._cells[name].take(rows).fill_null("") for name in columns}

    def _read(self, columns: list[str]) -> None:
        names = list(dict.fromkeys([self._key, self._stating, *columns]))
        pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
        for part in self._parts:
            own = {name: part.column(name) or name for name in names}
            tally = Tally(ImportReport(), "rows", part.name)
            for batch in part.batches(list(own.values()), tally):
                stated = pc.and_(_filled(batch[own[self._key]]), _filled(batch[own[self._stating]]))
                for name in names:
                    pieces[name].append(batch[own[name]].filter(stated))
        whole = {name: pa.chunked_array(pieces[name], pa.string()) for name in names}
        keys = _as_keys(whole[self._key].combine_chunks())
        first = ~keys.duplicated()
        self._keys = keys[first]
        for name in names:
            self._cells[name] = whole[name].filter(pa.array(first)).combine_chunks()


def _filled(cells: pa.Array) -> pa.Array:
    return pc.not_equal(pc.utf8_trim_whitespace(cells), "")


def _as_keys(cells: pa.Array) -> pd.Index:
    return pd.Index(without_point(tidy_ids(cells)).to_numpy(zero_copy_only=False), dtype=object)
