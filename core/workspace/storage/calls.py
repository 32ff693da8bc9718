"""The stored model calls, with their prompts and replies. They are also the cache."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ...domain import Json, StorageError, from_json, to_json
from ...llm import Call
from .database import Store, encode
from .documents import StoredDocuments
from .pending import PendingCalls

_SHARED_CALL = "shared call"  # the kind of document by which a second dataset cites a call
_COLUMNS = ("key", "engine", "purpose", "input_tokens", "output_tokens", "cost", "latency")
_TOTALS = """SELECT count(*) AS calls,
                    CASE WHEN count(cost) = count(*) THEN total(cost) END AS cost,
                    coalesce(sum(input_tokens), 0) AS input_tokens,
                    coalesce(sum(output_tokens), 0) AS output_tokens
             FROM calls WHERE run = ?"""


class StoredCalls:
    """The workspace's `CallLog`. New calls are booked to `run`."""

    def __init__(self, db: Store, run: str = "") -> None:
        self._db = db
        self._run = run
        self._pending = PendingCalls(db.path.parent)
        self.origins = CallOrigins(db, run)

    def get(self, key: str) -> Call | None:
        body = self._db.body("SELECT body FROM calls WHERE key = ?", [key])
        if body is None:
            return None
        self.origins.note_reuse(key)
        return from_json(Call, body)

    def put(self, call: Call) -> None:
        row = {name: getattr(call, name) for name in _COLUMNS}
        row |= {"run": self._run, "created": time.time(), "body": encode(to_json(call))}
        row["dataset"] = self.origins.dataset
        try:
            self._db.insert_new("calls", row)
        except StorageError:
            self._pending.keep(row)
            raise

    @contextmanager
    def hold(self, key: str, wait: Callable[[], None]) -> Iterator[None]:
        with self._pending.hold(key, wait):
            self.recover()
            yield

    def is_own(self, key: str) -> bool:
        sql = "SELECT 1 FROM calls WHERE key = ? AND run = ?"
        return bool(self._run and self._db.read(sql, [key, self._run]))

    def recover(self) -> None:
        """Store the calls that were answered while the disk was full, and count them."""
        for row in self._pending.kept():
            with self._db.write() as db:
                self._db.insert_new("calls", row)
                for run in db.query("SELECT body FROM runs WHERE id = ?", [row["run"]]):
                    body = json.loads(run["body"])
                    [totals] = db.query(_TOTALS, [row["run"]])
                    body["usage"] = body.get("usage", {"cached": 0}) | totals
                    db.execute("UPDATE runs SET body = ? WHERE id = ?", [encode(body), row["run"]])
            self._pending.forget(row["key"])

    def of_run(self, run: str, limit: int = -1) -> list[dict[str, Any]]:
        """List the calls that a run paid for, latest first, without their texts."""
        sql = f"SELECT {', '.join(_COLUMNS)} FROM calls WHERE run = ? ORDER BY rowid DESC LIMIT ?"
        return self._db.read(sql, [run, limit])

    def highest_cost(self, run: str) -> float:
        """Give the cost of a run's costliest call, or 0 if none has a price."""
        [row] = self._db.read("SELECT max(cost) AS cost FROM calls WHERE run = ?", [run])
        return float(row["cost"] or 0.0)

    def spent(self, run: str) -> Json:
        """Total a run's calls, tokens and cost. The cost is None if any price was unknown."""
        [totals] = self._db.read(_TOTALS, [run])
        for row in self._pending.kept():
            if row["run"] == run:
                totals["calls"] += 1
                totals["input_tokens"] += row["input_tokens"]
                totals["output_tokens"] += row["output_tokens"]
                if totals["cost"] is None or row["cost"] is None:
                    totals["cost"] = None
                else:
                    totals["cost"] += row["cost"]
        return totals


class CallOrigins:
    """The datasets, by fingerprint, that one session's calls may be about.

    A call can quote a dataset's users, so it is erased with the last dataset that uses it.
    """

    def __init__(self, db: Store, run: str) -> None:
        self._db = db
        self._run = run
        self._datasets: frozenset[str] = frozenset()

    def add(self, fingerprint: str) -> None:
        """Note a dataset that the session works on."""
        self._datasets |= {fingerprint}

    @property
    def dataset(self) -> str | None:
        """The dataset to record for a new call, or None if the session has several or none."""
        return min(self._datasets) if len(self._datasets) == 1 else None

    def note_reuse(self, key: str) -> None:
        """Record that a stored call was used, if it was first made for other data."""
        if not (dataset := self.dataset):
            return
        sql = "SELECT 1 FROM calls WHERE key = ? AND (dataset = ? OR (run = ? AND run != ''))"
        if self._db.read(sql, [key, dataset, self._run]):
            return
        documents = StoredDocuments(self._db, dataset)
        name = f"{dataset} {key}"
        if not documents.get(_SHARED_CALL, name):
            documents.keep(_SHARED_CALL, name, {"calls": [key]})
