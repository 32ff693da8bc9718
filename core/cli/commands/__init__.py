"""The table of commands. No command's module is imported until the command is called."""

from typing import NamedTuple

from ...runs.kinds import KINDS, kind_named


class ListedCommand(NamedTuple):
    """A command's line in `--help`, and its `source`: MODULE:NAME of a function or a `Typer`.

    A kind of run with no `source` gets the standard command, which is made from its spec.
    """

    summary: str
    source: str = ""


# The kinds of run whose command takes more than its spec says. `variability` is a `study`.
_OWN_COMMANDS = {
    "profile": "profile:profile",
    "segments": "segments:segments",
    "study": "study:study",
    "concept": "concept:concept",
    "simulate": "simulate:simulate",
}
_IN_OTHER_COMMANDS = ("variability", "dynamics")


def listed_commands() -> dict[str, ListedCommand]:
    """List every command by its name, in the order of `--help`."""
    runs = {
        name: ListedCommand(kind_named(name).purpose, _OWN_COMMANDS.get(name, ""))
        for name in KINDS
        if name not in _IN_OTHER_COMMANDS
    }
    return _FIRST | runs | _LAST


_FIRST = {
    "app": ListedCommand(
        "Open the dashboard in a browser. It listens on localhost only.", "dashboard:app"
    ),
    "import": ListedCommand(
        "Import an interaction log. Its format and columns are recognised.", "data:import_"
    ),
    "download": ListedCommand(
        "Download a public dataset and import it. An interrupted download resumes.", "data:download"
    ),
    "explain": ListedCommand(
        "Show which traits helped or hurt each candidate, and the edits that put mistakes right.",
        "explain:explain",
    ),
}
_LAST = {
    "dynamics": ListedCommand("Do personas vary over time as people do?", "dynamics:dynamics"),
    "datasets": ListedCommand(
        "List, show, export, rename, describe and delete datasets.", "data:datasets"
    ),
    "profiles": ListedCommand("List, export and import profiles.", "profiles:profiles"),
    "methods": ListedCommand("List, write and delete methods of your own.", "methods:methods"),
    "runs": ListedCommand(
        "List, show, resume, retry, export, import and delete runs.", "runs:runs"
    ),
}
