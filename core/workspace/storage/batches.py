"""The stored batches that runs have sent to providers, and their unanswered calls."""

import json
import secrets
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from ...domain import digest, from_json, to_json
from ...llm import Call
from ...llm.batches.records import Batch, BatchLine
from .calls import StoredCalls
from .database import Store, encode

_AMONG = "key IN (SELECT value FROM json_each(?))"


def awaited(db: Store, run: str | None = None) -> dict[str, list[Batch]]:
    """Map each run, or only `run`, to the batches that it is waiting for."""
    rows = db.read(
        """SELECT batch_waits.run, body FROM batch_waits JOIN batches ON id = batch
           WHERE batch_waits.run = coalesce(?, batch_waits.run) ORDER BY batches.rowid""",
        [run],
    )
    found: dict[str, list[Batch]] = {}
    for row in rows:
        found.setdefault(row["run"], []).append(from_json(Batch, db.decoded(row["body"])))
    return found


class StoredBatches:
    """The workspace's batches, as one run sees them. Each change is one transaction.

    A call is a line of at most one batch at a time, so a run that needs a call which another has
    submitted waits for that run's batch. `is_attended` says whether a live process is working on a
    run.
    """

    def __init__(self, db: Store, run: str, is_attended: Callable[[str], bool]) -> None:
        self._db = db
        self.run = run
        self.is_attended = is_attended

    def own(self) -> list[Batch]:
        """List every batch of the run, ended or not, oldest first."""
        sql = "SELECT body FROM batches WHERE run = ? ORDER BY rowid"
        return from_json(list[Batch], self._db.bodies(sql, [self.run]))

    def awaited(self) -> list[Batch]:
        """List the batches that the run waits for: its own, and others' that it has joined."""
        return awaited(self._db, self.run).get(self.run, [])

    def join(self, keys: Collection[str]) -> set[str]:
        """Wait for the batches that already hold any of these calls. Return those calls' keys."""
        with self._db.write() as db:
            sql = f"SELECT key, batch FROM batch_lines WHERE {_AMONG}"
            held = dict(db.execute(sql, [encode(list(keys))]).fetchall())
            for batch in set(held.values()):
                self._db.insert_new("batch_waits", {"run": self.run, "batch": batch})
        return set(held)

    def leave(self) -> None:
        """Stop waiting for other runs' batches."""
        sql = """DELETE FROM batch_waits
                 WHERE run = :run AND batch NOT IN (SELECT id FROM batches WHERE run = :run)"""
        with self._db.write() as db:
            db.execute(sql, {"run": self.run})

    def add(self, batch: Batch, lines: Mapping[str, BatchLine]) -> bool:
        """Store a new batch. Return False if one of its calls is by now answered or submitted."""
        keys = encode(list(lines))
        rows = [(key, batch.id, encode(to_json(line))) for key, line in lines.items()]
        with self._db.write() as db:
            for table in ("calls", "batch_lines"):
                if db.execute(f"SELECT 1 FROM {table} WHERE {_AMONG}", [keys]).fetchone():
                    return False
            body = encode(to_json(batch))
            db.execute("INSERT INTO batches VALUES (?, ?, ?)", [batch.id, batch.run, body])
            db.execute("INSERT INTO batch_waits VALUES (?, ?)", [batch.run, batch.id])
            db.executemany("INSERT INTO batch_lines VALUES (?, ?, ?)", rows)
        return True

    def update(self, batch: Batch, **changes: Any) -> Batch:
        """Change fields of the stored batch, unless it has ended, and return it as stored."""
        with self._db.write() as db:
            row = db.execute("SELECT body FROM batches WHERE id = ?", [batch.id]).fetchone()
            batch = from_json(Batch, json.loads(row[0])) if row else replace(batch, state="ended")
            if batch.state != "ended":
                batch = replace(batch, **changes)
                body = encode(to_json(batch))
                db.execute("UPDATE batches SET body = ? WHERE id = ?", [body, batch.id])
        return batch

    def flush(self) -> None:
        """Write everything to the disk, so that it survives a loss of power."""
        self._db.read("PRAGMA wal_checkpoint(FULL)")

    def keys(self, batch: Batch) -> set[str]:
        """Return the cache keys of the batch's unanswered calls."""
        rows = self._db.read("SELECT key FROM batch_lines WHERE batch = ?", [batch.id])
        return {row["key"] for row in rows}

    def line(self, batch: Batch, key: str) -> BatchLine | None:
        """Return one unanswered call of the batch, or None if it has been answered."""
        sql = "SELECT body FROM batch_lines WHERE key = ? AND batch = ?"
        body = self._db.body(sql, [key, batch.id])
        return None if body is None else from_json(BatchLine, body)

    def answer(self, batch: Batch, key: str, call: Call) -> bool:
        """Replace a line by its answered call. Return False if it was answered already."""
        with self._db.write() as db:
            sql = "DELETE FROM batch_lines WHERE key = ? AND batch = ?"
            if not db.execute(sql, [key, batch.id]).rowcount:
                return False
            if db.execute("SELECT 1 FROM calls WHERE key = ?", [call.key]).fetchone():
                # An ordinary call got there first. This one is paid for too, so it must count.
                call = replace(call, key=digest(key, secrets.token_hex()))
            StoredCalls(self._db, batch.run).put(call)
        return True

    def end(self, batch: Batch, *, taken: bool) -> None:
        """Mark a batch as ended, so that its unanswered calls can be sent again.

        They are counted as `lost` if the provider had `taken` the batch.
        """
        with self._db.write() as db:
            left = db.execute("DELETE FROM batch_lines WHERE batch = ?", [batch.id]).rowcount
            db.execute("DELETE FROM batch_waits WHERE batch = ?", [batch.id])
            self.update(batch, state="ended", ended=time.time(), lost=left if taken else 0)

    def spent(self) -> tuple[int, float]:
        """Return the number and the cost of the run's stored calls."""
        sql = "SELECT count(*) AS calls, total(cost) AS cost FROM calls WHERE run = ?"
        [row] = self._db.read(sql, [self.run])
        return row["calls"], row["cost"]
