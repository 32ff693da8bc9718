"""Sentence embeddings, made on demand and remembered."""

import hashlib
import logging
import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from .vector_file import VectorFile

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
_TIMEOUT_SECONDS = 4.0

_log = logging.getLogger(__name__)
_fetching = threading.Lock()
_running = threading.Lock()


class Embedder:
    """Unit vectors for texts. A text's vector never depends on what else was embedded."""

    def __init__(self, folder: Path, cache_dir: Path | None) -> None:
        self._folder = folder
        self._file = cache_dir and VectorFile(cache_dir / f"{folder.name}.sqlite", WIDTH)
        self._vectors: dict[str, np.ndarray] = {}

    def vector(self, text: str) -> np.ndarray:
        known = self._vectors.get(text)
        if known is None:
            if len(self._vectors) > _MAX_IN_MEMORY:
                self._vectors = {}
            known = self._vectors[text] = self._make(
                text[:_MAX_CHARACTERS].encode(errors="replace").decode()
            )
        return known

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([self.vector(text) for text in texts], np.float32).reshape(-1, WIDTH)

    def _make(self, text: str) -> np.ndarray:
        with _running:
            vector = self._file.get(text) if self._file else None
            if vector is None:
                # One at a time: the quantised model scales its activations over the whole batch.
                vector = np.asarray(next(iter(_open(self._folder).embed([text]))), np.float32)
                if self._file:
                    self._file.keep(text, vector)
            return vector


def find_embedder(cache_dir: Path | None = None) -> Embedder | None:
    """None if the model is neither intact nor within reach. A process tries to fetch it once."""
    root = os.environ.get("TRAITSCOPE_MODELS") or user_cache_path("traitscope") / "models"
    folder = Path(root) / MODEL.partition("/")[2]
    with _fetching:
        if _lacking(folder):
            _fetch(folder)
        return None if _lacking(folder) else Embedder(folder, cache_dir)


def _lacking(folder: Path) -> list[str]:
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
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _fetch(folder: Path) -> None:
    try:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # One short request first, because a download waits and retries for minutes when offline.
        address = hf_hub_url(MODEL, "config.json", revision=_REVISION)
        get_hf_file_metadata(address, timeout=_TIMEOUT_SECONDS)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            for name in _lacking(folder):
                hf_hub_download(
                    MODEL, name, revision=_REVISION, local_dir=folder, force_download=True
                )
        if damaged := _lacking(folder):
            raise ValueError(f"{damaged[0]} does not match its checksum")
    except Exception as error:  # The hub's client raises many unrelated kinds.
        _log.warning("Matching by vocabulary alone: %s could not be fetched (%s).", MODEL, error)


@cache
def _open(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), WIDTH, model_file=_MODEL_FILE
        )
    return TextEmbedding(MODEL, cache_dir=str(folder), specific_model_path=str(folder), threads=1)
