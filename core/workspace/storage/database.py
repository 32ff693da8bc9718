"""The workspace's SQLite database, shared safely by threads and processes."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...domain import VERSION, StorageError
from ...domain.packing import unpack, unpacked_text
from .connection import Connection
from .migrations import is_newer, migrate
from .permissions import make_private

_BUSY_SECONDS = 120

Guard = Callable[[str], None]
"""Given an action's name, raises `Forbidden` if the workspace does not allow it."""


def encode(body: object) -> str:
    """Write compact JSON for a `body` column. The largest tables compress theirs instead."""
    return json.dumps(body, separators=(",", ":"))


class Store:
    """The connections to a workspace's database. Opening it applies any pending migrations.

    Readers never wait for writers. Writers queue, in this process and across processes. A full disk
    or a damaged file raises `StorageError`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._reading = threading.Lock()
        self._writing = threading.RLock()
        with self._explained(), FileLock(path.with_suffix(".lock")):
            make_private(path)
            self._writer = self._connect()
            self._refuse_newer()
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._writer.execute("PRAGMA synchronous = NORMAL")
            self._writer.execute("PRAGMA secure_delete = ON")
            migrate(self._writer)
            self._reader = self._connect()

    def read(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """Run a query, and return its rows as dicts."""
        with self._explained(), self._reading:
            return self._reader.query(sql, parameters)

    def body(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """Run a query, and return the decoded `body` column of its first row, or None."""
        return next(iter(self.bodies(sql, parameters)), None)

    def bodies(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Run a query, and return the decoded `body` column of every row."""
        return [self.decoded(row["body"]) for row in self.read(sql, parameters)]

    def decoded(self, body: bytes | str) -> Any:
        """Parse a `body` column, whether or not it is compressed."""
        with self._undamaged():
            return unpack(body)

    def text(self, body: bytes | str) -> bytes:
        """Return a `body` column's JSON, decompressed but not parsed."""
        with self._undamaged():
            return unpacked_text(body)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open a transaction: all of it is stored, or none. A nested one joins the outer."""
        with self._explained(), self._writing, self._writer.transaction():
            yield self._writer

    def insert_new(self, table: str, row: dict[str, object]) -> bool:
        """Insert a row unless its key is taken, and say whether it was inserted."""
        columns = ", ".join(row)
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT DO NOTHING"
        with self.write() as db:
            return db.execute(sql, list(row.values())).rowcount > 0

    def compact(self) -> None:
        """Rewrite the file and empty its log, so that no byte of a deleted row is left in them."""
        with self._explained(), self._writing:
            self._writer.execute("VACUUM")
            # A checkpoint waits for readers and writers, but not for another checkpoint.
            deadline = time.monotonic() + _BUSY_SECONDS
            while self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise StorageError(self._locked())
                time.sleep(0.05)

    def _connect(self) -> Connection:
        return Connection(
            self.path, timeout=_BUSY_SECONDS, check_same_thread=False, isolation_level=None
        )

    def _refuse_newer(self) -> None:
        if is_newer(self._writer):
            raise StorageError(
                f"The workspace in {self.path.parent} was written by a newer Traitscope than this "
                f"one ({VERSION}). Upgrade Traitscope to open it. Nothing was changed."
            )

    @contextmanager
    def _undamaged(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise StorageError(self._damaged(error)) from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except json.JSONDecodeError as error:
            raise StorageError(self._damaged(error)) from error
        except sqlite3.DatabaseError as error:
            message = self._explain(error)
            if not message:
                raise
            raise StorageError(message) from error

    def _explain(self, error: sqlite3.DatabaseError) -> str:
        folder = self.path.parent
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such table" in str(error):
            return self._damaged(error)
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return (
                f"The disk that holds {folder} is full or failing ({error}). What was stored "
                "is safe: free some space, then try again or resume the run."
            )
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            return f"Can't write to {folder} ({error}). Set TRAITSCOPE_HOME to a folder you own."
        if code == sqlite3.SQLITE_BUSY:
            return self._locked()
        return ""

    def _locked(self) -> str:
        return f"Another program has kept {self.path} locked for two minutes. Close it first."

    def _damaged(self, error: Exception) -> str:
        return (
            f"The workspace file {self.path} is damaged ({error}). It was left as it is: restore "
            "it from a backup, or set TRAITSCOPE_HOME to another folder to start afresh."
        )
