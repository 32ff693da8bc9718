"""Dry runs: doing work from cached calls alone, to learn how much of it is already paid for."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from ..domain import LimitReached, Workload
from .budget import Limits
from .calls import Call, CallLog
from .session import ModelSession

T = TypeVar("T")
R = TypeVar("R")

# Calls and workloads that go by different names for the same kind of work.
_SAME_PURPOSE = {"probe": "decide", "recagent": "form", "agent4rec": "form"}


class DryRunSession(ModelSession):
    """A session that makes no call, and notes in `found` which cached answers were used."""

    def __init__(self, log: CallLog, *, asks_again: bool = False) -> None:
        super().__init__(log, Limits(max_calls=0), asks_again=asks_again)
        self.found: dict[str, tuple[str, str]] = {}  # each stored answer's engine and purpose

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input, going on past those that need a new call."""
        results = []
        missing = None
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


def without_cached(loads: Sequence[Workload], stored: Sequence[tuple[str, str]]) -> list[Workload]:
    """Subtract cached answers, each given as its engine and purpose, from workloads."""
    left = Counter((engine, _SAME_PURPOSE.get(purpose, purpose)) for engine, purpose in stored)
    rest = list(loads)
    probes_first = sorted(enumerate(loads), key=lambda pair: pair[1].purpose != "probe")
    for place, load in probes_first:  # the order in which a run makes the calls
        kind = (load.engine.name, _SAME_PURPOSE.get(load.purpose, load.purpose))
        taken = min(left[kind], load.calls)
        left[kind] -= taken
        most = max(load.calls, load.most) - taken
        rest[place] = replace(load, calls=load.calls - taken, most=most)
    return rest
