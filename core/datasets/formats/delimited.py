"""CSV and its kin. We find the separator and the header, and DuckDB reads the rows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..report import Tally
from .decoding import text_blocks
from .files import EmptyFile, SourceFile, truncated
from .header import HEADER_ROWS, find_header, find_separator, split_rows
from .parser import parsing
from .table import Batch, Hints, SourceTable

_ASIDE = re.compile(r"\s*($|#|```|\x1a|\(?\d+ rows|(grand )?totals?\b|end of\b)", re.I)
# Padding needs a serial scan, which must not be the only one: it overlooks a last, unclosed quote.
_READ = """FROM read_csv($1, columns=$2, sep=$3, quote=$4, escape=$5, null_padding=$6,
    parallel=NOT $6, max_line_size=$7, rejects_line_size_limit=$7, buffer_size=$7,
    auto_detect=false, header=false, store_rejects=true)"""
_REJECTS = """SELECT line, max(error_type::TEXT), trim(first(csv_line), chr(10))
    FROM reject_errors GROUP BY line ORDER BY line"""
_SHORT = "MISSING COLUMNS"
_QUOTE = "UNQUOTED VALUE"
# Ways of quoting: the quote, and what escapes it.
_DOUBLED = ('"', '"')
_ESCAPED = ('"', "\\")
_UNQUOTED = ("", "")


class _Reject(NamedTuple):
    line: int
    fault: str
    text: str

    @property
    def lines(self) -> int:
        return self.text.count("\n") + 1

    @property
    def aside(self) -> bool:
        """A note or a total, which was never meant as a row."""
        return self.fault != _QUOTE and bool(_ASIDE.match(self.text))


class Delimited(SourceTable):
    """A table of separated values. `columns` names those of a format that has no header."""

    def __init__(self, file: SourceFile, hints: Hints, columns: Sequence[str] = ()) -> None:
        self._file = file
        self._encoding = hints.encoding
        self._skip = 0
        self._header = ""
        lines = next(text_blocks(file, hints.encoding), "").split("\n")[: 5 * HEADER_ROWS]
        if not any(map(str.strip, lines)):
            raise EmptyFile(f"{file.name} is empty.")
        self._separator = hints.separator or find_separator(lines, hints)
        if not columns:
            rows, ends = zip(*split_rows(lines, self._separator), strict=True)
            top, self.headed, columns = find_header(rows, hints)
            self._skip = (0, *ends)[top + self.headed]
            self._header = lines[self._skip - 1] if self.headed else ""
            self.ragged = not self.headed and len(set(map(len, filter(None, rows[top:])))) > 1
        super().__init__(file.name, columns, file)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        before = self._skip
        for block in self._blocks(tally):
            cells = self._cells(block, before, tally)
            before += block.count("\n")
            yield {n: cells[self.columns.index(n)].combine_chunks().fill_null("") for n in wanted}

    def fields(self, tally: Tally) -> Iterator[pa.Array]:
        for block in self._blocks(tally):
            rows = split_rows(block.split("\n"), self._separator)
            yield pa.array([row for row, _ in rows if row], pa.list_(pa.string()))

    def _blocks(self, tally: Tally) -> Iterator[str]:
        for number, block in enumerate(text_blocks(self._file, self._encoding, tally)):
            block = block if number else "".join(block.split("\n", self._skip)[self._skip :])
            if self._header and self._header in block:
                block, again = re.subn(f"(?m)^\ufeff?{re.escape(self._header)}$", "", block)
                tally.count("dropped", "the header again", again)
            if self._separator == " ":
                block = "\n".join(" ".join(line.split()) for line in block.split("\n"))
            yield block

    def _cells(self, block: str, before: int, tally: Tally) -> list[pa.ChunkedArray]:
        quotes = _UNQUOTED if self._separator == "::" else _DOUBLED
        cells, rejects = self._read(block, quotes)
        if _stops_short(block, rejects):
            raise truncated(self.name, "its last row stops short, with no line end")
        if strays := any(reject.fault == _QUOTE for reject in rejects):
            tried = {way: self._read(block, way) for way in (_DOUBLED, _ESCAPED, _UNQUOTED)}
            quotes = min(tried, key=lambda way: sum(reject.lines for reject in tried[way][1]))
            cells, rejects = tried[quotes]
        for reject in rejects:
            _count(reject, f"line {before + reject.line}", tally)
        if any(reject.fault == _SHORT and not reject.aside for reject in rejects):
            asides = {reject.text for reject in rejects if reject.aside}
            kept = "\n".join(line for line in block.split("\n") if line not in asides)
            cells, _ = self._read(kept, quotes, padded=True)
        if strays and quotes == _UNQUOTED:
            tally.remark(f"{self.name} has stray quotes, so quotes within its cells were kept.")
            return [pc.replace_substring_regex(column, '^"(.*)"$', r"\1") for column in cells]
        return cells

    def _read(
        self, block: str, quotes: tuple[str, str], padded: bool = False
    ) -> tuple[list[pa.ChunkedArray], list[_Reject]]:
        columns = {f"c{n}": "TEXT" for n in range(len(self.columns))}
        values = [columns, self._separator, *quotes, padded, 4 * len(block) + 100]
        with parsing(block) as (sql, path):
            table = sql.sql(_READ, params=[path, *values]).to_arrow_table()
            return table.columns, [_Reject(*row) for row in sql.sql(_REJECTS).fetchall()]


def _stops_short(block: str, rejects: list[_Reject]) -> bool:
    """The last line has no end, and is the only short row or stops within quotes."""
    if not rejects or (last := rejects[-1]).aside or last.text != block.rpartition("\n")[2]:
        return False
    if last.fault == _QUOTE:
        return last.text.count('"') % 2 == 1
    return last.fault == _SHORT and len(rejects) == 1


def _count(reject: _Reject, where: str, tally: Tally) -> None:
    if reject.aside:
        tally.count("dropped", "a note or a total", bool(reject.text.strip()), where)
    elif reject.fault == _SHORT:
        tally.count("repaired", "too few cells; the rest are empty", 1, where)
    elif reject.fault == _QUOTE:
        for _ in range(reject.lines):
            tally.unreadable("a stray quote", where)
    else:
        tally.unreadable("more cells than the table has columns", where)
