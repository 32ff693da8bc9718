"""The folders in which datasets are stored.

A dataset is built in a draft folder and renamed once it is complete, so no half-written one is ever
opened.
"""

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
    """The dataset folders under `root`, each named by its fingerprint.

    `FINGERPRINT` holds a whole dataset. `FINGERPRINT.N` holds only the N users of it that came with
    imported runs.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = FileLock(root / ".lock")

    def find(self, fingerprint: str) -> Path | None:
        """Return the folder of the whole dataset, or else of its largest part, or None."""
        if not _FINGERPRINT.fullmatch(fingerprint):
            return None
        if (whole := self.root / fingerprint).is_dir():
            return whole
        parts = self.root.glob(f"{fingerprint}.*")
        return max(parts, key=lambda part: int(part.suffix[1:]), default=None)

    def other_than(self, fingerprints: set[str]) -> list[Path]:
        """List the folders of all datasets except these."""
        stored = (path for path in self.root.iterdir() if _FINGERPRINT.fullmatch(path.stem))
        return [path for path in stored if path.stem not in fingerprints]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a temporary path. If the process is killed, a later one removes what is there."""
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
        """Yield a temporary path to build a dataset in. A disk error becomes a `StorageError`."""
        try:
            with self.scratch() as path:
                yield path
        except OSError as error:
            cause = error.strerror or error
            raise StorageError(f"Can't store the dataset in {self.root}: {cause}.") from error

    def keep(self, draft: Path, fingerprint: str) -> None:
        """Move a finished draft into place, unless an undamaged copy is there already."""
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
        """Merge part of a dataset with any part already here, in a draft.

        Yields a function that moves the draft into place. If the whole dataset is here, that does
        nothing.
        """
        fingerprint = offered.fingerprint
        if not _FINGERPRINT.fullmatch(str(fingerprint)):
            raise TraitscopeError("The data in this file is damaged: it has no valid fingerprint.")
        present = self.find(fingerprint)
        if present and not present.suffix:
            yield lambda: None
            return
        parts = [Dataset.open(present, name="")] if present else []
        with self.scratch() as draft:
            users = Dataset.join([*parts, offered], draft).n_users
            target = self.root / f"{fingerprint}.{users}"

            def keep() -> None:
                if not target.is_dir():
                    _rename(draft, target)

            yield keep

    def has_drafts(self) -> bool:
        """Say whether there are any draft folders, in use or abandoned."""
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
