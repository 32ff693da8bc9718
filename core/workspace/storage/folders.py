"""Where datasets lie on disk. A folder is complete before it gets its name, or never gets one."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...datasets import Dataset
from ...datasets.dataset import close_datasets
from ...domain import TraitscopeError
from .database import StorageError

_FINGERPRINT = re.compile(r"[0-9a-f]{8,64}")


class Folders:
    """`FINGERPRINT` holds a whole dataset; `FINGERPRINT.N`, the N users that runs brought along."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = FileLock(root / ".lock")

    def find(self, fingerprint: str) -> Path | None:
        if not _FINGERPRINT.fullmatch(fingerprint):
            return None
        if (whole := self.root / fingerprint).is_dir():
            return whole
        parts = self.root.glob(f"{fingerprint}.*")
        return max(parts, key=lambda part: int(part.suffix[1:]), default=None)

    def other_than(self, fingerprints: set[str]) -> list[Path]:
        stored = (path for path in self.root.iterdir() if _FINGERPRINT.fullmatch(path.stem))
        return [path for path in stored if path.stem not in fingerprints]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A path to work in. What is left there is removed, even if the process is killed."""
        with self.lock:
            self.clear_abandoned()
            holder = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.root))
            in_use = FileLock(holder / "lock")
            in_use.acquire()
        try:
            yield holder / "data"
        finally:
            close_datasets(holder)
            in_use.release()
            shutil.rmtree(holder, ignore_errors=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A scratch path to build a dataset in."""
        try:
            with self.scratch() as path:
                yield path
        except OSError as error:
            cause = error.strerror or error
            raise StorageError(f"Can't store the dataset in {self.root}: {cause}.") from error

    def keep(self, draft: Path, fingerprint: str) -> None:
        target = self.root / fingerprint
        if target.is_dir() and not _is_sound(target):
            self.remove(target)
        if not target.is_dir():
            _rename(draft, target)

    def remove(self, folder: Path) -> None:
        """Delete a dataset's folder. Raises `OSError`, and leaves it whole, if it is in use."""
        with self.scratch() as aside:
            _rename(folder, aside)
            shutil.rmtree(aside)

    @contextmanager
    def part(self, offered: Dataset) -> Iterator[Callable[[], None]]:
        """Join the offered users to those already here. Yields the step that keeps the result."""
        fingerprint = offered.fingerprint
        if not _FINGERPRINT.fullmatch(str(fingerprint)):
            raise TraitscopeError("The data in this file is damaged: it has no valid fingerprint.")
        present = self.find(fingerprint)
        if present and not present.suffix:
            yield lambda: None
            return
        parts = [Dataset.open(present, name="")] if present else []
        with self.scratch() as draft:
            target = self.root / f"{fingerprint}.{Dataset.join([*parts, offered], draft).n_users}"

            def keep() -> None:
                if not target.is_dir():
                    _rename(draft, target)

            yield keep

    def has_drafts(self) -> bool:
        return any(self.root.glob(".draft-*"))

    def clear_abandoned(self) -> None:
        """Remove the drafts of processes that were killed. Callers hold `lock`."""
        for holder in self.root.glob(".draft-*"):
            with suppress(Timeout, FileNotFoundError):
                with FileLock(holder / "lock", timeout=0):
                    pass
                shutil.rmtree(holder, ignore_errors=True)


def _rename(folder: Path, target: Path) -> None:
    close_datasets(folder)
    folder.rename(target)


def _is_sound(folder: Path) -> bool:
    try:
        Dataset.open(folder, name="")
    except (TraitscopeError, OSError, ValueError):
        return False
    return True
