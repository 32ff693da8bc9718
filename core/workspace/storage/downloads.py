"""Fetches a named dataset's files into the workspace, where they stay for a later import."""

import os
import time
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
