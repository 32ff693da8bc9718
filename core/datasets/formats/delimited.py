"""CSV and its kin. We find the separator and the header, and DuckDB reads the rows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...domain import TraitscopeError
from ..report import Tally
from .decoding import text_blocks
from .files import SourceFile, truncated
from .header import HEADER_ROWS, find_header, find_separator, split_rows
from .parser import parsing
from .table import Batch, Hints, Table

_ASIDE = re.compile(r"\s*($|#|```|\x1a|\(?\d+ rows|(grand )?totals?\b|end of\b)", re.I)
# Padding needs a serial scan, which must not be the only one: it overlooks a last, unclosed quote.
_READ = """FROM read_csv($1, columns=$2, sep=$3, quote=$4, escape=$5, null_padding=$6,
    parallel=NOT $6, max_line_size=$7, rejects_line_size_limit=$7, buffer_size=$7,
    auto_detect=false, header=false, store_rejects=true)"""
_REJECTS = """SELECT line, max(error_type::TEXT), trim(first(csv_line), chr(10))
    FROM reject_errors GROUP BY line ORDER BY line"""
_SHORT, _QUOTE = "MISSING COLUMNS", "UNQUOTED VALUE"
_REASONS = {"TOO MANY COLUMNS": "more cells than the table has columns", _QUOTE: "a stray quote"}


class Delimited(Table):
    """`columns` names the columns of a format that is known to have no header."""

    def __init__(self, file: SourceFile, hints: Hints, columns: Sequence[str] = ()) -> None:
        self._file, self._encoding, self._skip, self._header = file, hints.encoding, 0, ""
        lines = next(text_blocks(file, hints.encoding), "").split("\n")[: 5 * HEADER_ROWS]
        if not any(map(str.strip, lines)):
            raise TraitscopeError(f"{file.name} is empty.")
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
        quotes = "" if self._separator == "::" else '""'  # the quote, and what escapes it
        cells, rejects = self._read(block, quotes)
        _, kind, text = rejects[-1] if rejects else (0, "", "")
        stops = text.count('"') % 2 if kind == _QUOTE else kind == _SHORT and len(rejects) == 1
        if stops and block.rpartition("\n")[2] == text and not _ASIDE.match(text):
            raise truncated(self.name, "its last row stops short, with no line end")
        if strays := any(kind == _QUOTE for _, kind, _ in rejects):
            tried = {other: self._read(block, other) for other in (quotes, '"\\', "")}
            quotes = min(tried, key=lambda q: sum(r[2].count("\n") + 1 for r in tried[q][1]))
            cells, rejects = tried[quotes]
        asides = {text for _, kind, text in rejects if kind != _QUOTE and _ASIDE.match(text)}
        if any(kind == _SHORT and text not in asides for _, kind, text in rejects):
            kept = "\n".join(line for line in block.split("\n") if line not in asides)
            cells, _ = self._read(kept, quotes, padded=True)
        for row, kind, text in rejects:
            where = f"line {before + row}"
            if text in asides:
                tally.count("dropped", "a note or a total", bool(text.strip()), where)
            elif kind == _SHORT:
                tally.count("repaired", "too few cells; the rest are empty", 1, where)
            else:
                for _ in text.split("\n") if kind == _QUOTE else [text]:
                    tally.unreadable(_REASONS.get(kind, kind.lower()), where)
        if strays and not quotes:
            tally.remark(f"{self.name} has stray quotes, so quotes within its cells were kept.")
            return [pc.replace_substring_regex(column, '^"(.*)"$', r"\1") for column in cells]
        return cells.columns

    def _read(self, block: str, quotes: str, padded: bool = False) -> tuple[pa.Table, list[Any]]:
        columns = {f"c{n}": "TEXT" for n in range(len(self.columns))}
        values = [columns, self._separator, quotes[:1], quotes[1:], padded, 4 * len(block) + 100]
        with parsing(block) as (sql, name):
            table = sql.sql(_READ, params=[name, *values]).to_arrow_table()
            return table, sql.sql(_REJECTS).fetchall()
