"""Downloading public datasets into the workspace, where the files stay for a later import."""

import os
import re
import shutil
import time
from collections.abc import Collection
from pathlib import Path

from ...datasets.importing.loading import OnProgress
from ...datasets.sources.downloads import DOWNLOADS, fetch
from ...domain import choose

_SECONDS_BETWEEN_REPORTS = 0.2


def fetch_files(name: str, home: Path, mirror: str, on_progress: OnProgress | None) -> list[Path]:
    """Download the files of a public dataset, and return their paths.

    Without `mirror`, $TRAITSCOPE_MIRROR is used if it is set.
    """
    files = DOWNLOADS[choose("download", name, DOWNLOADS)].files
    mirror = mirror or os.environ.get("TRAITSCOPE_MIRROR", "")
    paths: list[Path] = []
    last_report = 0.0

    def on_bytes(received: int, total: int) -> None:
        nonlocal last_report
        due = received == total or time.monotonic() - last_report > _SECONDS_BETWEEN_REPORTS
        if on_progress and due:
            last_report = time.monotonic()
            share_of_file = received / total if total else 0
            share = (len(paths) + share_of_file) / len(files)
            amount = f"{received / 1e6:,.1f}"
            if total:
                amount += f" of {total / 1e6:,.1f}"
            on_progress(share, f"Downloading {files[len(paths)].name}: {amount} MB")

    for file in files:
        paths.append(fetch(file, home / "downloads" / name, on_bytes, mirror))
    return paths


def remove_downloads(home: Path, source: str, others: Collection[str]) -> None:
    """Remove the downloads that a dataset's `source` names, unless `others` name them too."""
    for name, offer in DOWNLOADS.items():
        files = [file.name for file in offer.files]
        if _names_any(source, files) and not any(_names_any(other, files) for other in others):
            shutil.rmtree(home / "downloads" / name, ignore_errors=True)


def _names_any(source: str, files: Collection[str]) -> bool:
    """Say whether a source names one of the files, as downloaded or as unpacked.

    For example, `ml-1m/ratings.dat` names `ml-1m.zip`.
    """
    words = re.split(r"[ ,/]", source)
    return any(file in words or Path(file).stem in words for file in files)
