"""What a user can give as a table: paths, uploads and DataFrames, and the tables in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import pandas as pd

from ...domain import TraitscopeError
from ..formats.files import EmptyFile, SourceFile, from_bytes, from_path
from ..formats.opening import FORMATS, open_tables
from ..formats.table import Hints, SourceTable
from ..formats.typed import Frame
from ..report import names_text
from .shapes.partitions import with_partitions

_TABLES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".pq", ".inter", ".item"}
_TABLES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".trec"}
# Found in a folder, these may as well be notes or settings.
_PERHAPS_TABLES = {".txt", ".dat", ".data", ".json", ".ascii", ".out", ".run"}
_NOTES = ("readme", "licen", "_")  # Spark and Hadoop start the names of their markers with _
_ABOUT_USERS = ("users.dat", "u.user", ".user")
_LONGEST_NOTE = 100_000  # bytes


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory."""

    name: str
    content: bytes


Source: TypeAlias = str | Path | Upload | pd.DataFrame


def source_name(source: Source, otherwise: str) -> str:
    """Return the file name of a source, or `otherwise` for a DataFrame."""
    if isinstance(source, pd.DataFrame):
        return otherwise
    return Path(source.name if isinstance(source, Upload) else source).name


def frames_and_files(sources: Iterable[Source]) -> tuple[list[SourceTable], list[SourceFile]]:
    """Sort sources into the tables of DataFrames, and the files at paths or in uploads."""
    frames: list[SourceTable] = []
    files: list[SourceFile] = []
    for source in sources:
        if isinstance(source, pd.DataFrame):
            if source.empty and not len(source.columns):
                raise TraitscopeError("The DataFrame is empty.")
            frames.append(Frame(f"DataFrame {len(frames) + 1}", source))
        elif isinstance(source, Upload):
            files += from_bytes(source.name, source.content)
        elif isinstance(source, str | Path):
            files += from_path(Path(source))
        else:
            raise TraitscopeError(
                f"Can't read a {type(source).__name__}: give paths or DataFrames."
            )
    return frames, files


def tables_in(files: list[SourceFile], hints: Hints) -> list[SourceTable]:
    """Open the files that may hold tables. Files about users are never opened.

    A folder or an archive may also hold notes and empty parts, which are passed over.
    """
    tables: list[SourceTable] = []
    problems = []
    for file in filter(_may_be_table, files):
        try:
            tables += map(with_partitions, open_tables(file, hints))
        except TraitscopeError as error:
            if file.chosen or not (isinstance(error, EmptyFile) or _may_be_note(file)):
                raise
            problems.append(error)
    if problems and not tables:
        raise problems[0]
    if files and not tables:
        found = names_text([file.name for file in files])
        raise TraitscopeError(f"There is no table among {found}. Use {FORMATS}.")
    return tables


def _suffix(file: SourceFile) -> str:
    return PurePosixPath(file.plain_name).suffix


def _may_be_table(file: SourceFile) -> bool:
    if file.plain_name.endswith(_ABOUT_USERS):
        return False
    if file.chosen or _suffix(file) in _TABLES or file.plain_name.startswith("part-"):
        return True
    return _suffix(file) in _PERHAPS_TABLES and not file.plain_name.startswith(_NOTES)


def _may_be_note(file: SourceFile) -> bool:
    return _suffix(file) in _PERHAPS_TABLES and file.size <= _LONGEST_NOTE
