"""Parquet files and DataFrames, whose typed values are spelled out like any other table's."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...domain import TraitscopeError
from ..report import Tally
from .files import SourceFile
from .table import BATCH_ROWS, Batch, SourceTable


class Parquet(SourceTable):
    """A Parquet file. A field of a struct is the column `outer.inner`."""

    def __init__(self, file: SourceFile) -> None:
        on_disk = file.path and not file.name.lower().endswith(".gz")
        self._source = file.path if on_disk else pa.py_buffer(file.whole())
        self._file = file
        fields = self._open().schema_arrow.empty_table().flatten().column_names
        super().__init__(file.name, fields, file)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        file = self._open()
        done = 0
        try:
            for batch in file.iter_batches(BATCH_ROWS, columns=list(wanted)):
                flat = pa.table(batch).flatten()
                done += len(batch)
                self._file.share_read = done / file.metadata.num_rows
                yield {name: as_text(flat[name].combine_chunks()) for name in wanted}
        except (pa.ArrowException, OSError, KeyError) as error:
            raise self._damaged(error) from error

    def _open(self) -> pq.ParquetFile:
        try:
            return pq.ParquetFile(self._source, pre_buffer=False, buffer_size=1 << 20)
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> TraitscopeError:
        cause = str(error).splitlines()[0]
        return TraitscopeError(f"{self._file.name} is a truncated or damaged Parquet file: {cause}")


class Frame(SourceTable):
    """A DataFrame. A named index counts as a column."""

    def __init__(self, name: str, frame: pd.DataFrame) -> None:
        named = [level for level in frame.index.names if level and level not in frame.columns]
        self._frame = frame.reset_index(named) if named else frame
        self.headed = not isinstance(self._frame.columns, pd.RangeIndex)
        labels = [str(label) if self.headed else str(label + 1) for label in self._frame.columns]
        super().__init__(name, labels, None)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        for start in range(0, len(self._frame), BATCH_ROWS):
            rows = self._frame.iloc[start : start + BATCH_ROWS]
            yield {name: _series_text(rows.iloc[:, self.columns.index(name)]) for name in wanted}


def as_text(values: pa.Array) -> pa.Array:
    """Write typed values as the text that a CSV file would hold."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp(values.type.unit))  # UTC, without the zone
    if pa.types.is_floating(values.type):
        # Arrow would write a large whole number, such as an id, with an exponent.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
        digits = pc.if_else(whole, values, None).cast(pa.int64(), safe=False).cast(pa.string())
        others = pc.if_else(pc.is_nan(values), None, values).cast(pa.string())
        return pc.coalesce(digits, others, "")
    try:
        return values.cast(pa.string()).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array(map(_spelled, values.to_pylist()), pa.string())


def _series_text(series: pd.Series) -> pa.Array:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        values = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):  # a column of mixed types
        return pa.array(map(_spelled, series), pa.string())
    return as_text(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)


def _spelled(value: object) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return json.dumps(sorted(value) if isinstance(value, set) else list(value), default=str)
    if isinstance(value, bytes):
        return value.decode() if value.isascii() else value.hex()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) else str(value).encode(errors="replace").decode()
