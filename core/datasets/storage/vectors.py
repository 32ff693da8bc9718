"""The file of item vectors. It is made when first needed, and goes along with a subset."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from ...domain import Item
from ..item_vectors import WIDTH, learn_vectors
from . import layout
from .index import Index


class StoredVectors:
    """The `ItemVectors` of the dataset in `folder`; none, if it has no such file."""

    def __init__(
        self, folder: Path, index: Index, items_at: Callable[[Iterable[int]], list[Item]]
    ) -> None:
        self._items_at = items_at
        self._positions = np.zeros(0, np.int32)
        self.vectors = np.zeros((0, 1), np.float32)
        try:
            if (folder / layout.VECTORS).exists():
                table = pq.read_table(folder / layout.VECTORS)
                column = table["vector"].combine_chunks()
                values = column.flatten().to_numpy().astype(np.float32)
                self._positions = table["item"].to_numpy()
                self.vectors = values.reshape(len(table), column.type.list_size)
            self.titles = index.item_titles(self._positions)
        except (OSError, pa.ArrowException, KeyError, ValueError, AttributeError) as error:
            raise layout.damaged(folder, f"{layout.VECTORS} is unreadable") from error

    def item(self, row: int) -> Item:
        return self._items_at([self._positions[row]])[0]


def learn_once(
    folder: Path,
    events: Callable[[], Sequence[Any]],
    on_progress: Callable[[float, str], object] | None,
) -> None:
    """Make the file from `events()`, users then items, unless another process has made it."""
    path = folder / layout.VECTORS
    tell = on_progress or (lambda share, words: None)
    if path.exists():
        return
    with FileLock(folder / ".vectors.lock"):
        if path.exists():
            return

        def report(share: float) -> None:
            tell(share, f"Learning which items are alike: {share:.0%}")

        users, items, *_ = events()
        positions, vectors = learn_vectors(users, items, report)
        values = pa.FixedSizeListArray.from_arrays(vectors.astype(np.float16).ravel(), WIDTH)
        table = pa.table({"item": positions.astype(np.int32), "vector": values})
        # Written aside and renamed, so that a reader never meets half a file.
        pq.write_table(table, draft := folder / f".{path.name}", use_dictionary=False)
        draft.replace(path)
