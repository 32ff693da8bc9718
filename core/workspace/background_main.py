"""The entry point of the background process that `background.spawn` starts."""

import json
import os
import sys

from ..domain import from_json
from ..runs.executor import collect_garbage_seldom
from .background import BackgroundRequest
from .storage.owners import this_process
from .workspace import Workspace


def main() -> None:
    """Read a request from standard input, take its run over, and carry the request out."""
    request = from_json(BackgroundRequest, json.load(sys.stdin))
    if hasattr(os, "nice"):
        os.nice(5)  # the pages come first
    collect_garbage_seldom()
    workspace = Workspace(request.home, demo=request.demo)
    if not workspace.runs.hand_over(request.run, request.token, this_process()):
        return
    if request.cancel:
        workspace.batching.cancel(request.run, request.keys)
    else:
        workspace.resume(request.run, limits=request.limits, keys=request.keys)


if __name__ == "__main__":
    main()
