"""The command line's entry, and the one place where errors become messages."""

import io
import shlex
import sys
from typing import Annotated

import typer

from ..version import VERSION
from .loading import LazyGroup, load
from .start import INTERRUPTED

cli = typer.Typer(
    cls=LazyGroup, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@cli.callback(invoke_without_command=True)
def traitscope(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A workbench for simulated users. With no command, it opens the dashboard."""
    if version:
        print(VERSION)
        raise typer.Exit
    if context.invoked_subcommand is None:
        load("app").main([], context.command_path)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit code 2.

    Below a refusal stands the command again, with each option that would settle it.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # "?" for what the console can't show
    try:
        cli(arguments, prog_name="traitscope")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from ..domain import Fixable
        from ..workspace import problems
        from .output import note

        message = problems.user_message(error)
        if message is None:
            raise
        note(f"Error: {message}")
        if isinstance(error, Fixable):
            typed = sys.argv[1:] if arguments is None else arguments
            for remedy in error.advice.remedies:
                if remedy.value:
                    note(f"  {shlex.join(['traitscope', *typed, *remedy.words])}")
        sys.exit(2)
