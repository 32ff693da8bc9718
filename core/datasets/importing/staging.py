"""Clean rows on their way into a dataset. They wait on disk, so a log need not fit in memory."""

import glob
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...domain import TraitscopeError
from ..storage import layout
from ..storage.review_texts import ReviewWriter
from .returns import Ledger

_SQL_MEMORY = "600MB"
_BATCH = 250_000
_EVENTS = pa.schema(
    [
        ("user", pa.string()),
        ("item", pa.string()),
        ("rating", pa.float64()),
        ("time", pa.float64()),
        ("review", pa.int32()),
        ("review_hash", pa.uint64()),
        ("part", pa.int8()),
    ]
)


def stable_hash(text: str) -> str:
    """SQL for the first 64 bits of the MD5 of `text`: unlike `hash`, the same in every version."""
    return f"('0x' || md5({text})[:16])::UBIGINT"


class Staging:
    """Takes batches of events and items, then offers events by column and items to SQL."""

    def __init__(self, folder: Path) -> None:
        import duckdb

        self.folder = folder
        self.scratch = folder / ".staging"
        self.scratch.mkdir(parents=True)
        self.sql = duckdb.connect(
            config={
                "memory_limit": _SQL_MEMORY,
                "temp_directory": str(self.scratch / "spill"),
                "autoinstall_known_extensions": False,
            }
        )
        self.sql.execute("SET enable_progress_bar = false")
        plain = {"use_dictionary": False, "write_statistics": False}
        self._events = pq.ParquetWriter(self.scratch / "events", _EVENTS, **plain)
        self._items = pq.ParquetWriter(self.scratch / "items", layout.CONTENT_SCHEMA, **plain)
        self.reviews = ReviewWriter(self.scratch / "reviews")
        # One batch is written while the next is read.
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self.n_events = 0
        self.n_items = 0
        self.items_repeat = False
        self.ledger = Ledger()
        self.unrated: list[slice] = []  # rows whose ratings proved to be none

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        import duckdb

        self._writer.shutdown()
        self._close_files()
        self.sql.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
        if isinstance(error, MemoryError | duckdb.OutOfMemoryException | duckdb.IOException):
            raise TraitscopeError(
                f"The import ran out of memory or disk space ({str(error).partition(chr(10))[0]}). "
                "Nothing was stored. Free some, or import a part of the log."
            ) from error

    def add_events(self, columns: dict[str, pa.Array]) -> None:
        """Columns `user` and `item`, and any of `rating`, `time`, `review` and `part`.

        A column `units` says how much each event bought, which a return may undo.
        """
        if "units" in columns:
            self.ledger.bought.append((self.n_events, np.asarray(columns["units"], np.float32)))
        self.n_events += len(columns["user"])
        self._wait()
        self._writing = self._writer.submit(self._write_events, columns)

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write_events(self, columns: dict[str, pa.Array]) -> None:
        size = len(columns["user"])
        rows = np.full(size, -1, np.int32)
        hashes = np.zeros(size, np.uint64)
        if "review" in columns:
            texts = columns["review"].cast(pa.string())
            written = pc.greater(pc.binary_length(texts), 0).fill_null(False)
            texts = texts if written.true_count == size else texts.filter(written)
            at = np.flatnonzero(written.to_numpy(zero_copy_only=False))
            rows[at] = self.reviews.rows + np.arange(len(at))
            hashed = self.sql.from_arrow(pa.table({"text": texts})).select(stable_hash("text"))
            hashes[at] = hashed.to_arrow_table()[0].to_numpy()
            self.reviews.add(texts)
        columns = columns | {"review": pa.array(rows), "review_hash": pa.array(hashes)}
        self._events.write_table(_filled(columns, _EVENTS, size))

    def add_items(self, columns: dict[str, pa.Array], *, repeating: bool = False) -> None:
        """The column `id`, and any others of `CONTENT_SCHEMA`.

        `repeating` is for items taken from a table of events, where repeats are no fault.
        """
        self.items_repeat |= repeating
        self._items.write_table(_filled(columns, layout.CONTENT_SCHEMA, len(columns["id"])))
        self.n_items += len(columns["id"])

    def finish(self) -> None:
        """End the input. In the views `events` and `items`, `row` is the order of arrival."""
        self._wait()
        self._close_files()
        pa.default_memory_pool().release_unused()  # before ordering, when memory is at its peak
        for name in ("events", "items"):
            rows = self.sql.read_parquet(
                glob.escape(str(self.scratch / name)), file_row_number=True
            )
            rows.select("* RENAME (file_row_number AS row)").create_view(name)

    def event_column(self, name: str) -> pa.ChunkedArray:
        with pq.ParquetFile(self.scratch / "events", pre_buffer=False) as file:
            batches = file.iter_batches(_BATCH, columns=[name], use_threads=False)
            return pa.chunked_array([batch[0] for batch in batches], _EVENTS.field(name).type)

    def _close_files(self) -> None:
        self._events.close()
        self._items.close()
        self.reviews.close()


def _filled(columns: dict[str, pa.Array], schema: pa.Schema, size: int) -> pa.Table:
    arrays = [
        columns[field.name].cast(field.type)
        if field.name in columns
        else pa.nulls(size, field.type)
        for field in schema
    ]
    return pa.table(arrays, schema=schema)
