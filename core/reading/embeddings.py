"""Sentence embeddings from a small local model, which is downloaded on first use.

Each text is embedded once, and its vector is cached in memory and on disk.
"""

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
_MODEL_FILE = "onnx/model_quantized.onnx"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    _MODEL_FILE: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
}
_MAX_CHARACTERS = 200
_MAX_IN_MEMORY = 60_000
_MAX_ON_DISK = 200_000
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
        if vector is None:
            if len(self._vectors) > _MAX_IN_MEMORY:
                self._vectors = {}
            valid_text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
            vector = self._load_or_embed(valid_text)
            self._vectors[text] = vector
        return vector

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Return a matrix with the embedding of each text as a row."""
        return np.array([self.vector(text) for text in texts], np.float32).reshape(-1, WIDTH)

    def _load_or_embed(self, text: str) -> np.ndarray:
        with _model_lock:
            vector = self._file.get(text) if self._file else None
            if vector is None:
                # One at a time: the quantised model scales its activations over the whole batch.
                vector = np.asarray(next(iter(_open(self._folder).embed([text]))), np.float32)
                if self._file:
                    self._file.put(text, vector)
            return vector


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
        address = hf_hub_url(MODEL, "config.json", revision=_REVISION)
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
def _open(folder: Path) -> Any:
    """Load the model from its folder."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), WIDTH, model_file=_MODEL_FILE
        )
    return TextEmbedding(MODEL, cache_dir=str(folder), specific_model_path=str(folder), threads=1)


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

    def get(self, text: str) -> np.ndarray | None:
        """Return a text's cached vector, or None."""
        with suppress(sqlite3.Error):
            if self._db:
                query = "SELECT vector FROM vectors WHERE key = ?"
                for (vector,) in self._db.execute(query, [_key(text)]).fetchall():
                    if len(vector) == self._bytes:
                        return np.frombuffer(vector, np.float32)
        return None

    def put(self, text: str, vector: np.ndarray) -> None:
        """Cache a text's vector, if the file can be written."""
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
