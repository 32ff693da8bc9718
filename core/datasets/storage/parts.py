"""Some users of a dataset, with its fingerprint, items and statistics: what a run file carries."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..report import ImportReport
from . import layout
from .review_texts import ReviewWriter


class EventSource(Protocol):
    """What is read from the dataset that holds a user."""

    def stored_events(self, user: str) -> tuple[dict[str, np.ndarray], list[str]]: ...

    def item_positions(self, user: str) -> tuple[np.ndarray, np.ndarray]: ...


def write_part(
    source: Path, owners: Mapping[str, EventSource], folder: Path, partial: bool, description: str
) -> None:
    """Store each user's events, taken from that user's owner, with the items stored in `source`."""
    folder.mkdir(parents=True, exist_ok=True)
    users = sorted(owners, key=_natural)
    reviews = ReviewWriter(folder / layout.REVIEWS)
    rows = []
    train = []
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
    shutil.copyfile(source / layout.ITEMS, folder / layout.ITEMS)
    for name in layout.LEARNT:
        if (source / name).exists():
            shutil.copyfile(source / name, folder / name)
    table = pa.table({"id": users, "events": [len(row["user"]) for row in rows], "train": train})
    # The report's examples quote rows of other users, so it stays behind.
    changed = {"partial": partial, "description": description, "report": ImportReport().to_json()}
    layout.write_users(folder, table, layout.read_facts(source) | changed)


def _natural(user: str) -> tuple[str, float, str]:
    """The order that an import gives users: u2 before u10."""
    number = re.search(r"[0-9]+", user)
    return (user[: number.start()], float(number[0]), user) if number else (user, np.inf, user)
