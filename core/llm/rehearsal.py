"""Trying work against the stored calls alone, to learn how much of it is already paid for."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from ..domain import LimitReached, Workload
from .budget import Limits
from .calls import Call, CallLog
from .session import Session

T = TypeVar("T")
R = TypeVar("R")

# Calls and workloads that go by different names for the same kind of work.
_SAME = {"probe": "decide", "recagent": "form", "agent4rec": "form"}


class Rehearsal(Session):
    """A session that makes no call, but goes as far as stored answers take every branch."""

    def __init__(self, log: CallLog, *, asks_again: bool = False) -> None:
        super().__init__(log, Limits(max_calls=0), asks_again=asks_again)
        self.found: dict[str, tuple[str, str]] = {}  # each stored answer's engine and purpose

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        results, missing = [], None
        for value in inputs:
            try:
                results.append(work(value))
            except LimitReached as error:
                missing = error
        if missing:
            raise missing
        return results

    def _answered(self, call: Call, reason: str) -> None:
        self.found[call.key] = (call.engine, call.purpose)


def without(loads: Sequence[Workload], stored: Sequence[tuple[str, str]]) -> list[Workload]:
    """The workloads less the stored answers, each given by its engine and purpose."""
    left = Counter((engine, _SAME.get(purpose, purpose)) for engine, purpose in stored)
    rest = list(loads)
    probes_first = sorted(enumerate(loads), key=lambda pair: pair[1].purpose != "probe")
    for place, load in probes_first:  # as they are made
        kind = (load.engine.name, _SAME.get(load.purpose, load.purpose))
        taken = min(left[kind], load.calls)
        left[kind] -= taken
        most = max(load.calls, load.most) - taken
        rest[place] = replace(load, calls=load.calls - taken, most=most)
    return rest
