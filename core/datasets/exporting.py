"""A dataset's split as tables, so that a recommender can be fitted on its training events alone."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from ..domain import CONTENT_FIELDS, TraitscopeError
from ..domain.spreadsheets import inert
from .dataset import Dataset, training_mask
from .storage import layout


class SplitTables(NamedTuple):
    """The events of each part, oldest first for each user, and the items.

    Events have a `user` and an `item`, and a `rating` and a `time` in Unix seconds if the log has.
    """

    train: pd.DataFrame
    held_out: pd.DataFrame
    items: pd.DataFrame


def split_tables(dataset: Dataset) -> SplitTables:
    """Read a dataset's training events, its held-out events and its items."""
    if dataset.partial:
        raise TraitscopeError(f"'{dataset.name}' holds only the users of an imported run.")
    fields = [name for name in CONTENT_FIELDS if name in dataset.fields]
    items = pq.read_table(dataset.folder / layout.ITEMS, columns=["id", *fields]).to_pandas()
    items = items.rename(columns={"id": "item"})
    if "year" in items:
        items["year"] = items["year"].astype("Int64")
    stored = pq.read_table(dataset.folder / layout.EVENTS).to_pandas()
    users = pd.array(dataset.user_ids(range(dataset.n_users)), dtype="str")
    events = pd.DataFrame(
        {"user": users.take(stored["user"]), "item": items["item"].array.take(stored["item"])}
    )
    if dataset.scale:
        events["rating"] = stored["rating"]
    if dataset.has_times:
        events["time"] = stored["time"].convert_dtypes()
    train = training_mask(dataset.train_counts + dataset.held_out_counts, dataset.train_counts)
    parts = (events[rows].reset_index(drop=True) for rows in (train, np.logical_not(train)))
    return SplitTables(next(parts), next(parts), items)


def export_split(dataset: Dataset, folder: Path | str) -> list[Path]:
    """Write `train.csv`, `held_out.csv` and `items.csv`, but over no file with other contents."""
    files = {Path(folder).expanduser() / name: content for name, content in _files(dataset)}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise TraitscopeError(f"{path} already exists. Choose another folder, or remove it.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return list(files)


def split_archive(dataset: Dataset) -> bytes:
    """Pack the same three files in a zip archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(dataset):
            archive.writestr(name, content)
    return buffer.getvalue()


def _files(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    for name, table in split_tables(dataset)._asdict().items():
        if "categories" in table:
            table["categories"] = table["categories"].map("|".join)
        for column in table.select_dtypes(exclude="number"):
            table[column] = table[column].astype("category").map(inert, na_action="ignore")
        yield f"{name}.csv", table.to_csv(index=False, lineterminator="\n").encode()
