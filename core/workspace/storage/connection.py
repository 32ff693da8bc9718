"""A connection to an SQLite file, which gives rows as dicts."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class Connection(sqlite3.Connection):
    """A connection to open with `isolation_level=None`, so that only `transaction` begins one."""

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """Run a query, and return its rows as dicts."""
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Store all that is written inside, or none of it. A nested transaction joins the outer."""
        if self.in_transaction:
            yield
            return
        # A deferred BEGIN would fail at once, without waiting, when another writer came first.
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.commit()
        except BaseException:
            self.rollback()
            raise
