"""Work on the next blocks of a file while the current one is being used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_AHEAD = 2


def mapped_ahead(work: Callable[[_In], _Out], inputs: Iterable[_In]) -> Iterator[_Out]:
    """Like `map`, in order. The first result comes alone, so that a look at it costs no more."""
    remaining = iter(inputs)
    for first in remaining:
        yield work(first)
        break
    waiting: deque[Future[_Out]] = deque()
    with ThreadPoolExecutor(_AHEAD) as pool:
        for value in remaining:
            waiting.append(pool.submit(work, value))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
