"""Python literals, as in Amazon's 2014 product files. They are parsed, never evaluated."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

_LONGEST = 1_000_000
_FAULTS = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError)


def literal(text: str) -> Any:
    """Parse JSON or a Python literal. Anything else gives None."""
    with suppress(*_FAULTS):
        return json.loads(text, strict=False)
    with suppress(*_FAULTS), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text) if len(text) < _LONGEST else None


def record_in(line: str) -> dict[str, Any] | None:
    """Parse the object on a line, as JSON or Python. Like DuckDB, it takes `null` as empty."""
    line = re.sub(r",\s*}$", "}", line.strip().lstrip("\ufeff\x1e").removesuffix(","))
    if line == "null":
        return {}
    value = literal(line) if line.startswith("{") else None
    return value if isinstance(value, dict) else None


def json_line(record: Any) -> str:
    """Write a record as one line of JSON."""
    return json.dumps(record, default=str, skipkeys=True, ensure_ascii=False) + "\n"
