"""The layout of `--help`: plain text under headings.

Typer's own boxes take longer to load and draw than all the rest of `--help`.
"""

from collections import defaultdict
from functools import partial
from typing import Any

import typer


def lay_out_help(command: Any) -> None:
    """Give this layout to a command and to those under it."""
    command.format_options = partial(_write_entries, command)
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""  # or it would show as `--json <bool>`, as if it took a value
    for inner in getattr(command, "commands", {}).values():
        lay_out_help(inner)


def _write_entries(command: Any, context: Any, formatter: Any) -> None:
    """List the arguments, then the options under their groups' headings, then any commands."""
    entries: dict[str, list[tuple[str, str]]] = defaultdict(list, Arguments=[], Options=[])
    for parameter in command.get_params(context):
        if entry := parameter.get_help_record(context):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            entries[getattr(parameter, "rich_help_panel", None) or usual].append(entry)
    for name, inner in getattr(command, "commands", {}).items():
        first_paragraph = (inner.help or "").partition("\n\n")[0]
        entries["Commands"].append((name, " ".join(first_paragraph.split())))
    for heading, rows in entries.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)
