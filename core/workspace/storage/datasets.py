"""The workspace's datasets. A name points at a fingerprint, and a fingerprint at a folder."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...datasets import BUILT_IN, Dataset, ImportOptions, Source, import_log
from ...datasets.exporting import export_split
from ...datasets.formats.files import DamagedFile
from ...datasets.importing.loading import OnProgress
from ...domain import Fixable, Json, Remedy, StorageError, TraitscopeError, UnknownChoice
from ...runs.run import Run
from .database import Guard, Store
from .documents import StoredDocuments
from .downloads import fetch_files, remove_downloads
from .erasing import erase_if_requested
from .erasure_requests import request_erasure, requested_erasures
from .folders import Folders
from .runs import StoredRuns

_NAME = re.compile(r"\w[\w .+-]{0,63}(?<! )")
_LONGEST_DESCRIPTION = 2_000
_ORIGIN = "kind = 'import' AND key = ?"


class DatasetStore:
    """The workspace's datasets, by name.

    Runs refer to a dataset by its fingerprint, so renaming or replacing one never changes an old
    result.
    """

    def __init__(self, home: Path, db: Store, runs: StoredRuns, guard: Guard) -> None:
        self._home = home
        self._db = db
        self._runs = runs
        self._guard = guard
        self._folders = Folders(home / "datasets")
        self._opened: dict[str, tuple[object, Dataset]] = {}
        self._opening = threading.Lock()
        runs.after_delete = self._erase_unused
        # Finish any cleaning up that a killed process left undone.
        if self._folders.has_drafts() or requested_erasures(db):
            with suppress(Timeout, StorageError), self._folders.lock.acquire(timeout=0):
                self._folders.clear_abandoned()
                self._erase_unused()

    def names(self) -> list[str]:
        """List the built-in datasets, then the imported ones in alphabetical order."""
        rows = self._db.read("SELECT name FROM datasets ORDER BY name COLLATE NOCASE")
        return list(dict.fromkeys([*BUILT_IN, *(row["name"] for row in rows)]))

    def open(self, name: str) -> Dataset:
        """Open a dataset by name. The same object is returned until the dataset is changed."""
        found = self._stored(name)
        if found is None and name in BUILT_IN:
            found = self._build_built_in(name)
        if found is not None:
            return found
        if name in self.names():
            raise Fixable(
                f"The files of the dataset '{name}' are missing from {self._folders.root}. "
                "Import it again.",
                Remedy("replace", when="To take over its name"),
            )
        raise UnknownChoice("dataset", name, self.names())

    def is_current(self, dataset: Dataset) -> bool:
        """Say whether a dataset's name still stands for this data, and not for a later import."""
        sql = "SELECT 1 FROM datasets WHERE name = ? AND fingerprint = ?"
        return bool(self._db.read(sql, [dataset.name, dataset.fingerprint]))

    def by_fingerprint(self, fingerprint: str) -> Dataset:
        """Open the data that a run used, even if it has since been renamed or replaced."""
        folder = self._folders.find(fingerprint)
        sql = "SELECT name FROM datasets WHERE fingerprint = ? ORDER BY created"
        if folder and (rows := self._db.read(sql, [fingerprint])):
            return self.open(rows[0]["name"])
        runs = self._runs.list(dataset=fingerprint)
        name = runs[0].dataset_name if runs else fingerprint[:8]
        if name in BUILT_IN and (built_in := self.open(name)).fingerprint == fingerprint:
            return built_in
        if folder is None:
            raise TraitscopeError(
                f"The dataset '{name}' that this was made from is no longer in the workspace. "
                "Import the same files again, with the same options, to bring it back."
            )
        return self._cached(fingerprint, folder, {"name": name, "description": None})

    def add(
        self,
        *sources: Source,
        name: str,
        replace: bool = False,
        on_progress: OnProgress | None = None,
        **options: Any,
    ) -> Dataset:
        """Import files, folders or DataFrames. `options` are the fields of `ImportOptions`.

        With `replace`, the name moves to the new data; runs keep the data they used.
        """
        self._guard("Importing")
        self.check_name(name, replace=replace)
        settings = ImportOptions(**options)
        checked_description(settings.description)
        with self._folders.draft() as draft:
            made = import_log(sources, draft, settings, on_progress)
            origin: Json = {"source": made.source, "report": made.report.to_json()}
            origin["split"] = astuple(made.split)
            with self._folders.lock:
                self.check_name(name, replace=replace)
                self._folders.keep(draft, made.fingerprint)
                self._assign_name(name, made.fingerprint, made.description.strip(), origin)
                with suppress(OSError):  # the replaced data is in use, and goes at a later sweep
                    self._remove_unused_folders()
        return self.open(name)

    def export(self, name: str, folder: Path | str) -> list[Path]:
        """Write a dataset's `train.csv`, `held_out.csv` and `items.csv` into a folder."""
        return export_split(self.open(name), folder)

    def download(
        self,
        source: str,
        *,
        name: str = "",
        mirror: str = "",
        replace: bool = False,
        on_progress: OnProgress | None = None,
        **options: Any,
    ) -> Dataset:
        """Fetch one of `DOWNLOADS` and import it, by default under its own name."""
        self._guard("Downloading")
        name = name or source
        self.check_name(name, replace=replace)
        paths = fetch_files(source, self._home, mirror, on_progress)
        try:
            return self.add(*paths, name=name, replace=replace, on_progress=on_progress, **options)
        except DamagedFile:
            for path in paths:  # so that the next attempt fetches them afresh
                path.unlink(missing_ok=True)
            raise

    def install(self, folder: Path | str, name: str) -> Dataset:
        """Copy in a dataset's folder, such as the part of a dataset that a run file holds.

        It is listed under `name`, or under a variation of it if that name is taken. If the whole
        dataset is here already, that is used instead.
        """
        with self.installing(folder, name) as listed:
            pass
        return self.open(listed)

    @contextmanager
    def installing(self, folder: Path | str, name: str) -> Iterator[str]:
        """Do `install` in one transaction with the block, and yield the dataset's name."""
        self._guard("Importing")
        offered = Dataset.open(folder, name=name)
        if name in BUILT_IN:
            self.open(name)
        sql = "SELECT name FROM datasets WHERE fingerprint = ? ORDER BY created"
        with self._folders.lock, self._folders.part(offered) as keep, self._db.write():
            if known := self._db.read(sql, [offered.fingerprint]):
                name = known[0]["name"]
            else:
                if not _NAME.fullmatch(name) or name in self.names():
                    stem = name[:50] if _NAME.fullmatch(name) else "imported"
                    name = f"{stem}-{offered.fingerprint[:8]}"
                self._assign_name(name, offered.fingerprint, offered.description)
            yield name
            keep()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield an empty temporary folder. It is cleaned up even if the process is killed."""
        with self._folders.scratch() as folder:
            folder.mkdir()
            yield folder

    def rename(self, name: str, new_name: str) -> Dataset:
        """Give an imported dataset a new name."""
        self._guard("Renaming a dataset")
        with self._folders.lock:
            self._check_own(name, "renamed")
            if new_name != name:
                self.check_name(new_name)
            with self._db.write() as db:
                db.execute("UPDATE datasets SET name = ? WHERE name = ?", [new_name, name])
                db.execute(f"UPDATE documents SET key = ? WHERE {_ORIGIN}", [new_name, name])
        return self.open(new_name)

    def describe(self, name: str, description: str) -> Dataset:
        """Set the description that goes into consolidation prompts. Old runs keep theirs."""
        self._guard("Editing a dataset")
        self.open(name)
        text = checked_description(description)
        with self._db.write() as db:
            db.execute("UPDATE datasets SET description = ? WHERE name = ?", [text or None, name])
        return self.open(name)

    def dependent_runs(self, name: str) -> list[Run]:
        """List the runs that would lose their data if this dataset were deleted."""
        sql = """SELECT min(fingerprint) AS own, count(*) AS names FROM datasets
                 WHERE fingerprint = (SELECT fingerprint FROM datasets WHERE name = ?)"""
        row = self._db.read(sql, [name])[0]
        return self._runs.list(dataset=row["own"]) if row["names"] == 1 else []

    def delete(self, name: str, *, force: bool = False) -> None:
        """Remove a dataset, and erase its profiles, reviews and model calls.

        With `force`, do so even if runs depend on it. They keep their scores, and what was made
        from the data is erased with the last of them.
        """
        self._guard("Deleting a dataset")
        with self._folders.lock:
            self._check_own(name, "deleted")
            runs = self.dependent_runs(name)
            if any(run.active or run.waiting for run in runs):
                raise TraitscopeError(f"A run on '{name}' is under way. Stop it first.")
            if runs and not force:
                raise TraitscopeError(
                    f"{deletion_warning(name, len(runs))} Add --yes to delete it."
                )
            [row] = self._db.read("SELECT fingerprint FROM datasets WHERE name = ?", [name])
            sources = self._sources()
            with self._db.write() as db:
                db.execute("DELETE FROM datasets WHERE name = ?", [name])
                db.execute(f"DELETE FROM documents WHERE {_ORIGIN}", [name])
                request_erasure(self._db, row["fingerprint"])
            self._opened.pop(name, None)
            remove_downloads(self._home, sources.pop(name, ""), others=sources.values())
            self._erase_unused(despite_runs=runs[0].dataset if runs else "")

    def check_name(self, name: str, *, replace: bool = False) -> None:
        """Raise unless a dataset may be stored under this name."""
        if not _NAME.fullmatch(name):
            raise TraitscopeError(
                f"'{name}' can't be a dataset's name. Use up to 64 letters, digits, spaces, dots, "
                "hyphens and underscores, starting with a letter or digit."
            )
        if name in BUILT_IN:
            raise TraitscopeError(f"'{name}' is a built-in dataset. Choose another name.")
        if not replace and name in self.names():
            raise Fixable(
                f"There is already a dataset named '{name}'. Choose another name.",
                Remedy("replace", True, "To take over this one, while old runs keep their data"),
            )

    def _check_own(self, name: str, fate: str) -> None:
        if name in BUILT_IN:
            raise TraitscopeError(f"'{name}' is built in, so it can't be {fate}.")
        if name not in self.names():
            raise UnknownChoice("dataset", name, self.names())

    def _stored(self, name: str) -> Dataset | None:
        rows = self._db.read("SELECT * FROM datasets WHERE name = ?", [name])
        folder = self._folders.find(rows[0]["fingerprint"]) if rows else None
        return self._cached(name, folder, rows[0]) if folder else None

    def _cached(self, key: str, folder: Path, row: Json) -> Dataset:
        with self._opening:
            state, dataset = self._opened.get(key, (None, None))
            if dataset is None or state != (folder, row):
                dataset = Dataset.open(folder, name=row["name"], description=row["description"])
                if origin := self._db.body(f"SELECT body FROM documents WHERE {_ORIGIN}", [key]):
                    dataset.set_origin(origin)
                self._opened[key] = (folder, row), dataset
            return dataset

    def _build_built_in(self, name: str) -> Dataset | None:
        with FileLock(self._folders.root / f".{name}.lock"):
            if self._stored(name) is None:
                with self._folders.draft() as draft:
                    made = BUILT_IN[name](draft)
                    with self._folders.lock:
                        self._folders.keep(draft, made.fingerprint)
                        self._assign_name(name, made.fingerprint, None)
        return self._stored(name)

    def _assign_name(
        self, name: str, fingerprint: str, description: str | None, origin: Json | None = None
    ) -> None:
        with self._db.write() as db:
            StoredDocuments(self._db).put("import", name, origin or {})
            db.execute(
                "REPLACE INTO datasets (name, fingerprint, description, created) VALUES (?,?,?,?)",
                [name, fingerprint, description, time.time()],
            )

    def _sources(self) -> dict[str, str]:
        """Map each dataset's name to the text that names the files it was imported from."""
        rows = self._db.read("SELECT key, body FROM documents WHERE kind = 'import'")
        return {row["key"]: (self._db.decoded(row["body"]) or {}).get("source", "") for row in rows}

    def _erase_unused(self, despite_runs: str = "") -> None:
        try:
            with self._folders.lock:
                self._remove_unused_folders(despite_runs)
                erase_if_requested(self._db)
        except OSError as error:
            raise StorageError(
                f"It was deleted, but {error.filename} could not be erased ({error.strerror}). "
                "Close the other programs that use the workspace, then run any command to finish."
            ) from error

    def _remove_unused_folders(self, despite_runs: str = "") -> None:
        """Remove the folders that no name and no run points at."""
        named = {row["fingerprint"] for row in self._db.read("SELECT fingerprint FROM datasets")}
        pinned = {row["dataset"] for row in self._db.read("SELECT DISTINCT dataset FROM runs")}
        for folder in self._folders.other_than(named | (pinned - {despite_runs})):
            self._folders.remove(folder)


def checked_description(text: str) -> str:
    """Strip a dataset's description, and raise if it is too long."""
    text = text.strip()
    if len(text) > _LONGEST_DESCRIPTION:
        raise TraitscopeError(
            f"A description is sent with every consolidation, so it may have "
            f"{_LONGEST_DESCRIPTION:,} characters at most. This one has {len(text):,}."
        )
    return text


def deletion_warning(name: str, runs: int) -> str:
    """Write the warning that is shown before deleting a dataset on which runs depend."""
    subject = "1 run depends" if runs == 1 else f"{runs:,} runs depend"
    return (
        f"{subject} on '{name}'. Scores are kept, but without the data a run can't be resumed, "
        "exported or traced to its decisions. Users' ids, profiles and prompts stay in the "
        "workspace until those runs are deleted too."
    )
