"""A list that is spread over numbered columns, such as `rec_1`, `rec_2` and `rec_3`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...formats.table import Batch, SourceTable, key
from ...report import Tally
from ..names import USUAL
from .lists import ListNames
from .reshaped import Reshaped

_FEWEST = 3  # columns


class Numbered(Reshaped):
    """A table with an item in each of its `places`, seen as a row for each item."""

    def __init__(self, source: SourceTable, places: list[str], others: list[str]) -> None:
        super().__init__(source, [*others, "item"], {"item": "item"})
        self._places = places
        self._others = others
        self.lists = places
        self.left_out = [name for name in source.columns if name not in (*places, *others)]
        self.remark = (
            f"{self.name} has a list of items in '{places[0]}' to '{places[-1]}'. Each entry "
            "counts as a row."
        )

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        others = [name for name in wanted if name in self._others]
        for batch in self.source.batches([*others, *self._places], tally):
            cells = pa.concat_arrays([batch[name] for name in self._places])
            size = len(cells) // len(self._places)
            filled = pc.not_equal(pc.utf8_trim_whitespace(cells), "").to_numpy(zero_copy_only=False)
            row, place = np.nonzero(filled.reshape(len(self._places), size).T)
            entries = {name: batch[name].take(row) for name in others}
            entries["item"] = cells.take(place * size + row)
            yield {name: entries[name] for name in wanted}


def as_numbered(table: SourceTable, told: Mapping[str, str], names: ListNames) -> Numbered | None:
    """View a table as the entries of its numbered columns of items, if it has such columns."""
    if not table.headed or table.column("item") or table.column(told.get("item", "")):
        return None
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for column in table.columns:
        if match := re.fullmatch(r"(\D*)(\d{1,4})", key(column)):
            groups[match[1]][int(match[2])] = column
    for stem, places in groups.items():
        counted = len(places) >= _FEWEST and max(places) <= len(places)
        named = stem in USUAL["item"] or names.wanted.fullmatch(stem)
        if counted and (named or (names.only_lists and len(groups) == 1)):
            numbered = {name for group in groups.values() for name in group.values()}
            others = [name for name in table.columns if name not in numbered]
            return Numbered(table, [places[number] for number in sorted(places)], others)
    return None
