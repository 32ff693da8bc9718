"""The files of model calls that are not yet in the database.

A call in flight has a lock, so that no other process pays for it too, and some room on the disk.
If the database then can't take the reply, it is written into that room, and moved over later.
"""

import json
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...domain import Json, StorageError

_ROOM_BYTES = 256 * 1024  # compressed, enough for a prompt and reply of some 150,000 tokens


class PendingCalls:
    """One workspace's folder of them. Safe to share between threads."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "pending"
        self._thread = threading.local()

    @contextmanager
    def hold(self, key: str, wait: Callable[[], None]) -> Iterator[None]:
        """Lock `key` and set room aside. The system releases the lock if the process dies."""
        lock_file, room = self._folder / f"{key}.lock", self._folder / f"{key}.room"
        lock = FileLock(lock_file, timeout=0)
        with self._explained():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            while not lock.is_locked:
                try:
                    lock.acquire()
                except Timeout:
                    wait()
        try:
            with self._explained():
                room.write_bytes(bytes(_ROOM_BYTES))
            self._thread.room = room
            yield
        finally:
            self._thread.room = None
            for path in (room, lock_file):
                with suppress(OSError):  # on Windows, releasing the lock removes its file
                    path.unlink()
            lock.release()

    def keep(self, row: Json) -> None:
        """Write a call's row into the room that this thread holds, if it holds any."""
        if room := getattr(self._thread, "room", None):
            with self._explained():
                with room.open("r+b") as file:
                    file.write(zlib.compress(json.dumps(row).encode()))
                room.replace(room.with_name(f"{row['key']}.kept"))

    def kept(self) -> list[Json]:
        """The rows that wait for space in the database."""
        rows = []
        for path in self._folder.glob("*.kept"):
            # Another process may have moved it over, or a power cut left it unreadable.
            with suppress(FileNotFoundError, zlib.error):
                rows.append(json.loads(zlib.decompress(path.read_bytes())))
        return rows

    def forget(self, key: str) -> None:
        (self._folder / f"{key}.kept").unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"The disk that holds {self._folder.parent} is full or failing ({error.strerror}), "
                "so no more calls are made. Free some space, then try again or resume the run."
            ) from error
