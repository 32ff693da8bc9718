"""Importing only the command that is called: the libraries behind them take a second to load."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from . import commands
from .help import lay_out_help
from .start import exiting_on_ctrl_c


class LazyGroup(TyperGroup):
    """The top command, which lists the others and loads only the one that the arguments name."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, listed in commands.listed_commands().items():
            self.add_command(TyperCommand(name, help=listed.summary))
        lay_out_help(self)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load(name, rest) if name else None, rest


def load(name: str, arguments: Sequence[str] = ()) -> Any:
    """Import a command, or a group of commands, and return it as Typer runs it."""
    with exiting_on_ctrl_c():
        found = _imported(name, arguments)
    parent = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        parent.add_typer(found, name=name)
    else:
        parent.command(name)(found)
    command = typer.main.get_group(parent).commands[name]
    lay_out_help(command)
    return command


def _imported(name: str, arguments: Sequence[str]) -> Any:
    if [name, *arguments[:1]] == ["runs", "list"]:
        from .run_list import list_runs

        only_list = typer.Typer()
        only_list.command("list")(list_runs)
        return only_list
    source = commands.listed_commands()[name].source
    if not source:
        from .run_command import run_command

        return run_command(name)
    module, _, attribute = source.partition(":")
    return getattr(import_module(f".{module}", commands.__name__), attribute)
