"""Other processes that can do a free run's units."""

import gc
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, Protocol


class Ended(NamedTuple):
    """A unit that has been stored or, with a `failure`, that could not be done."""

    unit: str
    failure: str | None = None


class Pool(Protocol):
    def is_wanted(self, units: int, seconds: float) -> bool:
        """Whether to hand over so many units. They would take `seconds` here, or 0 if unknown."""

    def work(
        self, units: Sequence[str], seconds: float, cancelled: Callable[[], bool]
    ) -> Generator[Ended, None, None]:
        """Have the units done, in any order. Closing the generator lets the workers go."""


def collect_garbage_seldom() -> None:
    """For a process that is ours. Left alone, Python walks an engine's caches over and over."""
    gc.set_threshold(100_000, 20, 100)
