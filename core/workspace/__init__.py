"""The SQLite store, its migrations, and runs in the foreground or background."""

from .storage.database import StorageError
from .storage.runs import Run
from .workspace import REPLAY, Workspace, default_home

__all__ = ["REPLAY", "Run", "StorageError", "Workspace", "default_home"]
