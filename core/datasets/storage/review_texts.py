"""Review texts, kept apart from the events and read by row."""

import threading
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..texts import mended
from . import layout


class ReviewWriter:
    """Appends texts in row groups of exactly `REVIEW_GROUP`, so a row's group is a division."""

    def __init__(self, path: Path) -> None:
        self._writer = pq.ParquetWriter(
            path, layout.REVIEW_SCHEMA, use_dictionary=False, write_statistics=False
        )
        self._waiting = layout.REVIEW_SCHEMA.empty_table()
        self.rows = 0

    def add(self, texts: pa.Array) -> None:
        self.rows += len(texts)
        table = pa.concat_tables([self._waiting, pa.table([texts], schema=layout.REVIEW_SCHEMA)])
        whole = len(table) - len(table) % layout.REVIEW_GROUP
        if whole:
            self._writer.write_table(table.slice(0, whole), row_group_size=layout.REVIEW_GROUP)
        self._waiting = table.slice(whole)

    def close(self) -> None:
        if self._writer.is_open and len(self._waiting):
            self._writer.write_table(self._waiting)
        self._writer.close()


class ReviewReader:
    """Reads a few rows of a reviews file, from any thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: pq.ParquetFile | None = None
        self._lock = threading.Lock()

    def at(self, rows: Iterable[int]) -> list[str]:
        """The text of each row; -1 gives an empty text."""
        groups: dict[int, pa.ChunkedArray] = {}
        texts = []
        for row in rows:
            group, offset = divmod(row, layout.REVIEW_GROUP)
            if row >= 0 and group not in groups:
                groups[group] = self._group(group)
            texts.append(groups[group][offset].as_py() if row >= 0 else "")
        return texts

    def count(self) -> int:
        """Count the reviews, without reading any."""
        try:
            return int(pq.read_metadata(self._path).num_rows)
        except (OSError, pa.ArrowException) as error:
            raise layout.damaged(self._path.parent, "its reviews can't be read") from error

    def tidy_at(self, rows: Iterable[int]) -> list[str]:
        """The same without stray markup and spacing, which an import leaves in place."""
        texts = self.at(rows)
        return mended(pa.array(texts, pa.string()), "review").to_pylist() if any(texts) else texts

    def close(self) -> None:
        """Close the file, until the next read."""
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None

    def _group(self, number: int) -> pa.ChunkedArray:
        with self._lock:
            try:
                self._file = self._file or pq.ParquetFile(self._path, pre_buffer=False)
                return self._file.read_row_group(number, use_threads=False)[0]
            except (OSError, pa.ArrowException) as error:
                raise layout.damaged(self._path.parent, "its reviews can't be read") from error


def copy_used(source: Path, target: Path, rows: np.ndarray) -> np.ndarray:
    """Copy only the reviews that `rows` point at, and return `rows` renumbered."""
    file = pq.ParquetFile(source, pre_buffer=False)
    used = np.sort(rows[rows >= 0])
    groups, firsts = np.unique(used // layout.REVIEW_GROUP, return_index=True)
    writer = ReviewWriter(target)
    for group, wanted in zip(groups, np.split(used, firsts[1:]), strict=False):
        texts = file.read_row_group(int(group), use_threads=False)[0]
        writer.add(texts.take(wanted % layout.REVIEW_GROUP).combine_chunks())
    writer.close()
    return np.where(rows >= 0, np.searchsorted(used, rows), -1).astype(np.int32)
