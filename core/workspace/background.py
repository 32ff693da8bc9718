"""Running a run in a process of its own, which outlives the page that started it."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..domain import PACKAGE_DIR, to_json
from ..llm import Limits

if TYPE_CHECKING:
    from .workspace import Workspace


def spawn(workspace: "Workspace", run_id: str, limits: Limits, keys: Mapping[str, str]) -> None:
    """Start the worker. Keys go through a pipe, so that no file or process listing shows them."""
    workspace.runs.claim(run_id, "queued")
    environment = dict(os.environ)
    if __name__.startswith("core."):
        paths = [str(PACKAGE_DIR), environment.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    logs = workspace.home / "logs"
    logs.mkdir(exist_ok=True)
    with (logs / f"{run_id}.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,
        )
    workspace.runs.claim(run_id, "queued", process.pid)
    orders = {
        "home": str(workspace.home),
        "demo": workspace.demo,
        "run": run_id,
        "limits": to_json(limits),
        "keys": dict(keys),
    }
    assert process.stdin
    with process.stdin as pipe:
        pipe.write(json.dumps(orders).encode())
    threading.Thread(target=process.wait, daemon=True).start()
