"""Every model call with its prompt and reply: the record, and the cache."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ...domain import Json, StorageError, from_json, to_json
from ...llm import Call
from .call_origins import CallOrigins
from .database import Store, encode
from .pending import PendingCalls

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
                for run in list(db.query("SELECT body FROM runs WHERE id = ?", [row["run"]])):
                    body = json.loads(run["body"])
                    [totals] = db.query(_TOTALS, [row["run"]])
                    body["usage"] = body.get("usage", {"cached": 0}) | totals
                    db.execute("UPDATE runs SET body = ? WHERE id = ?", [encode(body), row["run"]])
            self._pending.forget(row["key"])

    def of_run(self, run: str, limit: int = -1) -> list[dict[str, Any]]:
        """The calls that a run paid for, latest first, without their texts."""
        sql = f"SELECT {', '.join(_COLUMNS)} FROM calls WHERE run = ? ORDER BY rowid DESC LIMIT ?"
        return self._db.read(sql, [run, limit])

    def spent(self, run: str) -> Json:
        """A run's totals. The cost is None if any call's price was unknown."""
        [totals] = self._db.read(_TOTALS, [run])
        for row in self._pending.kept():
            if row["run"] == run:
                totals["calls"] += 1
                totals["input_tokens"] += row["input_tokens"]
                totals["output_tokens"] += row["output_tokens"]
                costs = totals["cost"], row["cost"]
                totals["cost"] = None if None in costs else sum(costs)
        return totals
