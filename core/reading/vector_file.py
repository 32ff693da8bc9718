"""Embeddings kept on disk, so that a new process need not make them again."""

import hashlib
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

_MAX_VECTORS = 200_000


class VectorFile:
    """A cache: a file that is locked, full or damaged is a miss, never an error.

    It holds hashes of texts, not the texts. It is not thread-safe: callers hold a lock.
    """

    def __init__(self, path: Path, width: int) -> None:
        self._bytes = 4 * width
        self._db: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            path.parent.mkdir(parents=True, exist_ok=True)
            db = sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = OFF")
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
            db.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                [_MAX_VECTORS],
            )
            self._db = db

    def __del__(self) -> None:
        if self._db:
            self._db.close()

    def get(self, text: str) -> np.ndarray | None:
        with suppress(sqlite3.Error):
            if self._db:
                query = "SELECT vector FROM vectors WHERE key = ?"
                for (vector,) in self._db.execute(query, [_key(text)]).fetchall():
                    if len(vector) == self._bytes:
                        return np.frombuffer(vector, np.float32)
        return None

    def keep(self, text: str, vector: np.ndarray) -> None:
        with suppress(sqlite3.Error):
            if self._db:
                row = [_key(text), vector.tobytes()]
                self._db.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?)", row)


def empty_vector_files(folder: Path) -> None:
    """Remove every vector cached in the folder, since a vector gives away much of its text."""
    for path in folder.glob("*.sqlite"):
        try:
            # Emptied in place: other processes may have the file open.
            with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
                db.execute("DELETE FROM vectors")
                db.execute("VACUUM")
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error:
            for part in folder.glob(f"{path.name}*"):
                part.unlink(missing_ok=True)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
