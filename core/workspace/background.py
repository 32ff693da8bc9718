"""Running a run in a process of its own, which outlives the page that started it."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

from ..domain import PACKAGE_DIR, to_json
from ..llm import Limits
from .storage.runs import StoredRuns


@dataclass(frozen=True)
class Orders:
    """What the worker process is told."""

    home: Path
    demo: bool
    run: str
    limits: Limits
    keys: dict[str, str] = field(repr=False)


def spawn(runs: StoredRuns, orders: Orders) -> None:
    """Start the worker. Keys go through a pipe, so that no file or process listing shows them."""
    runs.claim(orders.run, "queued")
    environment = dict(os.environ)
    if __name__.startswith("core."):
        paths = [str(PACKAGE_DIR), environment.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    logs = orders.home / "logs"
    logs.mkdir(exist_ok=True)
    with (logs / f"{orders.run}.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,
        )
    runs.claim(orders.run, "queued", process.pid)
    assert process.stdin
    with process.stdin as pipe:
        pipe.write(json.dumps(to_json(orders)).encode())
    threading.Thread(target=process.wait, daemon=True).start()
