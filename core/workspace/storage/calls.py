"""Every model call with its prompt and reply: the record, and the cache."""

import time
from typing import Any

from ...domain import Json, from_json, to_json
from ...llm import Call
from .call_origins import CallOrigins
from .database import Store, encode

_COLUMNS = ("key", "engine", "purpose", "input_tokens", "output_tokens", "cost", "latency")


class StoredCalls:
    """The workspace's `CallLog`. New calls are booked to `run`."""

    def __init__(self, db: Store, run: str = "") -> None:
        self._db = db
        self._run = run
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
        self._db.insert_new("calls", row)

    def of_run(self, run: str, limit: int = -1) -> list[dict[str, Any]]:
        """The calls that a run paid for, latest first, without their texts."""
        sql = f"SELECT {', '.join(_COLUMNS)} FROM calls WHERE run = ? ORDER BY rowid DESC LIMIT ?"
        return self._db.read(sql, [run, limit])

    def spent(self, run: str) -> Json:
        """A run's totals. The cost is None if any call's price was unknown."""
        [row] = self._db.read(
            """SELECT count(*) AS calls,
                      CASE WHEN count(cost) = count(*) THEN total(cost) END AS cost,
                      coalesce(sum(input_tokens), 0) AS input_tokens,
                      coalesce(sum(output_tokens), 0) AS output_tokens
               FROM calls WHERE run = ?""",
            [run],
        )
        return row
