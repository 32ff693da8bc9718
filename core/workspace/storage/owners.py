"""Which process is working on a run, and whether it still lives.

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
    """Names this process in a way that a reused process id cannot match."""
    return f"{os.getpid()}-{_NONCE}"


def new_token() -> str:
    """The owner of a run that waits for its worker to start. It lives while this process does."""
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
        """Whether the process with this name, or the one that made this token, holds its lock."""
        path = self._folder / f"{owner.partition(' ')[0]}.lock"
        if not path.exists():
            return False
        with self._turn():
            return not _remove_if_free(path)

    def _turn(self) -> BaseFileLock:
        """Testing a lock takes it for a moment, which another tester would mistake for life."""
        return FileLock(self._folder / "turn", poll_interval=0.002)


def _remove_if_free(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            pass
    except Timeout:
        return False
    path.unlink(missing_ok=True)
    return True
