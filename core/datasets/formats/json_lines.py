"""JSON Lines, a JSON array, or lines of Python literals (parsed, never evaluated)."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import TraitscopeError
from ..report import ImportReport, Tally
from . import limits
from .decoding import line_too_long, text_blocks
from .files import SourceFile, gathered, truncated
from .prefetch import mapped_ahead
from .table import BATCH_ROWS, HEAD_ROWS, Batch, Hints, Table, key

_ASIDE = re.compile(r"\s*($|#|//|```|[\[\]],?\s*$)")
_LONGEST_LITERAL = 1_000_000
_NESTED_COLUMNS = 200
_BETWEEN = re.compile(r"[\s,]*")


class JsonLines(Table):
    """A key inside an object is the column `outer.inner`. Lists arrive as their JSON text."""

    def __init__(self, file: SourceFile, hints: Hints) -> None:
        self._file, self._encoding = file, hints.encoding
        blocks = text_blocks(file, hints.encoding, Tally(ImportReport(), "events", file.name))
        start = next(blocks, b"")
        lines = [line for line in start.decode().split("\n")[:HEAD_ROWS] if not _ASIDE.match(line)]
        records = [record for record in map(_record, lines) if record is not None]
        self._document: list[Any] | None = None
        if len(records) * 2 < len(lines) or (len(lines) == 1 and _wrapped(records[0])):
            self._document = _document(file.name, gathered(file.name, chain([start], blocks)))
            records = [record for record in self._document[:HEAD_ROWS] if isinstance(record, dict)]
        else:
            records += [r for block in chain([start], islice(blocks, 2)) for r in _spread(block)]
        if not any(records):
            raise TraitscopeError(f"{file.name} has no records: it should hold JSON objects.")
        self._paths = _paths(records)
        super().__init__(file.name, list(self._paths), file)

    def expect(self, *names: str) -> None:
        """Add columns that a known format may have, even if its first records lack them."""
        for name in names:
            if not self.column(name):
                self._paths[name] = [_pointer(*name.split(".", 1))]
                self.columns.append(name)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        import duckdb

        paths = [path for name in wanted for path in self._paths[name]]
        places = count(1)
        columns = [
            f"coalesce({', '.join(f'cells[{next(places)}]' for _ in self._paths[name])}, '')"
            for name in wanted
        ]
        query = f"""SELECT cells IS NULL, {", ".join(columns)}
            FROM (SELECT try(json_extract_string(line, $1)) AS cells FROM lines)"""
        with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as sql:

            def extract(lines: pa.Array) -> list[pa.Array]:
                """Which lines are not JSON, and then the wanted columns."""
                with sql.cursor() as cursor:
                    cursor.register("lines", pa.table({"line": lines}))
                    table = cursor.sql(query, params=[paths]).to_arrow_table()
                return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table]

            def parse(block: bytes) -> tuple[pa.Array, list[pa.Array], bool]:
                lines = _lines(block)
                if pc.max(pc.binary_length(lines)).as_py() > limits.LINE_BYTES:
                    raise line_too_long(self.name)
                return lines, extract(lines), block.endswith(b"\n")

            before = 0
            for lines, (failed, *values), ended in mapped_ahead(parse, self._blocks(tally)):
                if failed.true_count:
                    failed, *values = extract(self._mended(lines, failed, before, ended, tally))
                    values = [column.filter(pc.invert(failed)) for column in values]
                before += len(lines)
                yield dict(zip(wanted, values, strict=True))

    def _blocks(self, tally: Tally) -> Iterator[bytes]:
        if self._document is None:
            yield from text_blocks(self._file, self._encoding, tally)
            return
        for start in range(0, len(self._document), BATCH_ROWS):
            records = self._document[start : start + BATCH_ROWS]
            yield "".join(f"{json.dumps(record)}\n" for record in records).encode()

    def _mended(
        self, lines: pa.Array, failed: pa.Array, before: int, ended: bool, tally: Tally
    ) -> pa.Array:
        """The lines, with each that is not JSON either rewritten or reported and left out."""
        mended: list[str | None] = []
        for at in pc.indices_nonzero(failed).to_pylist():
            line, where = lines[at].as_py(), f"line {before + at + 1}"
            if (record := _record(line)) is not None:
                text = json.dumps(record, default=str, skipkeys=True, ensure_ascii=False)
                mended.append(text.encode(errors="replace").decode())
                continue
            mended.append(None)
            if _ASIDE.match(line):
                continue
            if not ended and at == len(lines) - 1:
                raise truncated(self.name, f"its last record ({where}) stops short")
            tally.unreadable("something other than a JSON object", where)
        return pc.replace_with_mask(lines, failed, pa.array(mended, pa.string()))


def _spread(block: bytes) -> Iterator[dict[str, Any]]:
    """A few records from all over a block, as a key may be missing from the first ones."""
    lines = _lines(block)
    for at in range(0, len(lines), len(lines) // 200 + 1):
        if record := _record(lines[at].as_py()):
            yield record


def _lines(block: bytes) -> pa.Array:
    """The block's lines, without a copy."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(block)]]).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def literal(text: str) -> Any:
    """The value of JSON or of a Python literal, or None."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if len(text) > _LONGEST_LITERAL:
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        return None


def _record(line: str) -> dict[str, Any] | None:
    line = line.strip().lstrip("\ufeff\x1e").removesuffix(",")
    value = literal(line) if line.startswith("{") else None
    if value is None and re.search(r",\s*}$", line):
        value = literal(re.sub(r",\s*}$", "}", line))
    return value if isinstance(value, dict) else None


def _wrapped(value: Any) -> list[Any]:
    """The records of `{"data": [...]}`."""
    lists = [v for v in value.values() if v and isinstance(v, list) and isinstance(v[0], dict)]
    return max(lists, key=len) if lists and len(value) - len(lists) < 4 else []


def _document(name: str, content: bytes) -> list[Any]:
    text = re.sub(r"(?m)^```.*$", "", content.decode()).rstrip()
    values, at, decoder = [], 0, json.JSONDecoder(strict=False)
    try:
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except json.JSONDecodeError as error:
        if error.pos >= len(text) - 1 or error.msg.startswith("Unterminated"):
            raise truncated(name, f"its JSON stops short at line {error.lineno}") from error
        cause = f"{error.msg} at line {error.lineno}"
        raise TraitscopeError(f"{name} is not valid JSON: {cause}.") from error
    except (ValueError, RecursionError) as error:
        raise TraitscopeError(f"{name} is nested too deeply, or has an endless number.") from error
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    return (len(values) == 1 and isinstance(values[0], dict) and _wrapped(values[0])) or values


def _paths(records: list[dict[str, Any]]) -> dict[str, list[str]]:
    """For each column, a JSON pointer to every spelling of its key."""
    outer: dict[tuple[str, ...], None] = {}
    inner: dict[tuple[str, ...], None] = {}
    for record in records:
        for name, value in record.items():
            if not isinstance(value, dict):
                outer[(str(name),)] = None
            elif len(inner) < _NESTED_COLUMNS:
                inner.update(dict.fromkeys((str(name), str(part)) for part in value))
    names: dict[str, str] = {}
    paths: dict[str, list[str]] = {}
    for parts in (*outer, *inner):
        name = ".".join(parts).encode(errors="replace").decode()
        spelling = f"{len(parts)}{key(name)}"
        paths.setdefault(names.setdefault(spelling, name), []).append(_pointer(*parts))
    return paths


def _pointer(*parts: str) -> str:
    escaped = (part.replace("~", "~0").replace("/", "~1") for part in parts)
    return "".join(f"/{part}" for part in escaped).encode(errors="replace").decode()
