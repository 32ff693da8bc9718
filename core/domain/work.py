"""What every kind of run has in common, and the small protocols that the workspace implements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .errors import TraitscopeError, UnknownChoice

Json = dict[str, Any]

PROVIDERS = ("openai", "anthropic", "compatible")


@dataclass(frozen=True, slots=True)
class EngineSpec:
    """An engine by name: `embedded`, or `PROVIDER:MODEL`. It never holds a key.

    `base_url` is the address of a `compatible` server. `max_tokens` caps the length of replies.
    """

    name: str = "embedded"
    base_url: str = ""
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        if self.name != "embedded" and (self.provider not in PROVIDERS or not self.model):
            raise UnknownChoice(
                "engine", self.name, ["embedded", *(f"{p}:MODEL" for p in PROVIDERS)]
            )
        if self.provider == "compatible" and not self.base_url:
            raise TraitscopeError(
                f"The engine '{self.name}' needs its address: add --base-url URL."
            )

    @property
    def provider(self) -> str:
        return self.name.partition(":")[0]

    @property
    def model(self) -> str:
        return self.name.partition(":")[2]

    @property
    def prompted(self) -> bool:
        return self.name != "embedded"


@dataclass(frozen=True, slots=True)
class Workload:
    """Calls of one purpose that work is expected to make: from `calls` up to `most`.

    The token counts are per call and leave out reasoning, which the estimate adds.
    """

    engine: EngineSpec
    purpose: str
    calls: int
    most: int
    input_tokens: int
    output_tokens: int


class Shelf(Protocol):
    """JSON documents that are made once and then reused, such as generated paths."""

    def get(self, kind: str, key: str) -> Json | None: ...

    def keep(self, kind: str, key: str, body: Json) -> Json:
        """Store `body` unless the key is taken, and return what is stored."""


class Job(Protocol):
    """A run's work, cut into independent units that can be stored, retried and resumed."""

    @property
    def title(self) -> str: ...

    @property
    def command(self) -> str:
        """The command line that reproduces the run."""

    @property
    def engines(self) -> Sequence[EngineSpec]: ...

    def units(self, done: Mapping[str, Json]) -> Sequence[str]:
        """Every unit known so far. Asked again when they end, so later ones may depend on them."""

    def work(self, unit: str) -> Json:
        """Do one unit. Called from several threads when an engine is prompted."""

    def summarise(self, done: Mapping[str, Json]) -> Json:
        """The run's results, from all units or from those that an unfinished run has."""

    def workloads(self, done: Mapping[str, Json]) -> Sequence[Workload]:
        """The model calls still to make."""
