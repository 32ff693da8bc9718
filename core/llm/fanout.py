"""A map that may nest to any depth on a bounded number of threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from ..domain import RunStopped

T = TypeVar("T")
R = TypeVar("R")


def fan_out(pool: ThreadPoolExecutor, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
    """Results in the order of `inputs`. An error is raised once all begun work has ended.

    The caller does whatever the pool has not begun, and so only ever waits for work that is
    running: nested calls cannot deadlock.
    """
    futures = [pool.submit(work, value) for value in inputs]
    for index, value in enumerate(inputs):
        if futures[index].cancel():
            futures[index] = Future()
            try:
                futures[index].set_result(work(value))
            except Exception as error:
                futures[index].set_exception(error)
    wait(futures)
    for future in futures:
        # Raise a stop first: callers catch one input's failure and would carry on.
        if isinstance(future.exception(), RunStopped):
            future.result()
    return [future.result() for future in futures]
