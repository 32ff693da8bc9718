"""Which reader a file needs is told by its content, whatever it is called."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import TraitscopeError
from ..report import ImportReport, Tally
from .decoding import is_binary, text_blocks
from .delimited import Delimited
from .files import ZIP, DamagedFile, SourceFile, from_bytes, from_path
from .json_lines import JsonLines
from .sheets import read_sheets
from .table import Hints, Table, key, known_names
from .typed import Parquet

FORMATS = "CSV, TSV, JSON Lines, Parquet or Excel, alone or in a .zip or .gz"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_JSON = re.compile(rb"(\s*(#|//|```).*\n)*[\s\x1e]*(\{|\[\s*(\{|\[|\]\s*$))")
_MARKUP = re.compile(rb"\s*<(!doctype|html|\?xml)", re.I)


def open_tables(file: SourceFile, hints: Hints) -> list[Table]:
    start = file.start()
    if start.startswith(b"PAR1"):
        return [Parquet(file)]
    if start.startswith((ZIP, _OLD_EXCEL)):
        return read_sheets(file, hints)
    if start[257:262] == b"ustar":
        raise TraitscopeError(f"{file.name} is a tar archive. Unpack it, then import the folder.")
    if is_binary(start) or start.startswith(b"%PDF"):
        raise TraitscopeError(f"{file.name} is a binary file, not a table. Use {FORMATS}.")
    text = next(text_blocks(file, hints.encoding, Tally(ImportReport(), "events", file.name)), b"")
    if _MARKUP.match(text):
        raise DamagedFile(f"{file.name} is a web page or XML, not a table. Use {FORMATS}.")
    return [JsonLines(file, hints) if _JSON.match(text[:4096]) else Delimited(file, hints)]


def read_table(
    source: str | Path | bytes, name: str = "", expect: Iterable[str] = ()
) -> pd.DataFrame:
    """A small table of any supported format, as text, with empty strings for empty cells.

    Column names come back in lower_snake_case, or as spelled in `expect`, which also helps to
    find the header below any titles. Blank rows are skipped, and an unreadable one is an error.
    """
    files = (
        from_bytes(name or "The file", source)
        if isinstance(source, bytes)
        else from_path(Path(source))
    )
    spellings = {key(column): column for column in expect}
    hints = Hints(spellings)
    tables = [table for file in files for table in open_tables(file, hints)]
    table = max(tables, key=lambda table: known_names(table.columns, hints))
    tally = Tally(ImportReport(), "rows", table.name)
    batches = [pa.table(batch) for batch in table.batches(table.columns, tally)]
    if tally.first_unreadable:
        raise TraitscopeError(f"{table.name} can't be read: {tally.first_unreadable}.")
    columns: dict[str, list[str]] = {}
    for column in table.columns:
        label = spellings.get(key(column)) or re.sub(r"\W+", "_", column).strip("_").lower()
        cells = pa.chunked_array([c for b in batches for c in b[column].chunks], pa.string())
        columns.setdefault(label, pc.utf8_trim_whitespace(cells).to_pylist())
    frame = pd.DataFrame(columns, dtype="str")
    return frame[(frame != "").any(axis=1)].reset_index(drop=True)
