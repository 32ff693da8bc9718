"""Sentence embeddings, made on demand and remembered."""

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
_FILES = (
    _MODEL_FILE,
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)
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
    """None if the model is neither stored nor within reach. A process tries to fetch it once."""
    root = os.environ.get("TRAITSCOPE_MODELS") or user_cache_path("traitscope") / "models"
    folder = Path(root) / MODEL.partition("/")[2]
    with _fetching:
        return Embedder(folder, cache_dir) if _stored(folder) or _fetch(folder) else None


def _stored(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _FILES)


@cache
def _fetch(folder: Path) -> bool:
    try:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # One short request first, because a download waits and retries for minutes when offline.
        get_hf_file_metadata(hf_hub_url(MODEL, "config.json"), timeout=_TIMEOUT_SECONDS)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            for name in _FILES:
                if not (folder / name).is_file():
                    hf_hub_download(MODEL, name, local_dir=folder)
    except Exception as error:  # The hub's client raises many unrelated kinds.
        _log.warning("Matching by vocabulary alone: %s could not be fetched (%s).", MODEL, error)
        return False
    return True


@cache
def _open(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), WIDTH, model_file=_MODEL_FILE
        )
    return TextEmbedding(MODEL, cache_dir=str(folder), specific_model_path=str(folder), threads=1)
