"""DuckDB, set to read a piece of text as if it were a file, and never to fetch an extension."""

import glob
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import fsspec


@contextmanager
def parsing(source: str | Path) -> Iterator[tuple[Any, str]]:
    """A connection, and the name under which it finds this text or file."""
    with _database().cursor() as sql, ExitStack() as stack:
        if isinstance(source, Path):
            yield sql, glob.escape(str(source.resolve()))
        else:
            memory = fsspec.filesystem("memory")
            memory.pipe(name := f"memory:///{uuid4().hex}", source.encode(errors="replace"))
            stack.callback(memory.rm_file, name)
            yield sql, name


@cache
def _database() -> Any:
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.register_filesystem(fsspec.filesystem("memory"))
    return database
