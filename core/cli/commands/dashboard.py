"""`traitscope app`: the dashboard."""

import os
import subprocess
import sys
from typing import Annotated

import typer

from ...domain import PACKAGE_DIR
from ...workspace import Workspace


def app(
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The port.", show_default="8501, or the next free one"),
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Safe to show: no imports, keys, paid calls or edits.")
    ] = False,
) -> None:
    """Open the dashboard in a browser. It listens on localhost only."""
    Workspace()  # a damaged or newer workspace is reported here, before a browser opens
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(PACKAGE_DIR / "app.py")]
    command += [f"--server.port={port}"] if port else []
    if demo:
        os.environ["TRAITSCOPE_DEMO"] = "1"
    if os.name == "posix":
        os.execv(sys.executable, command)
    raise typer.Exit(subprocess.call(command))
