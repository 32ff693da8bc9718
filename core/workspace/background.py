"""Starting a run in a background process, which outlives the page that started it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..domain import PACKAGE_DIR, to_json
from ..llm import Limits
from .storage.owners import new_token, this_process
from .storage.runs import StoredRuns

_START_SECONDS = 120


@dataclass(frozen=True)
class BackgroundRequest:
    """What a background process is asked to do. It is sent as JSON on standard input."""

    home: Path
    demo: bool
    run: str
    limits: Limits
    keys: dict[str, str] = field(repr=False)
    token: str = ""
    cancel: bool = False  # cancel the run's batches, in place of working on it


def spawn(runs: StoredRuns, request: BackgroundRequest) -> None:
    """Start a background process that does a run, or cancels its batches.

    Keys go through a pipe, so that no file or process listing shows them. The process takes the run
    over by a token, because its process id is not known here: what starts may be only a launcher,
    as in every virtual environment on Windows.
    """
    request = replace(request, token=new_token())
    runs.claim(request.run, "queued", request.token)
    process = start_module(f"{__package__}.background_main", request.home, request.run)
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin as pipe:
        pipe.write(json.dumps(to_json(request)).encode())
    # Not a daemon: the token dies with this process, which must stay until the new one takes over.
    threading.Thread(target=_await_takeover, args=(runs, request, process), daemon=False).start()
    threading.Thread(target=process.wait, daemon=True).start()


def start_module(
    module: str, home: Path, log_name: str, stdout: int | None = None
) -> "subprocess.Popen[bytes]":
    """Run one of the library's modules as a program, with a pipe for its input.

    Its errors go to a log in the workspace at `home`, and so does its output without a `stdout`.
    """
    environment = dict(os.environ)
    if __name__.startswith("core."):
        paths = [str(PACKAGE_DIR), environment.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    logs = home / "logs"
    logs.mkdir(exist_ok=True)
    with (logs / f"{log_name}.log").open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=stdout or log,
            stderr=log,
            env=environment,
            **_detached(),
        )


def _detached() -> dict[str, Any]:
    """Return `Popen`'s options for a process that outlives the console and ignores its Ctrl-C."""
    if sys.platform == "win32":
        # A hidden console of its own. With none at all, each of its workers would open a window.
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _await_takeover(
    runs: StoredRuns, request: BackgroundRequest, process: "subprocess.Popen[bytes]"
) -> None:
    """Wait for the new process to take the run over, and stop the run if it fails to."""
    deadline = time.monotonic() + _START_SECONDS
    # A launcher may exit with 0 while the real process is still starting.
    while not process.returncode and time.monotonic() < deadline:
        if not runs.is_held_by(request.run, request.token):
            return
        time.sleep(0.05)
    if runs.hand_over(request.run, request.token, this_process()):
        message = f"Its process failed to start: see logs/{request.run}.log in the workspace."
        runs.save(replace(runs.get(request.run, summary=False), status="stopped", message=message))
