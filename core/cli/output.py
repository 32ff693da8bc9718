"""Printing: results go to standard output, everything else to standard error."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..domain import Json
from ..domain.files import replacing

# Markup, emoji codes and highlighting are off, so that users' text is printed as it is.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def literal(value: object) -> Text:
    """Make text of a value, without the control characters that could steer the terminal."""
    return Text(_CONTROL.sub("", str(value)))


def say(message: str) -> None:
    """Print a result, on standard output."""
    out.print(literal(message), soft_wrap=True)


def note(message: str) -> None:
    """Print progress, a warning or an error, on standard error."""
    err.print(literal(message), soft_wrap=True)


def print_json(document: object) -> None:
    """Print the one JSON document of a command."""
    print(json.dumps(document, indent=2, allow_nan=False))


def print_outcome(as_json: bool, document: object, sentence: str) -> None:
    """Say what a command did: as the JSON document if that was asked for, else in the sentence."""
    if as_json:
        print_json(document)
    else:
        say(sentence)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table. In a pipe it is 160 characters wide, so that few cells are folded."""
    table = Table(
        box=box.SIMPLE_HEAD, title=literal(title) if title else None, title_justify="left"
    )
    for column in columns:
        table.add_column(literal(column), overflow="fold")
    for row in rows:
        table.add_row(*(literal(_cell(value)) for value in row))
    console = out if out.is_terminal else Console(width=160)
    console.print(table)


def write_file(out: Path, text: str | Iterable[str], what: str, as_json: bool, facts: Json) -> None:
    """Write the file and say so: `what` names it in a sentence, and `facts` in JSON."""
    with replacing(out) as file:
        for part in [text] if isinstance(text, str) else text:
            file.write(part.encode(errors="replace"))
    print_outcome(as_json, facts | {"out": str(out)}, f"Wrote {what} to {out}.")


def write_files(folder: Path, texts: Mapping[str, str]) -> None:
    """Write the texts as files in the folder. No file gets its name until all are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for name, text in texts.items():
            file = stack.enter_context(replacing(folder / name))
            file.write(text.encode(errors="replace"))
            file.flush()


def _cell(value: object) -> str:
    if value is None:
        return "–"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
