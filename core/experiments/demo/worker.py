"""The process that does the demo's runs, so that they do not hold up the pages.

It reads one `Order` from each line of standard input. For each it writes one line of JSON, which
is the reason why the run did not finish, or "". It exits as soon as its input is closed.
"""

import json
import os
import queue
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ...domain import Json, TraitscopeError, from_json
from ...llm import Limits
from ...runs.executor import collect_garbage_seldom
from ...runs.kinds import load_spec
from ...runs.pins import CannotResume
from ...workspace.workspace import Workspace
from .runs import DemoRun, begun

_ONE_CORE = Limits(workers=1)  # the others are for the pages


@dataclass(frozen=True)
class Order:
    """A run to do in the workspace at `home`. `spec` is as a run stores it."""

    home: Path
    dataset: str
    spec: Json


def carry_out(workspace: Workspace, order: Order) -> str:
    """Do a run, or continue it if it was begun. Return why it did not finish, or ""."""
    spec = load_spec(order.spec["kind"], order.spec)
    try:
        dataset = workspace.datasets.open(order.dataset)
        with FileLock(workspace.home / "demo.lock"):  # two dashboards may share a workspace
            run = None
            if earlier := begun(workspace, dataset, DemoRun("", spec)):
                while workspace.runs.get(earlier.id, summary=False).active:
                    time.sleep(0.5)  # another process is doing it
                with suppress(CannotResume):
                    run = workspace.resume(earlier.id, limits=_ONE_CORE)
            if run is None:
                data = dataset if spec.uses_dataset() else None
                run = workspace.run(spec, data, limits=_ONE_CORE)
    except TraitscopeError as error:
        return str(error)
    return "" if run.status == "finished" else run.message


def main() -> None:
    """Carry out the orders as they come."""
    if hasattr(os, "nice"):
        os.nice(10)  # the pages come first
    collect_garbage_seldom()
    orders: queue.Queue[Order] = queue.Queue()
    threading.Thread(target=_read_orders, args=(orders,), daemon=True).start()
    workspace = None
    while order := orders.get():
        workspace = workspace or Workspace(order.home, demo=True)
        print(json.dumps(carry_out(workspace, order)), flush=True)


def _read_orders(orders: "queue.Queue[Order]") -> None:
    for line in sys.stdin:
        orders.put(from_json(Order, json.loads(line)))
    os._exit(0)  # all is done, or the dashboard has gone. The next one continues an unfinished run.


if __name__ == "__main__":
    main()
