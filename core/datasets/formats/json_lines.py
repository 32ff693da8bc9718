"""JSON Lines, a JSON document, or lines of Python literals. DuckDB reads the records."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ...domain import TraitscopeError
from ..report import Tally
from .decoding import detected, text_blocks, whole_text
from .documents import records_of
from .files import BLOCK, SourceFile, truncated
from .literals import json_line, record_in
from .parser import parsing
from .table import BATCH_ROWS, HEAD_ROWS, Batch, Hints, SourceTable, key

_ASIDE = re.compile(r"\s*($|#|//|```|[\[\]],?\s*$)")
_NESTED_COLUMNS = 200
_BATCH_BYTES = 40_000_000
_READ = """SELECT {} FROM read_json($path, columns=$keys, ignore_errors=$mended,
    maximum_object_size=$size, records=true, format='newline_delimited',
    case_insensitive_keys=true, hive_partitioning=false)"""
_VALUES = "SELECT json(json) FROM read_json_objects($1, format='auto', maximum_object_size=$2)"


class _Key(NamedTuple):
    outer: str
    inner: str = ""


class JsonLines(SourceTable):
    """A table of JSON records. A nested key is the column `outer.inner`, and lists stay as JSON."""

    def __init__(self, file: SourceFile, hints: Hints) -> None:
        self._file = file
        self._encoding = hints.encoding
        self._document = ""
        blocks = islice(text_blocks(file, hints.encoding), 3)
        lines = (start := next(blocks)).split("\n")[:HEAD_ROWS]
        first = [record_in(line) for line in lines if not _ASIDE.match(line)]
        wrapped = len(first) == 1 and records_of(first[0] or {}, hints.names)
        if wrapped or first.count(None) * 2 > len(first):
            self._document = start = _as_lines(file.name, whole_text(file, hints.encoding), hints)
            lines = start.split("\n", HEAD_ROWS)[:HEAD_ROWS]
            first = [record_in(line) for line in lines]
        later = iter(()) if self._document else blocks
        spread = (record_in(line) for block in chain([start], later) for line in _spread(block))
        if not (records := [record for record in (*first, *spread) if record]):
            raise TraitscopeError(f"{file.name} has no records: it should hold JSON objects.")
        self._keys = _keys_by_column(records)
        self._line_bytes = sum(map(len, lines)) / len(lines) + 1
        super().__init__(file.name, list(self._keys), file)

    def expect(self, *names: str) -> None:
        """Add columns that a known format may have, even if its first records lack them."""
        for name in names:
            if not self.column(name):
                self._keys[name] = [_Key(*name.split(".", 1))]
                self.columns.append(name)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        """A plain file is quickest read in place. At a fault, blocks take over from that row."""
        import duckdb

        file = self._file
        done = 0
        utf8 = (self._encoding or detected(file)) == "utf-8"
        if utf8 and file.path and file.path.suffix != ".gz" and not self._document:
            with suppress(duckdb.Error, OSError):
                for rows in self._read(file.path, wanted):
                    done += len(rows)
                    file.share_read = min(done * self._line_bytes / file.size, 1)
                    yield dict(zip(wanted, rows.columns, strict=True))
                return
        for rows in self._read_blocks(wanted, tally):
            yield dict(zip(wanted, rows[done:].columns, strict=True))
            done = max(done - len(rows), 0)

    def _read_blocks(self, wanted: Sequence[str], tally: Tally) -> Iterator[pa.RecordBatch]:
        import duckdb

        blocks = text_blocks(self._file, self._encoding, tally)
        before = 0
        for block in [self._document] if self._document else blocks:
            try:
                yield from list(self._read(block, wanted))
            except (duckdb.Error, OSError):
                yield from self._read("".join(_mended(block, before, tally)), wanted, mended=True)
            before += block.count("\n")

    def _read(
        self, source: str | Path, wanted: Sequence[str], mended: bool = False
    ) -> Iterator[pa.RecordBatch]:
        cells, values = _selection([self._keys[name] for name in wanted])
        size = 4 * len(str(source)) if mended else BLOCK
        rows = min(int(_BATCH_BYTES / self._line_bytes) + 1, BATCH_ROWS)
        with parsing(source) as (sql, path):
            values |= {"path": path, "mended": mended, "size": size}
            yield from sql.sql(_READ.format(cells), params=values).to_arrow_reader(rows)


def _spread(block: str) -> Iterator[str]:
    """A few lines from all over a block, as a key may be missing from the first records."""
    for at in range(0, len(block), len(block) // 200 + 1):
        yield block[block.rfind("\n", 0, at) + 1 : block.find("\n", at)]


def _selection(columns: list[list[_Key]]) -> tuple[str, dict[str, Any]]:
    """SQL for each column's first key that has a value, and its parameters: keys are never SQL."""
    outer = {each.outer.lower(): each.outer for keys in columns for each in keys}
    values: dict[str, Any] = {"keys": dict.fromkeys(outer.values(), "TEXT")}

    def cell(wanted: _Key) -> str:
        column = f"#{list(outer).index(wanted.outer.lower()) + 1}"
        if not wanted.inner:
            return column
        pointer = f"pointer{len(values)}"
        values[pointer] = "/" + wanted.inner.replace("~", "~0").replace("/", "~1")
        return f"try(json_extract_string({column}, ${pointer}))"

    return ", ".join(f"coalesce({', '.join(map(cell, keys))}, '')" for keys in columns), values


