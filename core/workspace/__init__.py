"""The workspace: storing datasets, profiles and runs, executing runs, and sharing them."""

from ..domain import StorageError
from ..runs.run import Run
from .workspace import REPLAY, Workspace, default_home

__all__ = ["REPLAY", "Run", "StorageError", "Workspace", "default_home"]
