"""Columns that Spark and Hive write into the names of folders, such as `model=als/part-0.csv`."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

import pyarrow as pa

from ...formats.table import Batch, SourceTable
from ...report import Tally

_FOLDER = re.compile(r"([^/=]+)=([^/]*)/")


class _Partition(SourceTable):
    """A table with further columns, each of which has one value throughout."""

    def __init__(self, source: SourceTable, values: dict[str, str]) -> None:
        super().__init__(source.name, [*source.columns, *values], source.file)
        self.headed = source.headed
        self._source = source
        self._values = values

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        own = [name for name in wanted if name not in self._values] or self._source.columns[:1]
        for batch in self._source.batches(own, tally):
            size = len(batch[own[0]])
            batch |= {name: pa.repeat(value, size) for name, value in self._values.items()}
            yield {name: batch[name] for name in wanted}


def with_partitions(table: SourceTable) -> SourceTable:
    """Give a table the columns that its folders name, if they name any."""
    folders = _FOLDER.findall(table.name)
    values = {name: unquote(value) for name, value in folders if not table.column(name)}
    return _Partition(table, values) if values else table
