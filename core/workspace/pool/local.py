"""Workers on this machine."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import loky

from ...runs.pool import collect_garbage_seldom
from . import worker
from .messages import Briefing, Submit

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_IDLE_SECONDS = 20  # after which a worker leaves, as it must if its owner was killed


@cache
def cores() -> int:
    return int(loky.cpu_count())


@contextmanager
def local_workers(count: int, run_id: str, briefing: Briefing) -> Iterator[Submit]:
    # Unlike the standard library's pool, loky's does not run the caller's script again.
    executor = loky.ProcessPoolExecutor(
        count,
        timeout=_IDLE_SECONDS,
        initializer=_start,
        initargs=(run_id, briefing.plain()),
        env=_ONE_THREAD,
    )
    try:
        yield partial(executor.submit, worker.work, run_id)
    finally:
        executor.shutdown(kill_workers=True)


def _start(run_id: str, briefing: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the owner to act on
    collect_garbage_seldom()
    worker.brief(run_id, briefing)
