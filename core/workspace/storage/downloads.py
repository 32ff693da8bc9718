"""Fetches a named dataset's files into the workspace, where they stay for a later import."""

import os
import re
import shutil
import time
from collections.abc import Collection
from pathlib import Path

from ...datasets.importing.importer import OnProgress
from ...datasets.sources.downloads import DOWNLOADS, fetch
from ...domain import choose

_SECONDS_BETWEEN_REPORTS = 0.2


def fetch_files(name: str, home: Path, mirror: str, on_progress: OnProgress | None) -> list[Path]:
    """Without `mirror`, $TRAITSCOPE_MIRROR is used if it is set."""
    files = DOWNLOADS[choose("download", name, DOWNLOADS)].files
    mirror = mirror or os.environ.get("TRAITSCOPE_MIRROR", "")
    paths: list[Path] = []
    told = 0.0

    def on_bytes(have: int, total: int) -> None:
        nonlocal told
        if on_progress and (have == total or time.monotonic() - told > _SECONDS_BETWEEN_REPORTS):
            told = time.monotonic()
            share = (len(paths) + (have / total if total else 0)) / len(files)
            amount = f"{have / 1e6:,.1f}" + (f" of {total / 1e6:,.1f}" if total else "")
            on_progress(share, f"Downloading {files[len(paths)].name}: {amount} MB")

    for file in files:
        paths.append(fetch(file, home / "downloads" / name, on_bytes, mirror))
    return paths


def remove_downloads(home: Path, source: str, others: Collection[str]) -> None:
    """Remove the downloads that a dataset's `source` names, unless another's names them too."""
    for name, offer in DOWNLOADS.items():
        files = [file.name for file in offer.files]
        if _names_any(source, files) and not any(_names_any(other, files) for other in others):
            shutil.rmtree(home / "downloads" / name, ignore_errors=True)


def _names_any(source: str, files: Collection[str]) -> bool:
    """A source has the names of what was unpacked: `ml-1m/ratings.dat`, or `Books.jsonl`."""
    words = re.split(r"[ ,/]", source)
    return any(file in words or Path(file).stem in words for file in files)
