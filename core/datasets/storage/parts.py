"""Some users of a dataset, with its fingerprint, items and statistics: what a run file carries."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..report import Report
from . import layout
from .review_texts import ReviewWriter

if TYPE_CHECKING:
    from ..dataset import Dataset


def join_parts(parts: Sequence["Dataset"], folder: Path) -> "Dataset":
    """The users of several parts of one dataset. The earlier part speaks for a user in two."""
    owners = {user: part for part in reversed(parts) for user in part.user_ids(range(part.n_users))}
    return write_part(parts[0], owners, folder, all(part.partial for part in parts))


def write_part(
    model: "Dataset", owners: Mapping[str, "Dataset"], folder: Path, partial: bool
) -> "Dataset":
    """Store each user's events, taken from that user's owner, with the items of `model`."""
    folder.mkdir(parents=True, exist_ok=True)
    users = sorted(owners, key=_natural)
    reviews = ReviewWriter(folder / layout.REVIEWS)
    rows, train = [], []
    for position, user in enumerate(users):
        columns, texts = owners[user].stored_events(user)
        written = np.array([bool(text) for text in texts])
        columns["user"] = np.full(len(texts), position, np.int32)
        columns["review"] = np.where(written, reviews.rows + np.cumsum(written) - 1, -1)
        if written.any():
            reviews.add(pa.array(filter(None, texts), pa.string()))
        rows.append(columns)
        train.append(len(owners[user].item_positions(user)[0]))
    reviews.close()
    events = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    pq.write_table(pa.table(events, schema=layout.EVENT_SCHEMA), folder / layout.EVENTS)
    shutil.copyfile(model.folder / layout.ITEMS, folder / layout.ITEMS)
    table = pa.table({"id": users, "events": [len(row["user"]) for row in rows], "train": train})
    # The report's examples quote rows of other users, so it stays behind.
    changed = {"partial": partial, "description": model.description, "report": Report().to_json()}
    layout.write_users(folder, table, layout.read_facts(model.folder) | changed)
    return model.open(folder, name=model.name)


def _natural(user: str) -> tuple[str, float, str]:
    """The order that an import gives users: u2 before u10."""
    number = re.search(r"[0-9]+", user)
    return (user[: number.start()], float(number[0]), user) if number else (user, np.inf, user)
