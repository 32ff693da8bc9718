"""Which reader a file needs is told by its content, whatever it is called."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import TraitscopeError
from ..report import ImportReport, Tally
from .decoding import text_blocks, whole_text
from .delimited import Delimited
from .files import ZIP, DamagedFile, SourceFile, from_bytes, from_path, single_file
from .header import known_names
from .json_lines import JsonLines
from .literals import literal
from .sheets import read_sheets
from .table import Hints, SourceTable, key
from .typed import Frame, Parquet

FORMATS = "CSV, TSV, JSON Lines, Parquet or Excel, alone or in a .zip or .gz"
_PARQUET = b"PAR1"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r"(\s*(#|//|```).*\n)*[\s\x1e]*(\{|\[\s*(\{|\[|\]\s*$))")
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.I)


def open_tables(file: SourceFile, hints: Hints) -> list[SourceTable]:
    """Open the tables in a file, with the reader that its first bytes call for."""
    start = file.start()
    if start.startswith(_PARQUET):
        return [Parquet(file)]
    if start.startswith((ZIP, _OLD_EXCEL)):
        return read_sheets(file, hints)
    if start[257:262] == b"ustar":
        raise TraitscopeError(f"{file.name} is a tar archive. Unpack it, then import the folder.")
    text = next(text_blocks(file, hints.encoding), "")
    if _MARKUP.match(text):
        raise DamagedFile(f"{file.name} is a web page or XML, not a table. Use {FORMATS}.")
    if hints.listing and (entries := _plain_list(text)):
        return [Frame(file.name, pd.DataFrame(entries))]
    return [JsonLines(file, hints) if _JSON.match(text[:4096]) else Delimited(file, hints)]


def _plain_list(text: str) -> list[object]:
    """The entries of a JSON array of names or ids."""
    entries = literal(text) if text.lstrip().startswith("[") else None
    plain = isinstance(entries, list) and all(isinstance(one, str | int) for one in entries)
    return entries if plain and entries else []


@contextmanager
def _reading(name: str) -> Iterator[Tally]:
    """Outside an import there is no report: a guess is logged, and a lost row is an error."""
    yield (tally := Tally(ImportReport(), "rows", name))
    for remark in tally.report.remarks:
        logging.getLogger(__name__).warning(remark)
    if tally.first_unreadable:
        raise TraitscopeError(f"{name} can't be read: {tally.first_unreadable}.")


def read_text(source: str | Path | SourceFile, encoding: str | None = None) -> str:
    """Read a user's text file. Pass `encoding`, even if empty, where they can set --encoding."""
    file = source if isinstance(source, SourceFile) else single_file(Path(source))
    with _reading(file.name) as tally:
        return whole_text(file, encoding, tally)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Read a text file of any size line by line. `encoding` is as for `read_text`."""
    if not (file := single_file(path)).start().startswith((_PARQUET, ZIP, _OLD_EXCEL)):
        with _reading(file.name) as tally:
            for block in text_blocks(file, encoding, tally):
                yield from io.StringIO(block, newline="\n")


def _likeliest(files: list[SourceFile], hints: Hints) -> SourceTable:
    tables = [table for file in files for table in open_tables(file, hints)]
    return max(tables, key=lambda table: known_names(table.columns, hints))


def read_table(
    source: str | Path | bytes,
    name: str = "",
    expect: Iterable[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """A small table of any supported format, as text, with empty strings for empty cells.

    Column names come back in lower_snake_case, or as spelled in `expect`, which also helps to
    find the header below any titles. Blank rows are skipped, and an unreadable one is an error.
    `encoding` is as for `read_text`.
    """
    files = (
        from_bytes(name or "The file", source)
        if isinstance(source, bytes)
        else from_path(Path(source))
    )
    spellings = {key(column): column for column in expect}
    table = _likeliest(files, Hints(spellings, encoding))
    with _reading(table.name) as tally:
        batches = [pa.table(batch) for batch in table.batches(table.columns, tally)]
    columns: dict[str, list[str]] = {}
    for column in table.columns:
        label = spellings.get(key(column)) or re.sub(r"\W+", "_", column).strip("_").lower()
        cells = pa.chunked_array([c for b in batches for c in b[column].chunks], pa.string())
        columns.setdefault(label, pc.utf8_trim_whitespace(cells).to_pylist())
    frame = pd.DataFrame(columns, dtype="str")
    return frame[(frame != "").any(axis=1)].reset_index(drop=True)
