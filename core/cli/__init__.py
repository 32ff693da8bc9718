"""The `traitscope` command."""

from .start import exiting_on_ctrl_c

with exiting_on_ctrl_c():
    from .main import main

__all__ = ["main"]
