"""Importing only the command that is called: the libraries behind them take a second to load."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from . import commands
from .start import exiting_on_ctrl_c


class LazyGroup(TyperGroup):
    """The top command, which lists the others and loads only the one that the arguments name."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, listed in commands.listed_commands().items():
            self.add_command(TyperCommand(name, help=listed.summary))
        _show_flags_bare(self)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load(name) if name else None, rest


def load(name: str) -> Any:
    """Import a command, or a group of commands, and return it as Typer runs it."""
    with exiting_on_ctrl_c():
        found = _imported(name)
    parent = typer.Typer(pretty_exceptions_enable=False)
    if isinstance(found, typer.Typer):
        parent.add_typer(found, name=name)
    else:
        parent.command(name)(found)
    command = typer.main.get_group(parent).commands[name]
    _show_flags_bare(command)
    return command


def _imported(name: str) -> Any:
    source = commands.listed_commands()[name].source
    if not source:
        from .starting import run_command

        return run_command(name)
    module, _, attribute = source.partition(":")
    return getattr(import_module(f".{module}", commands.__name__), attribute)


def _show_flags_bare(command: Any) -> None:
    """Keep Typer from showing a flag as `--json <bool>`, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _show_flags_bare(inner)
