"""Knowing which process owns a run, and whether that process is still alive.

An owner holds a file lock, which the system releases when the process ends, however it ends. No
clock is involved. File locks and SQLite's log both need a workspace to be used from one machine.
"""

import os
import secrets
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import BaseFileLock, FileLock, Timeout

_NONCE = secrets.token_hex(8)
_held: WeakValueDictionary[Path, BaseFileLock] = WeakValueDictionary()


def this_process() -> str:
    """Return a name for this process that a reused process id cannot match."""
    return f"{os.getpid()}-{_NONCE}"


def new_token() -> str:
    """Make a temporary owner for a run whose background process has yet to start.

    The token counts as alive while this process is.
    """
    return f"{this_process()} {secrets.token_hex(8)}"


class Owners:
    """The processes that own runs in one workspace, each known by a lock file."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "owners"
        self._lock: BaseFileLock | None = None

    def hold(self) -> None:
        """Show this process as alive, for as long as it keeps the workspace open."""
        path = self._folder / f"{this_process()}.lock"
        with self._turn():
            lock = _held.get(path)
            if lock is None or not path.exists():
                for other in self._folder.glob("*.lock"):
                    _remove_if_free(other)
                lock = _held[path] = FileLock(path, thread_local=False)
                lock.acquire()
            self._lock = lock

    def is_alive(self, owner: str) -> bool:
        """Say whether the process with this name, or the one that made this token, is alive."""
        path = self._folder / f"{owner.partition(' ')[0]}.lock"
        if not path.exists():
            return False
        with self._turn():
            return not _remove_if_free(path)

    def _turn(self) -> BaseFileLock:
        """Return the lock that lets one process at a time test the others' locks.

        Testing a lock takes it for a moment, which another tester would mistake for a live owner.
        """
        return FileLock(self._folder / "turn", poll_interval=0.002)


def _remove_if_free(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            pass
    except Timeout:
        return False
    path.unlink(missing_ok=True)
    return True
