"""DuckDB, set to read a piece of text as if it were a file, and never to fetch an extension."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import fsspec


@contextmanager
def parsing(source: str | Path) -> Iterator[tuple[Any, str]]:
    """Open a connection, and give it with the name under which it finds this text or file."""
    if isinstance(source, Path):
        with _connect() as sql:  # its own, as only closing gives the file's buffers back
            yield sql, glob.escape(str(source.resolve()))
        return
    memory = fsspec.filesystem("memory")
    name = f"memory:///{uuid4().hex}"
    memory.pipe(name, source.encode(errors="replace"))
    try:
        with _database().cursor() as sql:
            yield sql, name
    finally:
        memory.rm_file(name)


def _connect() -> Any:
    import duckdb

    # One thread: during an import, another is busy writing the last batch.
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.execute("SET enable_progress_bar = false")
    database.register_filesystem(fsspec.filesystem("memory"))
    return database


_database = cache(_connect)
