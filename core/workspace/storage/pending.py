"""Files for the model calls that are in flight, and so not yet in the database.

Each has a lock, so that no other process pays for the same call, and a file that reserves disk
space. If the disk fills up and the database can't take the reply, it is written into that file, and
moved to the database later.
"""

import json
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...domain import Json, StorageError

_RESERVED_BYTES = 256 * 1024  # compressed, enough for a prompt and reply of some 150,000 tokens


class PendingCalls:
    """A workspace's folder of pending calls. It is safe to share between threads."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "pending"
        self._thread = threading.local()

    @contextmanager
    def hold(self, key: str, wait: Callable[[], None]) -> Iterator[None]:
        """Lock `key` and reserve disk space for its reply, while the block runs.

        `wait` is called while another has the lock. The system releases it if the process dies.
        """
        lock_file = self._folder / f"{key}.lock"
        reserved = self._folder / f"{key}.room"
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
                reserved.write_bytes(bytes(_RESERVED_BYTES))
            self._thread.reserved = reserved
            yield
        finally:
            self._thread.reserved = None
            for path in (reserved, lock_file):
                with suppress(OSError):  # on Windows, releasing the lock removes its file
                    path.unlink()
            lock.release()

    def keep(self, row: Json) -> None:
        """Write a call's row into the space that this thread has reserved, if it has any."""
        if reserved := getattr(self._thread, "reserved", None):
            with self._explained():
                with reserved.open("r+b") as file:
                    file.write(zlib.compress(json.dumps(row).encode()))
                reserved.replace(reserved.with_name(f"{row['key']}.kept"))

    def kept(self) -> list[Json]:
        """List the rows that are waiting for space in the database."""
        rows = []
        for path in self._folder.glob("*.kept"):
            # Another process may have moved it over, or a power cut left it unreadable.
            with suppress(FileNotFoundError, zlib.error):
                rows.append(json.loads(zlib.decompress(path.read_bytes())))
        return rows

    def forget(self, key: str) -> None:
        """Remove a kept row, once the database has it."""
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
