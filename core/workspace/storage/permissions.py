"""File permissions that keep a workspace private from the machine's other accounts."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_FOLDERS = ("datasets", "cache", "logs", "downloads", "owners")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(database: Path) -> None:
    """Give only its owner access to the workspace that holds `database`.

    The folder itself may be someone else's, or a shared one such as /tmp, and is then left as it
    is. So each part inside is restricted too, and is created here so that it never exists with
    wider access. On Windows the user's data folder is private already, and these modes mean
    nothing.
    """
    if sys.platform == "win32":
        return
    home = database.parent
    if not home.stat().st_mode & stat.S_ISVTX:
        _restrict(home)
    for name in _FOLDERS:
        with suppress(FileExistsError):
            (home / name).mkdir(mode=0o700)
        _restrict(home / name)
    with suppress(FileExistsError):
        database.touch(mode=0o600, exist_ok=False)
    for suffix in ("", "-wal", "-shm"):  # SQLite gives new ones the database's mode
        _restrict(home / f"{database.name}{suffix}")


def _restrict(path: Path) -> None:
    """Remove others' access to a path, if it is ours and its file system has modes."""
    with suppress(OSError):
        found = path.stat()
        if found.st_uid == os.geteuid() and found.st_mode & _OTHERS:
            path.chmod(stat.S_IMODE(found.st_mode) & ~_OTHERS)