def _keys_by_column(records: list[dict[str, Any]]) -> dict[str, list[_Key]]:
    """`userId` in one record and `user_id` in another are one column, named as the first."""
    plain: dict[tuple[Any, ...], None] = {}
    nested: dict[tuple[Any, ...], None] = {}
    for record in records:
        for name, value in record.items():
            if isinstance(value, dict):
                nested.update(dict.fromkeys((name, inner) for inner in value))
            elif name != "":
                plain[name,] = None
    names: dict[tuple[int, str], str] = {}
    columns: dict[str, list[_Key]] = {}
    for found in (*plain, *islice(nested, _NESTED_COLUMNS)):
        parts = [str(part).encode(errors="replace").decode() for part in found]
        name = names.setdefault((len(parts), key(".".join(parts))), ".".join(parts))
        columns.setdefault(name, []).append(_Key(*parts))
    return columns


def _mended(block: str, before: int, tally: Tally) -> Iterator[str]:
    """The lines of a block that DuckDB rejects: literals as JSON, and the others counted."""
    lines = block.split("\n")
    for number, line in enumerate(lines, before + 1):
        if (record := record_in(line)) is not None:
            yield json_line(record)
        elif not _ASIDE.match(line):
            if number == before + len(lines):
                raise truncated(tally.source, f"its last record (line {number}) stops short")
            tally.unreadable("something other than a JSON object", f"line {number}")


def _as_lines(name: str, document: str, hints: Hints) -> str:
    """An array, or objects that span lines, as JSON Lines."""
    import duckdb

    document = re.sub(r"(?m)^```.*$", "", document).strip()
    if document[:1] + document[-1:] not in ("[]", "{}"):
        raise truncated(name, "its JSON stops short")
    with parsing(document) as (sql, path):
        try:
            rows = sql.execute(_VALUES, [path, len(document.encode())]).fetchall()
        except duckdb.InvalidInputException as error:
            cause = str(error).rpartition(f'{path}"')[2].strip(", .").split(". ")[0]
            raise TraitscopeError(f"{name} is not valid JSON: {cause}.") from error
    if len(rows) == 1 and (records := records_of(record_in(rows[0][0]) or {}, hints.names)):
        return "".join(map(json_line, records))
    return "".join(f"{line}\n" for (line,) in rows)
