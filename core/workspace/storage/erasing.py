"""Erasing what was made from data that is no longer in the workspace.

A fingerprint is in use while a dataset's name or a run points at it. When the last of them is
deleted, an erasure is requested in the same transaction. The request stands until the last file
is clean, so an erasure that is cut off is finished when the workspace is next opened.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...reading.embeddings import empty_vector_files
from ...runs.pins import strings_under
from .calls import StoredCalls
from .database import Store, encode
from .documents import IMPORTED_RUN, PINS
from .erasure_requests import IN_USE, REQUEST, requested_erasures
from .spending import PAID_HERE
from .uploads import Uploads

_ROWS_AT_ONCE = 200
_CITES_CALLS = re.compile(rb'"calls": ?[\[{](?![\]}])')

# A call of unknown origin may quote the deleted data, so it goes too, unless something cites it.
_UNUSED_CALL = f"""(dataset IS NULL OR dataset NOT IN ({IN_USE}))
                   AND run NOT IN (SELECT id FROM runs)"""
# The tables whose bodies cite calls, and the dataset of each one's row.
_CITING = {
    "profiles": "dataset",
    "policies": "(SELECT dataset FROM profiles WHERE id = policies.profile)",
    "units": "(SELECT dataset FROM runs WHERE id = units.run)",
    "documents": "CASE WHEN kind IN ('portrait', 'narrative') THEN '' ELSE dataset END",
}
_DELETIONS = (
    f"DELETE FROM calls WHERE key IN (SELECT key FROM calls WHERE {_UNUSED_CALL})",
    f"DELETE FROM profiles WHERE dataset NOT IN ({IN_USE})",
    "DELETE FROM policies WHERE profile NOT IN (SELECT id FROM profiles)",
    f"DELETE FROM profile_sets WHERE dataset NOT IN ({IN_USE})",
    f"DELETE FROM reviews WHERE dataset NOT IN ({IN_USE})",
    # An uploaded table of recommendations is stored once, for every run whose spec has its key.
    f"""DELETE FROM documents
        WHERE (dataset NOT IN ({IN_USE}) OR (dataset IS NULL AND kind = 'simulation table'))
        AND NOT EXISTS (SELECT 1 FROM runs WHERE instr(runs.body, documents.key))""",
    f"""DELETE FROM documents
        WHERE kind IN ('{PINS}', '{IMPORTED_RUN}') AND key NOT IN (SELECT id FROM runs)""",
    "DELETE FROM documents WHERE kind = 'segments'",  # free to work out again
)


def erase_if_requested(db: Store) -> None:
    """Remove the rows, logs and caches of all unused data. Callers hold the datasets' lock."""
    requests = requested_erasures(db)
    if not requests:
        return
    StoredCalls(db).recover()  # those that a full disk left in files
    _erase_rows(db)
    home = db.path.parent
    logs = list((home / "logs").glob("*.log"))
    runs = {row["id"] for row in db.read("SELECT id FROM runs")}
    for log in logs:
        if log.stem not in runs:
            log.unlink(missing_ok=True)
    # These caches do not record whose texts they hold.
    Uploads(home).clear()
    empty_vector_files(home / "cache")
    db.compact()
    with db.write() as writer:
        sql = "DELETE FROM documents WHERE kind = ? AND key IN (SELECT value FROM json_each(?))"
        writer.execute(sql, [REQUEST, encode(requests)])


def _erase_rows(db: Store) -> None:
    cited = _still_cited(db)
    with db.write() as writer:
        writer.executemany("UPDATE calls SET dataset = ? WHERE key = ?", cited)
        writer.execute(
            f"""INSERT INTO erased_calls SELECT count(*), count(*) - count(cost), total(cost)
                FROM calls WHERE {_UNUSED_CALL} AND {PAID_HERE}"""
        )
        for statement in _DELETIONS:
            writer.execute(statement)


def _still_cited(db: Store) -> list[tuple[str, str]]:
    """List the dataset and key of each call that must stay, as data in use cites it."""
    unused = {row["key"] for row in db.read(f"SELECT key FROM calls WHERE {_UNUSED_CALL}")}
    if not unused:
        return []
    datasets = {}
    for row in _citing_rows(db):
        text = db.text(row["body"])
        if _CITES_CALLS.search(text):
            for key in unused.intersection(strings_under(json.loads(text), "calls")):
                datasets[key] = row["cited_for"]
    return [(dataset, key) for key, dataset in datasets.items()]


def _citing_rows(db: Store) -> Iterator[dict[str, Any]]:
    for table, dataset in _CITING.items():
        sql = f"""SELECT rowid AS position, {dataset} AS cited_for, body FROM {table}
                  WHERE rowid > ? AND cited_for IN ({IN_USE}) ORDER BY rowid LIMIT ?"""
        last = 0
        while rows := db.read(sql, [last, _ROWS_AT_ONCE]):
            yield from rows
            last = rows[-1]["position"]
