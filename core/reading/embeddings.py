"""Sentence embeddings from a small local model, which is downloaded on first use.

Each text is embedded once, and its vector is cached in memory and on disk.
"""

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from .encoder import MODEL_FILE, TOKENIZER_FILE, Encoder

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    MODEL_FILE: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER_FILE: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_MAX_CHARACTERS = 200
_MAX_IN_MEMORY = 60_000
_MAX_ON_DISK = 200_000
_BATCH = 256  # texts that are looked up, embedded and stored together
_TIMEOUT_SECONDS = 4.0

_log = logging.getLogger(__name__)
_download_lock = threading.Lock()
_model_lock = threading.Lock()


class Embedder:
    """Turns texts into unit vectors. A text's vector never depends on what else was embedded."""

    def __init__(self, folder: Path, cache_dir: Path | None) -> None:
        self._folder = folder
        self._file = cache_dir and VectorFile(cache_dir / f"{folder.name}.sqlite", WIDTH)
        self._vectors: dict[str, np.ndarray] = {}

    def vector(self, text: str) -> np.ndarray:
        """Return the embedding of a text. Only its first 200 characters count."""
        vector = self._vectors.get(text)
        return self.load([text])[text] if vector is None else vector

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Return a matrix with the embedding of each text as a row."""
        known = self.load(texts)
        return np.array([known[text] for text in texts], np.float32).reshape(-1, WIDTH)

    def load(self, texts: Iterable[str]) -> Mapping[str, np.ndarray]:
        """Bring texts' embeddings into memory, in batches. Return all that are there, by text."""
        if len(self._vectors) > _MAX_IN_MEMORY:
            self._vectors = {}  # replaced, not cleared: other threads may be reading it
        known = self._vectors
        new = list({text: None for text in texts if text not in known})
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            known.update(zip(batch, self._load_or_embed(batch), strict=True))
        return known

    def _load_or_embed(self, texts: Sequence[str]) -> list[np.ndarray]:
        valid = [text[:_MAX_CHARACTERS].encode(errors="replace").decode() for text in texts]
        with _model_lock:
            found = self._file.get(valid) if self._file else {}
            if missing := [text for text in valid if text not in found]:
                embedded = dict(zip(missing, _open(self._folder).embed(missing), strict=True))
                if self._file:
                    self._file.put(embedded)
                found |= embedded
        return [found[text] for text in valid]


def find_embedder(cache_dir: Path | None = None) -> Embedder | None:
    """Return an embedder, downloading the model if needed, or None if it cannot be had.

    A process tries the download only once. With `cache_dir`, vectors are also cached on disk.
    """
    root = os.environ.get("TRAITSCOPE_MODELS") or user_cache_path("traitscope") / "models"
    folder = Path(root) / MODEL.partition("/")[2]
    with _download_lock:
        if _missing_files(folder):
            _download(folder)
        return None if _missing_files(folder) else Embedder(folder, cache_dir)


def _missing_files(folder: Path) -> list[str]:
    """The model's files that are missing or damaged."""
    return [name for name, expected in _SHA256.items() if _checksum(folder / name) != expected]


def _checksum(path: Path) -> str:
    try:
        state = path.stat()
        return _checksum_at(path, state.st_size, state.st_mtime_ns)
    except OSError:
        return ""


@cache
def _checksum_at(path: Path, size: int, changed: int) -> str:
    """A file's SHA-256. Its size and time of change are arguments so that they key the cache."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _download(folder: Path) -> None:
    try:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # One short request first, because a download waits and retries for minutes when offline.
        address = hf_hub_url(MODEL, TOKENIZER_FILE, revision=_REVISION)
        get_hf_file_metadata(address, timeout=_TIMEOUT_SECONDS)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            for name in _missing_files(folder):
                hf_hub_download(
                    MODEL, name, revision=_REVISION, local_dir=folder, force_download=True
                )
        if damaged := _missing_files(folder):
            raise ValueError(f"{damaged[0]} does not match its checksum")
    except Exception as error:  # The hub's client raises many unrelated kinds.
        _log.warning("Matching by vocabulary alone: %s could not be fetched (%s).", MODEL, error)


@cache
def _open(folder: Path) -> Encoder:
    return Encoder(folder)


class VectorFile:
    """An SQLite cache of embeddings. A locked, full or damaged file is a miss, never an error.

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
                [_MAX_ON_DISK],
            )
            self._db = db

    def __del__(self) -> None:
        if self._db:
            self._db.close()

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Return the vectors of those of the texts that are cached."""
        by_key = {_key(text): text for text in texts}
        query = f"SELECT key, vector FROM vectors WHERE key IN ({', '.join('?' * len(by_key))})"
        found = {}
        with suppress(sqlite3.Error):
            if self._db:
                for key, vector in self._db.execute(query, list(by_key)).fetchall():
                    if len(vector) == self._bytes:
                        found[by_key[key]] = np.frombuffer(vector, np.float32)
        return found

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        """Cache texts' vectors in one statement, if the file can be written."""
        cells = [cell for text in vectors for cell in (_key(text), vectors[text].tobytes())]
        rows = ", ".join(["(?, ?)"] * len(vectors))
        with suppress(sqlite3.Error):
            if self._db:
                self._db.execute(f"INSERT OR REPLACE INTO vectors VALUES {rows}", cells)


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
