"""`traitscope methods`: list, show, start, add and delete named methods."""

from pathlib import Path
from typing import Annotated

import typer

from ...datasets import read_text
from ...domain import Json, TraitscopeError, choose
from ...profiles import METHODS
from ...profiles.named.drafts import draft
from ...profiles.named.method import BASES, LONGEST, TOO_LONG, NamedMethod
from ...workspace import Workspace
from ...workspace.methods import Methods
from .. import options as o
from ..output import note, print_json, print_outcome, print_table, say, write_file

methods = typer.Typer(help="List, write and delete methods of your own.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The method's name.")]


@methods.command("list")
def list_methods(as_json: o.AsJson = False) -> None:
    """List the built-in methods, then the saved ones."""
    rows = [*map(_built_in, METHODS), *map(_facts, Methods(Workspace()).latest().values())]
    if as_json:
        print_json({"methods": rows})
        return
    print_table(
        ["Name", "Based on", "Version", "About", "Changes"],
        (
            [r["name"], r["based_on"], r["version"], r["about"], ", ".join(r["changes"])]
            for r in rows
        ),
    )


@methods.command()
def show(
    name: Name,
    version: Annotated[str, typer.Option(help="An earlier version.")] = "",
    run_id: Annotated[str, typer.Option("--run", metavar="ID", help="As a run used it.")] = "",
    as_json: o.AsJson = False,
) -> None:
    """Print a method's file."""
    saved = Methods(Workspace())
    if name in METHODS:
        text = draft(name, name) if name in BASES else METHODS[name].about
        facts = _built_in(name) | {"text": text}
    elif run_id:
        used = saved.of_run(run_id)
        method = used[choose("method of that run", name, used)]
        facts = _facts(method) | {"text": method.text}
    else:
        method = saved.get(choose("method", name, [*METHODS, *saved.latest()]), version)
        versions = [one.version for one in saved.versions(name)]
        facts = _facts(method) | {"text": method.text, "versions": versions}
    print_outcome(as_json, facts, facts["text"].removesuffix("\n"))


@methods.command()
def new(
    name: Name,
    out: o.Out,
    source: Annotated[str, typer.Option("--from", help="The method to copy.")] = "apg",
    as_json: o.AsJson = False,
) -> None:
    """Write a copy of a method to a file, to edit and then add."""
    if out.exists():
        raise TraitscopeError(f"{out} already exists, and may hold edits. Choose another file.")
    text = Methods(Workspace()).new(name, source)
    write_file(out, text, f"a copy of {source}", as_json, {"name": name})


@methods.command()
def add(
    file: Annotated[Path, typer.Argument(help="A file from `traitscope methods new`.")],
    as_json: o.AsJson = False,
) -> None:
    """Check a method's file, and save it as the latest version of its name."""
    if file.is_file() and file.stat().st_size > 4 * LONGEST:  # a character takes up to four bytes
        raise TraitscopeError(TOO_LONG)
    method = Methods(Workspace()).add(read_text(file))
    if as_json:
        print_json(_facts(method))
        return
    changes = ", ".join(method.changes) or "nothing"
    say(f"Saved {method.name}, version {method.version}. It changes {changes}.")
    for line in method.notes:
        note(line)


@methods.command()
def delete(name: Name, as_json: o.AsJson = False) -> None:
    """Delete a saved method. Runs keep the versions that they used."""
    Methods(Workspace()).delete(name)
    print_outcome(as_json, {"deleted": name}, f"Deleted the method {name}.")


def _built_in(name: str) -> Json:
    about = METHODS[name].about
    return {"name": name, "based_on": None, "version": None, "about": about, "changes": []}


def _facts(method: NamedMethod) -> Json:
    keys = ("name", "based_on", "version", "about", "changes", "notes")
    return {key: getattr(method, key) for key in keys}
