"""CSV and its kin: any separator, with title rows, ragged rows and stray quotes."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ...domain import TraitscopeError
from ..report import ImportReport, Tally
from . import limits
from .decoding import line_too_long, text_blocks
from .files import SourceFile, truncated
from .table import (
    BATCH_ROWS,
    HEAD_ROWS,
    HEADER_ROWS,
    Batch,
    Hints,
    Table,
    batch_of,
    column_names,
    find_header,
    known_names,
)

_SEPARATORS = ("::", "\t", ";", "|", ",", " ")
_UNIT = "\x1f"  # stands in for `::`, as the parsers take one character
_DECLARED = re.compile(r'"?sep=(.)"?\n')
_ASIDE = re.compile(r"\s*(#|```|\x1a|\(?\d+ rows|(grand )?totals?\b|end of\b)", re.I)
_RULE = re.compile(r"\W*---\W*")  # under the header of a Markdown or SQL table
_LONGEST_RECORD = 2_000  # lines

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


class Delimited(Table):
    """`columns` names the columns of a format that is known to have no header."""

    def __init__(self, file: SourceFile, hints: Hints, columns: Sequence[str] = ()) -> None:
        self._file, self._encoding = file, hints.encoding
        start = next(
            text_blocks(file, hints.encoding, Tally(ImportReport(), "events", file.name)), b""
        )
        lines = list(islice(_lines(file.name, [start]), 5 * HEADER_ROWS))
        if not any(line.strip() for line in lines):
            raise TraitscopeError(f"{file.name} is empty.")
        declared = _DECLARED.fullmatch(lines[0])
        self._separator = hints.separator or (declared[1] if declared else _guess(lines, hints))
        self._skip = 0
        if not columns:
            records = list(_records(_unified(lines, self._separator), self._separator, 0))
            top, self.headed = find_header([row for row, _ in records], hints)
            header = records[top][0]
            self._skip = sum(len(used) for _, used in records[: top + self.headed])
            below = records[top + 1][1] if self.headed and top + 1 < len(records) else [""]
            self._skip += bool(_RULE.fullmatch(below[0]))
            if self.headed and _has_row_names(header, [row for row, _ in records[top + 1 : -1]]):
                header = ["", *header]
            columns = column_names(header, self.headed)
        super().__init__(file.name, columns, file)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        places = {name: self.columns.index(name) for name in wanted}
        blocks = text_blocks(self._file, self._encoding, tally)
        if self._separator == "::":
            blocks = (block.replace(b"::", _UNIT.encode()) for block in blocks)
        first = next(blocks).split(b"\n", self._skip)[self._skip :]
        line = self._skip
        for block in chain(first, blocks):
            batch = self._plain(block, places)
            if batch is None:
                yield from self._carefully(chain([block], blocks), line, places, tally)
                return
            line += block.count(b"\n")
            yield batch

    def _plain(self, block: bytes, places: dict[str, int]) -> Batch | None:
        """The quick way, for a block with no quotes and no irregular row."""
        if b'"' in block or self._separator == " " or block.startswith(b"#") or b"\n#" in block:
            return None
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=self.columns, block_size=len(block) + 1),
                arrow_csv.ParseOptions(
                    delimiter=_single(self._separator), ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(places, pa.string()), include_columns=list(places)
                ),
            )
        except (pa.ArrowInvalid, ValueError):
            return None
        batch = {name: table[name].combine_chunks() for name in places}
        name = next(iter(places))
        return None if self.headed and pc.index(batch[name], name).as_py() >= 0 else batch

    def _carefully(
        self, blocks: Iterable[bytes], line: int, places: dict[str, int], tally: Tally
    ) -> Iterator[Batch]:
        width, size = len(self.columns), HEAD_ROWS
        rows: list[list[str]] = []
        ragged = False
        for row, used in _records(_lines(self.name, blocks), self._separator, width, tally):
            at, line = line + 1, line + len(used)
            if len(row) == width and self.headed and row[0].strip() == self.columns[0]:
                if column_names(row, True) == self.columns:
                    tally.count("dropped", "the header again", 1, f"line {at}")
                    continue
            elif len(row) > width and any(cell.strip() for cell in row[width:]):
                tally.unreadable("more cells than the table has columns", f"line {at}")
                continue
            elif len(row) < width and (not used[0].strip() or _ASIDE.match(used[0])):
                row = [""] * width
            elif len(row) < width:
                if not used[-1].endswith("\n") and not ragged:
                    sign = f"its last line ({at}) has {len(row)} of {width} cells and no line end"
                    raise truncated(self.name, sign)
                ragged = True
                if len(row) > 1:
                    tally.count("repaired", "too few cells; the rest are empty", 1, f"line {at}")
                row += [""] * (width - len(row))
            rows.append(row)
            if len(rows) == size:
                yield batch_of(rows, places)
                rows, size = [], BATCH_ROWS
        yield batch_of(rows, places)


def _single(separator: str) -> str:
    return _UNIT if separator == "::" else separator


def _unified(lines: list[str], separator: str) -> list[str]:
    return [line.replace("::", _UNIT) for line in lines] if separator == "::" else lines


def _lines(name: str, blocks: Iterable[bytes]) -> Iterator[str]:
    for block in blocks:
        for line in io.StringIO(block.decode(), newline="\n"):
            if len(line) >= limits.LINE_BYTES:
                raise line_too_long(name)
            yield line


def _records(
    lines: Iterable[str], separator: str, width: int, tally: Tally | None = None
) -> Iterator[tuple[list[str], list[str]]]:
    """Each row with the lines it took. A stray quote spoils no row but its own."""
    separator, source = _single(separator), iter(lines)
    again: deque[str] = deque()

    def continuing(used: list[str]) -> Iterator[str]:
        yield used[0]
        while len(used) < _LONGEST_RECORD and (
            more := again.popleft() if again else next(source, "")
        ):
            used.append(more)
            yield more

    while line := again.popleft() if again else next(source, ""):
        used = [line]
        if '"' not in line or separator == _UNIT:
            yield line.split() if separator == " " else line.rstrip("\n").split(separator), used
            continue
        try:
            reader = csv.reader(
                continuing(used), delimiter=separator, skipinitialspace=True, strict=True
            )
            row = next(reader)
        except csv.Error as error:
            if tally and "end of data" in str(error) and _is_cut(used, separator, width):
                raise truncated(tally.source, "it ends inside a quoted text") from error
            row = []
        # Lines that are each a whole row were joined by two stray quotes, not by one text.
        joined = len(used) > 1 and all(part.count(separator) == width - 1 for part in used)
        if not row or joined:
            again.extendleft(reversed(used[1:]))
            row, used = _leniently(line, separator, width), [line]
            if tally and len(row) == width and line.count('"') % 2:
                tally.count("repaired", "a quote that is never closed, kept as text", 1)
        yield row, used


def _is_cut(used: list[str], separator: str, width: int) -> bool:
    whole_rows = len(used) > 1 and used[1].count(separator) >= width - 1
    return not used[-1].endswith("\n") and not whole_rows


def _leniently(line: str, separator: str, width: int) -> list[str]:
    line = line.rstrip("\n")
    cells = [cell.strip() for cell in line.split(separator)]
    if len(cells) == width:
        quoted = (len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells)
        return [c[1:-1].replace('\\"', '"') if q else c for c, q in zip(cells, quoted, strict=True)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True, escapechar="\\"))


def _guess(lines: list[str], hints: Hints) -> str:
    """The separator that shows the most known names, or else gives the most regular rows."""

    def merit(separator: str) -> tuple[int, bool, float]:
        rows = [row for row, _ in _records(_unified(lines, separator), separator, 0) if any(row)]
        width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        headers = (row for row in rows[:HEADER_ROWS] if separator != " " or len(row) == width)
        known = max((known_names(row, hints) for row in headers), default=0)
        regular = round(count / len(rows), 1) if width > 1 else 0.0
        return known if known > 1 else 0, regular > 0.6 and separator != " ", regular

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    if any(known or regular for known, regular, _ in map(merits.__getitem__, _SEPARATORS[:-1])):
        del merits[" "]
    best = max(merits, key=merits.__getitem__)
    return best if any(merits[best]) else ","


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R writes a name before each row, and nothing above it."""
    longer = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    return longer and [row[0] for row in rows] == [str(n + 1) for n in range(len(rows))]
