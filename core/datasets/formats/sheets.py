"""Excel and OpenDocument workbooks: each visible sheet is a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from ...domain import TraitscopeError, UnknownChoice
from ..report import Tally
from . import limits
from .files import ZIP, SourceFile, check_whole, checked_members
from .header import column_names, find_header
from .table import BATCH_ROWS, Batch, Hints, SourceTable, batch_of

_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


class Worksheet(SourceTable):
    """One sheet of a workbook, from its header down."""

    def __init__(self, name: str, rows: list[list[str]], file: SourceFile, hints: Hints) -> None:
        top, self.headed, columns = find_header(rows, hints)
        super().__init__(name, columns, file)
        self._rows = rows[top + self.headed :]

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        places = {name: self.columns.index(name) for name in wanted}
        rows = [row for row in self._rows if not self._is_header(row)]
        tally.count("dropped", "the header again", len(self._rows) - len(rows))
        for start in range(0, len(rows), BATCH_ROWS):
            yield batch_of(rows[start : start + BATCH_ROWS], places)

    def _is_header(self, row: list[str]) -> bool:
        return self.headed and row[0] == self.columns[0] and column_names(row) == self.columns


def read_sheets(file: SourceFile, hints: Hints) -> list[SourceTable]:
    """Read each visible sheet of a workbook as a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = file.whole()
    try:
        if content.startswith(ZIP):
            _check_size(file.name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if hints.sheet:
            if hints.sheet not in book.sheet_names:
                raise UnknownChoice("sheet", hints.sheet, book.sheet_names)
            names = [hints.sheet]
        grids = {name: book.get_sheet_by_name(name).to_python() for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise TraitscopeError(
            f"{file.name} is not a workbook that can be read ({error}). It may be damaged, "
            "protected by a password, or an archive inside an archive."
        ) from error
    tables: list[SourceTable] = []
    for name, grid in grids.items():
        rows = [[_text(cell) for cell in row] for row in grid]
        if any(map(any, rows)):
            label = f"{file.name} ({name})" if len(grids) > 1 else file.name
            tables.append(Worksheet(label, rows, file, hints))
    if not tables:
        raise TraitscopeError(f"{file.name} is empty.")
    return tables


def _check_size(name: str, content: bytes) -> None:
    """A sheet is read as a full rectangle, so one far-off cell could take all memory."""
    members = checked_members(name, io.BytesIO(content))
    check_whole(name, sum(member.file_size for member in members))
    archive = zipfile.ZipFile(io.BytesIO(content))
    for member in members:
        if "worksheets/" in member.filename:
            letters = {b"A"}
            rows = 1
            for cell in _CELL.finditer(archive.read(member)):
                letters.add(cell[1])
                rows = max(rows, int(cell[2]))
            last = max(letters, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))
            if width * rows > limits.SHEET_CELLS:
                raise TraitscopeError(
                    f"A sheet of {name} reaches to cell {last.decode()}{rows}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Clear the stray cells, or save it as CSV."
                )


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime):  # stored as a fraction of a day, so a little off
        return (cell + timedelta(microseconds=500)).isoformat(" ", "milliseconds")
    return str(cell)
