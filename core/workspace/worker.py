"""The background process: it reads its orders from standard input and does one run."""

import json
import os
import sys

from ..domain import from_json
from ..runs.pool import collect_garbage_seldom
from .background import Orders
from .storage.owners import this_process
from .workspace import Workspace


def main() -> None:
    orders = from_json(Orders, json.load(sys.stdin))
    if hasattr(os, "nice"):
        os.nice(5)  # the pages come first
    collect_garbage_seldom()
    workspace = Workspace(orders.home, demo=orders.demo)
    if not workspace.runs.hand_over(orders.run, orders.token, this_process()):
        return
    if orders.cancel:
        workspace.batching.cancel(orders.run, orders.keys)
    else:
        workspace.resume(orders.run, limits=orders.limits, keys=orders.keys)


if __name__ == "__main__":
    main()
