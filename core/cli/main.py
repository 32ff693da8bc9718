"""The list of commands, and the one place where errors become messages."""

import sys
from typing import Annotated

import typer

from ..domain import VERSION
from ..workspace import problems
from .commands import (
    audit,
    concept,
    dashboard,
    data,
    dynamics,
    evaluate,
    explain,
    methods,
    profile,
    profiles,
    runs,
    segments,
    simulate,
)
from .output import note, say, tolerate_any_console
from .start import INTERRUPTED

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cli.callback(invoke_without_command=True)
def traitscope(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A workbench for simulated users. With no command, it opens the dashboard."""
    if version:
        say(VERSION)
        raise typer.Exit
    if context.invoked_subcommand is None:
        dashboard.app()


cli.command()(dashboard.app)
cli.command("import")(data.import_)
cli.command()(data.download)
cli.add_typer(data.datasets, name="datasets")
cli.command()(profile.profile)
cli.command()(explain.explain)
cli.command()(segments.segments)
cli.command()(evaluate.evaluate)
cli.command()(evaluate.study)
cli.command()(concept.concept)
cli.command()(simulate.simulate)
cli.command()(audit.audit)
cli.add_typer(profiles.profiles, name="profiles")
cli.add_typer(methods.methods, name="methods")
cli.add_typer(runs.runs, name="runs")
cli.add_typer(dynamics.dynamics, name="dynamics")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit code 2."""
    tolerate_any_console()
    try:
        cli(arguments, prog_name="traitscope")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        message = problems.explain(error)
        if message is None:
            raise
        note(f"Error: {message}")
        sys.exit(2)
