"""JSON Lines, a JSON document, or lines of Python literals (parsed, never evaluated)."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ...domain import TraitscopeError
from ..report import Tally
from .decoding import detected, text_blocks, whole_text
from .files import BLOCK, SourceFile, truncated
from .parser import parsing
from .table import HEAD_ROWS, Batch, Hints, Table, key

_ASIDE = re.compile(r"\s*($|#|//|```|[\[\]],?\s*$)")
_READ = """SELECT {} FROM read_json($1, columns=$2, ignore_errors=$3, maximum_object_size=$4,
    records=true, format='newline_delimited', case_insensitive_keys=true,
    hive_partitioning=false)"""
_VALUES = "SELECT json(json) FROM read_json_objects($1, format='auto', maximum_object_size=$2)"


class JsonLines(Table):
    """A key inside an object is the column `outer.inner`. Lists arrive as their JSON text."""

    def __init__(self, file: SourceFile, hints: Hints) -> None:
        self._file, self._encoding = file, hints.encoding
        lines = "".join(islice(text_blocks(file, hints.encoding), 3)).split("\n")
        first = [_record(line) for line in lines[:HEAD_ROWS] if not _ASIDE.match(line)]
        self._document: list[str] = []
        if first.count(None) * 2 > len(first) or (len(first) == 1 and _wrapped(first[0])):
            self._document = lines = _document(file.name, whole_text(file, hints.encoding))
            first = [_record(line) for line in lines[:HEAD_ROWS]]
        spread = map(_record, lines[:: len(lines) // 600 + 1])  # the first may lack a key
        if not (records := [record for record in (*first, *spread) if record]):
            raise TraitscopeError(f"{file.name} has no records: it should hold JSON objects.")
        self._paths, self._line_bytes = _paths(records), sum(map(len, lines)) / len(lines) + 1
        super().__init__(file.name, list(self._paths), file)

    def expect(self, *names: str) -> None:
        """Add columns that a known format may have, even if its first records lack them."""
        for name in (name for name in names if not self.column(name)):
            self._paths[name] = [name.partition(".")[::2]]
            self.columns.append(name)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        import duckdb

        file, done, before, rejected = self._file, 0, 0, (duckdb.Error, OSError)
        plain = (self._encoding or detected(file)) in ("utf-8", "ascii") and not self._document
        if plain and file.path and file.path.suffix != ".gz":
            with suppress(*rejected):  # then it is read on in blocks, which can be mended
                for rows in self._read(file.path, wanted):
                    done += len(rows)
                    file.share_read = min(done * self._line_bytes / file.size, 1)
                    yield dict(zip(wanted, rows.columns, strict=True))
                return
        document = ["\n".join([*self._document, ""])] * bool(self._document)
        for block in document or text_blocks(file, self._encoding, tally):
            try:
                read = list(self._read(block, wanted))
            except rejected:
                read = list(self._read(self._as_json(block, before, tally), wanted, mended=True))
            before += block.count("\n")
            for rows in read:
                yield dict(zip(wanted, rows[done:].columns, strict=True))
                done = max(done - len(rows), 0)

    def _read(
        self, source: str | Path, wanted: Sequence[str], mended: bool = False
    ) -> Iterator[Any]:
        keys = list({outer.lower(): outer for n in wanted for outer, _ in self._paths[n]}.items())
        values: list[Any] = [{outer: "TEXT" for _, outer in keys}, mended]
        values.append(4 * len(str(source)) if mended else BLOCK)

        def cell(outer: str, inner: str) -> str:
            column = f"#{[lower for lower, _ in keys].index(outer.lower()) + 1}"
            values.extend(["/" + inner.replace("~", "~0").replace("/", "~1")] * bool(inner))
            return f"try(json_extract_string({column}, ${len(values) + 1}))" if inner else column

        cells = (", ".join(cell(*path) for path in self._paths[name]) for name in wanted)
        query = _READ.format(", ".join(f"coalesce({spellings}, '')" for spellings in cells))
        with parsing(source) as (sql, name):
            sql.execute("SET streaming_buffer_size = '32MB'")  # parsed while the last batch is used
            yield from sql.sql(query, params=[name, *values]).to_arrow_reader(30_000)

    def _as_json(self, block: str, before: int, tally: Tally) -> str:
        """A block that DuckDB rejects, with literals rewritten and other lines left out."""
        records = list(map(_record, lines := block.split("\n")))
        for number, (line, record) in enumerate(zip(lines, records, strict=True), before + 1):
            if record is None and not _ASIDE.match(line):
                if number == before + len(lines):
                    raise truncated(self.name, f"its last record (line {number}) stops short")
                tally.unreadable("something other than a JSON object", f"line {number}")
        return "\n".join(_line(record) for record in records if record is not None)


def literal(text: str) -> Any:
    """The value of JSON or of a Python literal, or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    faults = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError)
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text) if len(text) < 1_000_000 else None


def _record(line: str) -> dict[str, Any] | None:
    line = re.sub(r",\s*}$", "}", line.strip().lstrip("\ufeff\x1e").removesuffix(","))
    value = literal(line) if line.startswith("{") else {} if line == "null" else None
    return value if isinstance(value, dict) else None


def _line(record: Any) -> str:
    return json.dumps(record, default=str, skipkeys=True, ensure_ascii=False)


def _wrapped(record: dict[str, Any] | None) -> list[str]:
    """The records of `{"data": [...]}`, as lines."""
    values = (record or {}).values()
    lists = [v for v in values if v and isinstance(v, list) and isinstance(v[0], dict)]
    return [_line(r) for r in max(lists, key=len, default=[]) if len(values) - len(lists) < 4]


def _document(name: str, text: str) -> list[str]:
    """The records of an array, or of objects that span lines, as lines."""
    import duckdb

    text = re.sub(r"(?m)^```.*$", "", text).strip()
    if text[:1] + text[-1:] not in ("[]", "{}"):
        raise truncated(name, "its JSON stops short")
    try:
        with parsing(text) as (sql, at):
            lines = [row[0] for row in sql.execute(_VALUES, [at, len(text.encode())]).fetchall()]
    except duckdb.InvalidInputException as error:
        cause = str(error).rpartition(f'{at}"')[2].strip(", .").split(". ")[0]
        raise TraitscopeError(f"{name} is not valid JSON: {cause}.") from error
    return (len(lines) == 1 and _wrapped(_record(lines[0]))) or lines


def _paths(records: list[dict[str, Any]]) -> dict[str, list[tuple[str, str]]]:
    """For each column, every spelling of its outer and inner key."""
    outer = {(k, ""): 0 for r in records for k, v in r.items() if not isinstance(v, dict)}
    inner = {(k, i): 0 for r in records for k, v in r.items() if isinstance(v, dict) for i in v}
    paths: dict[tuple[bool, str], list[tuple[str, str]]] = {}
    for k, i in (path for path in (*outer, *islice(inner, 200)) if path[0] != ""):
        k, i = (str(part).encode(errors="replace").decode() for part in (k, i))
        paths.setdefault((i == "", key(f"{k}.{i}" if i else k)), []).append((k, i))
    return {".".join(filter(None, spellings[0])): spellings for spellings in paths.values()}
