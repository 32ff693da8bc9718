"""Keeping a workspace from the machine's other accounts."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_FOLDERS = ("datasets", "cache", "logs", "downloads", "owners")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(database: Path) -> None:
    """Take away all access but the owner's to the workspace that holds `database`.

    The folder may be someone else's, or a common one such as /tmp, which is left open. So each
    part is closed as well, and is made here first so that it never exists with wider access.
    On Windows, the user's data folder is private already, and these modes mean nothing.
    """
    if sys.platform == "win32":
        return
    home = database.parent
    if not home.stat().st_mode & stat.S_ISVTX:
        _close(home)
    for name in _FOLDERS:
        with suppress(FileExistsError):
            (home / name).mkdir(mode=0o700)
        _close(home / name)
    with suppress(FileExistsError):
        database.touch(mode=0o600, exist_ok=False)
    for suffix in ("", "-wal", "-shm"):  # SQLite gives new ones the database's mode
        _close(home / f"{database.name}{suffix}")


def _close(path: Path) -> None:
    """What another account owns, or a disk that has no modes, is left as it is."""
    with suppress(OSError):
        found = path.stat()
        if found.st_uid == os.geteuid() and found.st_mode & _OTHERS:
            path.chmod(stat.S_IMODE(found.st_mode) & ~_OTHERS)
