"""The work behind a run."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from ..domain import EngineSpec, Result, Workload

Unit = TypeVar("Unit", bound=Result)
Summary = TypeVar("Summary", bound=Result, covariant=True)


class Job(Protocol[Unit, Summary]):
    """A run's work, cut into independent units that can be stored, retried and resumed.

    A job is made from its spec and a `RunContext`. `done` maps a unit's name to its result.
    """

    @property
    def unit_model(self) -> type[Unit]:
        """What a stored unit is read back as."""

    @property
    def title(self) -> str: ...

    @property
    def engines(self) -> Sequence[EngineSpec]: ...

    def units(self, done: Mapping[str, Unit]) -> Sequence[str]:
        """Every unit known so far. Asked again when they end, so later ones may depend on them."""

    def work(self, unit: str) -> Unit:
        """Do one unit. Called from several threads when an engine is paid."""

    def summarise(self, done: Mapping[str, Unit]) -> Summary:
        """The run's results, from all units or from those that an unfinished run has."""

    def workloads(self, done: Mapping[str, Unit]) -> Sequence[Workload]:
        """The model calls still to make."""
