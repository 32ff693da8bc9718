"""Memory-mapped views of a stored dataset, so that opening a large one costs next to nothing."""

import errno
import shutil
import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...domain import StorageError, TraitscopeError
from . import layout

_FOLDER = "index-1"
_LEAST_FREE = 1 << 20  # bytes
_LAST_CHARACTER = chr(0x10FFFF)


class Index:
    """Columns by position, and binary search from ids to positions."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / _FOLDER
        if not folder.is_dir():
            raise TraitscopeError("This dataset has been deleted or replaced since it was opened.")
        if not self._folder.is_dir():
            _make(folder, self._folder)
        self.users = self._batches("users")[0].column(0)
        self._items = self._batches("items")
        self._item_starts = np.cumsum([0, *(len(batch) for batch in self._items)])
        self._item_ids = pa.chunked_array([batch.column("id") for batch in self._items])
        self._by_id = self._array("users_by_id")
        self._latest_user: tuple[str, int | None] | None = None
        self.starts = self._array("starts")
        # Callers keep these three, so they are read whole: a mapping would hold its file open.
        self.train_counts = self._copy("train")
        self.popularity = self._copy("popularity")
        self.item_ratings = self._copy("item_ratings")
        self.sampled = self._array("sampled")
        self.events = {name: self._array(f"event_{name}") for name in layout.EVENT_SCHEMA.names}

    def users_starting(self, prefix: str) -> np.ndarray:
        """Positions of the users whose id starts with `prefix`, in any case."""
        folded = _fold(prefix)
        return self._by_id[self._bisect(folded) : self._bisect(folded + _LAST_CHARACTER)]

    def users_containing(self, text: str) -> np.ndarray:
        return pc.indices_nonzero(pc.match_substring(self.users, text, ignore_case=True)).to_numpy()

    def items_named(self, text: str) -> np.ndarray:
        titles = pa.chunked_array([batch.column("title") for batch in self._items])
        titled = pc.match_substring(titles, text, ignore_case=True)
        return pc.indices_nonzero(pc.or_kleene(titled, pc.equal(self._item_ids, text))).to_numpy()

    def user_position(self, user: str) -> int | None:
        latest = self._latest_user  # the work on one user asks for their position many times
        if latest is None or latest[0] != user:
            latest = self._latest_user = user, self._find_user(user)
        return latest[1]

    def _find_user(self, user: str) -> int | None:
        folded = _fold(user)
        for position in self._by_id[self._bisect(folded) :]:
            found = self.users[position].as_py()
            if found == user:
                return int(position)
            if _fold(found) != folded:
                break
        return None

    def item_position(self, item: str) -> int | None:
        ids = self._item_ids
        at = bisect_left(range(len(ids)), item, key=lambda position: ids[position].as_py())
        return at if at < len(ids) and ids[at].as_py() == item else None

    def item_positions(self, items: Sequence[str]) -> np.ndarray:
        """The position of each of many ids, or -1."""
        found = pc.index_in(pa.array(items, pa.string()), self._item_ids.combine_chunks())
        return np.asarray(found.fill_null(-1))

    def item_rows(self, positions: Sequence[int]) -> dict[int, tuple[Any, ...]]:
        """The columns of `ITEM_SCHEMA` for each position."""
        wanted = np.unique(np.asarray(positions, dtype=np.int64))
        if len(wanted) and not 0 <= wanted[0] <= wanted[-1] < self._item_starts[-1]:
            raise IndexError("item position out of range")
        cuts = np.searchsorted(wanted, self._item_starts)
        parts = [
            self._items[n].take(wanted[cuts[n] : cuts[n + 1]] - self._item_starts[n])
            for n in np.flatnonzero(np.diff(cuts))
        ]
        columns = pa.Table.from_batches(parts, layout.ITEM_SCHEMA).columns
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return dict(zip(wanted.tolist(), rows, strict=True))

    def item_titles(self, positions: np.ndarray) -> list[str]:
        titles = pa.chunked_array([batch.column("title") for batch in self._items])
        return list(titles.take(positions).to_pylist())

    def _bisect(self, folded: str) -> int:
        users = self.users
        return bisect_left(self._by_id, folded, key=lambda at: _fold(users[at].as_py()))

    def _array(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self._folder / f"{name}.npy", mmap_mode="r"))

    def _copy(self, name: str) -> np.ndarray:
        values: np.ndarray = np.load(self._folder / f"{name}.npy")
        values.flags.writeable = False
        return values

    def _batches(self, name: str) -> list[pa.RecordBatch]:
        reader = pa.ipc.open_file(pa.memory_map(str(self._folder / f"{name}.arrow")))
        return [reader.get_batch(n) for n in range(reader.num_record_batches)]


def _fold(text: str) -> str:
    """Lower case for ASCII only: the one folding on which Python and Arrow are sure to agree."""
    return text.encode(errors="replace").lower().decode()


def _make(source: Path, target: Path) -> None:
    """Build aside and rename, so that a reader never meets half an index."""
    scratch = Path(tempfile.mkdtemp(prefix=".index-", dir=source))
    try:
        _write(source, scratch)
        scratch.chmod(0o755)
        scratch.rename(target)
    except (OSError, pa.ArrowException, KeyError, ValueError, IndexError) as error:
        if target.is_dir():  # another process got there first
            return
        if _is_full(source, error):
            raise StorageError(
                f"The disk that holds {source} is full. Free some space and try again."
            ) from error
        raise layout.damaged(source, str(error).splitlines()[0]) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _is_full(folder: Path, error: Exception) -> bool:
    """NumPy reports a short write with no error number, so the free space has to tell."""
    if not isinstance(error, OSError):
        return False
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    return error.errno is None and shutil.disk_usage(folder).free < _LEAST_FREE


def _write(source: Path, target: Path) -> None:
    users = pq.read_table(source / layout.USERS).cast(layout.USER_SCHEMA)
    ids = pa.table({"id": users["id"].combine_chunks()})
    with pa.ipc.new_file(target / "users.arrow", ids.schema) as writer:
        writer.write_batch(pa.record_batch([ids["id"].chunk(0)], schema=ids.schema))
    by_id = pc.sort_indices(pc.ascii_lower(ids["id"])).to_numpy().astype(np.int32)
    starts = np.concatenate([[0], np.cumsum(users["events"].to_numpy(), dtype=np.int64)])
    np.save(target / "users_by_id", by_id)
    np.save(target / "starts", starts)
    np.save(target / "train", users["train"].to_numpy().astype(np.int64))

    items = pq.ParquetFile(source / layout.ITEMS)
    with pa.ipc.new_file(target / "items.arrow", layout.ITEM_SCHEMA) as writer:
        for batch in items.iter_batches(32_768):
            writer.write_batch(batch.cast(layout.ITEM_SCHEMA))
    statistics = items.read(["popularity", "rating", "sampled"])
    np.save(target / "popularity", statistics["popularity"].to_numpy())
    np.save(target / "item_ratings", statistics["rating"].to_numpy())
    np.save(target / "sampled", np.flatnonzero(statistics["sampled"].to_numpy()))

    events = pq.ParquetFile(source / layout.EVENTS)
    if events.metadata.num_rows != starts[-1]:
        raise ValueError("its users and its events disagree")
    for field in layout.EVENT_SCHEMA:
        column = events.read([field.name])[0].cast(field.type).to_numpy()
        if field.name == "item" and not 0 <= column.min() <= column.max() < len(statistics):
            raise ValueError("an event names an item that is not there")
        np.save(target / f"event_{field.name}", column)
