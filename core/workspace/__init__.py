"""The SQLite store, its migrations, and runs in the foreground or background."""

from ..domain import StorageError
from ..runs.run import Run
from .workspace import REPLAY, Workspace, default_home

__all__ = ["REPLAY", "Run", "StorageError", "Workspace", "default_home"]
