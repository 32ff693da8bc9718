"""Finding a workspace's folder and opening its database."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from ..domain import StorageError
from .storage.calls import StoredCalls
from .storage.database import Store


def default_home() -> Path:
    """Return the workspace's folder: $TRAITSCOPE_HOME, or else the user's data folder."""
    return Path(os.environ.get("TRAITSCOPE_HOME") or user_data_path("traitscope"))


def open_store(home: str | Path | None = None) -> Store:
    """Open the database of the workspace in a folder, making both if they are not there."""
    folder = Path(home or default_home()).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Store(folder / "workspace.sqlite")
    except OSError as error:
        raise StorageError(
            f"Can't use {folder} as the workspace: {error.strerror}. "
            "Free some space, or set TRAITSCOPE_HOME to a folder you own."
        ) from error


def recover_calls(calls: StoredCalls) -> None:
    """Store any calls that were answered while the disk was full, so that they are counted."""
    with suppress(StorageError):  # the disk is still full, and they stay where they are
        calls.recover()
