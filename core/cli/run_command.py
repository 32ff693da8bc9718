"""The standard command of a kind of run, which is made from its spec."""

from collections.abc import Callable
from typing import Any

from ..runs.kinds import kind_named
from .options import taking
from .spec_options import options_of_spec
from .start import exiting_on_ctrl_c


def run_command(kind_name: str) -> Callable[..., None]:
    """Make the command of a kind of run that needs nothing but its spec."""
    kind = kind_named(kind_name)

    @taking(options_of_spec(kind.spec_class))
    def command(**given: Any) -> None:
        with exiting_on_ctrl_c():
            from .starting import start_run  # with all that a run needs, and `--help` does not

        start_run(kind.spec_class, given)

    command.__doc__ = kind.purpose
    return command
