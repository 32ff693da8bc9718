"""What is remembered of a batch, so that any later process can find it and collect it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ...domain import EngineSpec
from ..calls import Call
from ..prices import Price
from ..providers.protocol import Dialect, Request

State = Literal["prepared", "sent", "accepted", "ended"]
"""Each is stored before the step that follows it. The provider cannot have a `prepared` batch,
and may or may not have a `sent` one."""


@dataclass(frozen=True, slots=True)
class Line:
    """One call in a batch. It is stored until it is answered, or its batch ends."""

    request: Request
    dialect: Dialect


@dataclass(frozen=True, slots=True)
class Batch:
    """`id` is ours and `remote` the provider's. `run` pays for it, at `price`.

    `dialect` is what the model was found to accept, and `size` is in bytes. `marker` helps to
    find the batch in the provider's list, and `account` tells whether that is the same list.
    `answered` is None where the provider does not count, and `lost` are the lines that it took
    and never answered. `sent`, `checked` and `ended` are Unix seconds.
    """

    id: str
    run: str
    engine: EngineSpec
    round: int
    calls: int
    size: int
    worst_cost: float
    price: Price | None
    dialect: Dialect
    sent: float
    state: State = "prepared"
    marker: str = ""
    account: str = ""
    remote: str = ""
    answered: int | None = None
    lost: int = 0
    cancelling: bool = False
    note: str = ""
    checked: float = 0.0
    ended: float = 0.0


class Ledger(Protocol):
    """A workspace's batches, as one run sees them. Each method is all or nothing."""

    @property
    def run(self) -> str: ...

    def own(self) -> list[Batch]:
        """Every batch of the run, ended or not, oldest first."""

    def awaited(self) -> list[Batch]:
        """The batches that the run waits for: its own, and other runs' that it has joined."""

    def join(self, keys: Collection[str]) -> set[str]:
        """Wait for whichever batches hold any of these calls already, and say which calls."""

    def leave(self) -> None:
        """Wait no longer for other runs' batches."""

    def is_attended(self, run: str) -> bool:
        """Whether a living process works on that run."""

    def add(self, batch: Batch, lines: Mapping[str, Line]) -> bool:
        """Record a new batch, unless one of its calls is stored or in another batch by now."""

    def update(self, batch: Batch, **changes: Any) -> Batch:
        """Change fields of the stored batch, unless it has ended. Returns it as it then is."""

    def flush(self) -> None:
        """Make what is stored outlast a loss of power."""

    def keys(self, batch: Batch) -> set[str]:
        """The calls that are still unanswered."""

    def line(self, batch: Batch, key: str) -> Line | None: ...

    def answer(self, batch: Batch, key: str, call: Call) -> bool:
        """Store a call in its line's place, and say whether the line was still there."""

    def end(self, batch: Batch, *, taken: bool) -> None:
        """Free the unanswered lines. They are `lost` if the provider had `taken` the batch."""

    def spent_since(self, time: float) -> tuple[int, float]:
        """The number and the cost of the calls that the run has stored since then."""
