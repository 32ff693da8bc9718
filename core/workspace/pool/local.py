"""Worker processes on this machine."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import loky
import psutil

from ...runs.executor import collect_garbage_seldom
from . import worker
from .messages import Submit, WorkerSetup

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_LESS_MEMORY = {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # Arrow's own pool holds on to 40 MB


@cache
def cores() -> int:
    """Count the processor cores that this process may use."""
    return int(loky.cpu_count())


@contextmanager
def local_workers(count: int, run_id: str, setup: WorkerSetup) -> Iterator[Submit]:
    """Run `count` worker processes while the block lasts, and yield a way to submit chunks."""
    # Unlike the standard library's pool, loky's does not run the caller's script again.
    executor = loky.ProcessPoolExecutor(
        count,
        initializer=_start,
        initargs=(os.getpid(), run_id, setup.plain()),
        env=_ONE_THREAD | _LESS_MEMORY,
    )
    try:
        yield partial(executor.submit, worker.work, run_id)
    finally:
        executor.shutdown(kill_workers=True)


def _start(owner: int, run_id: str, setup: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the owner to act on
    threading.Thread(target=_exit_with_owner, args=(owner,), daemon=True).start()
    collect_garbage_seldom()
    worker.set_up(run_id, setup)


def _exit_with_owner(owner: int) -> None:
    """Exit when the owner does, since an owner that is killed can't stop its workers."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(owner)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
