"""`traitscope app`: the dashboard."""

import os
import subprocess
import sys
from typing import Annotated

import typer

from ...domain import PACKAGE_DIR, TraitscopeError, choose
from ...workspace import Workspace


def app(
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The port.", show_default="8501, or the next free one"),
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Safe to show: no imports, keys, paid calls or edits.")
    ] = False,
    datasets: Annotated[
        list[str] | None,
        typer.Option(
            "--dataset",
            metavar="NAME",
            help="A dataset of yours for the demo to show, with its users' ids. Repeat for more.",
            show_default="the built-in ones only",
        ),
    ] = None,
) -> None:
    """Open the dashboard in a browser. It listens on localhost only."""
    if datasets and not demo:
        raise TraitscopeError("--dataset goes with --demo. Without it, every dataset is shown.")
    workspace = Workspace()  # a damaged or newer one is reported here, before a browser opens
    shown = [choose("dataset", name, workspace.datasets.names()) for name in datasets or ()]
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(PACKAGE_DIR / "app.py")]
    if port:
        command.append(f"--server.port={port}")
    if demo:
        os.environ["TRAITSCOPE_DEMO"] = "1"
        os.environ["TRAITSCOPE_DEMO_DATASETS"] = ",".join(shown)
    if os.name == "posix":
        os.execv(sys.executable, command)
    raise typer.Exit(subprocess.call(command))
