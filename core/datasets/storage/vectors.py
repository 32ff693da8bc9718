"""The files of item vectors. They are made when first needed, and go along with a subset."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from ...domain import Item, Scale
from .. import liking_vectors
from ..item_vectors import learn_vectors
from . import layout
from .index import Index


class StoredVectors:
    """The `ItemVectors` of the dataset in `folder`; none, if it has no such file."""

    def __init__(
        self, folder: Path, index: Index, items_at: Callable[[Iterable[int]], list[Item]]
    ) -> None:
        self._items_at = items_at
        self._positions, self.vectors = _read(folder, layout.VECTORS)
        try:
            self.titles = index.item_titles(self._positions)
        except (pa.ArrowException, IndexError) as error:
            raise layout.damaged(folder, f"{layout.VECTORS} is unreadable") from error
        positions, self.liking = _read(folder, layout.LIKING)
        if not len(positions):
            self.liking = np.zeros((len(self._positions), liking_vectors.WIDTH), np.float32)
        elif not np.array_equal(positions, self._positions):
            raise layout.damaged(folder, f"{layout.LIKING} does not match {layout.VECTORS}")

    def item(self, row: int) -> Item:
        return self._items_at([self._positions[row]])[0]

    def liking_at(self, positions: Iterable[int]) -> np.ndarray:
        """Give the liking vectors of the items at these positions, and zeros for one with none."""
        none = np.zeros(self.liking.shape[1], np.float32)
        rows = (self._rows.get(position) for position in positions)
        return np.array([none if row is None else self.liking[row] for row in rows])

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {position: row for row, position in enumerate(self._positions.tolist())}


def needed(scale: Scale | None) -> tuple[str, ...]:
    """Name the files of vectors that a dataset with titles and this scale should have."""
    return layout.LEARNT if scale else (layout.VECTORS,)


def learn_once(
    folder: Path,
    events: Callable[[], Sequence[Any]],
    scale: Scale | None,
    on_progress: Callable[[float, str], object] | None,
) -> None:
    """Make the files from `events()`, users then items then ratings, unless they are there."""
    if all((folder / name).exists() for name in needed(scale)):
        return

    def report(share: float, learning: str) -> None:
        if on_progress:
            on_progress(share, f"Learning which items {learning}")

    with FileLock(folder / ".vectors.lock"):
        users, items, ratings = events()
        if not (folder / layout.VECTORS).exists():
            report(0.0, "are alike")
            _write(folder, layout.VECTORS, *learn_vectors(users, items))
        if scale and not (folder / layout.LIKING).exists():
            report(0.5, "please the same people")
            positions = _read(folder, layout.VECTORS)[0]
            row_of = np.full(items.max(initial=0) + 1, -1, np.int32)
            row_of[positions] = np.arange(len(positions))
            shares = (ratings - scale.low) / (scale.high - scale.low or 1.0)
            liking = liking_vectors.learn_liking(users, row_of[items], shares, len(positions))
            _write(folder, layout.LIKING, positions, liking)


def _read(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Read a file's item positions and their vectors. A missing file has none."""
    if not (folder / name).exists():
        return np.zeros(0, np.int32), np.zeros((0, 1), np.float32)
    try:
        table = pq.read_table(folder / name)
        column = table["vector"].combine_chunks()
        values = column.flatten().to_numpy().astype(np.float32)
        return table["item"].to_numpy(), values.reshape(len(table), column.type.list_size)
    except (OSError, pa.ArrowException, KeyError, ValueError, AttributeError) as error:
        raise layout.damaged(folder, f"{name} is unreadable") from error


def _write(folder: Path, name: str, positions: np.ndarray, vectors: np.ndarray) -> None:
    values = pa.FixedSizeListArray.from_arrays(vectors.astype(np.float16).ravel(), vectors.shape[1])
    table = pa.table({"item": positions.astype(np.int32), "vector": values})
    # Written aside and renamed, so that a reader never meets half a file.
    draft = folder / f".{name}"
    pq.write_table(table, draft, use_dictionary=False)
    draft.replace(folder / name)
