"""What is stored about a batch, so that any later process can find it and collect it."""

from dataclasses import dataclass
from typing import Literal

from ...domain import EngineSpec
from ..prices import Price
from ..providers.protocol import Dialect, Request

State = Literal["prepared", "sent", "accepted", "ended"]
"""How far a batch has come. Each state is stored before the next step is taken, so the provider
cannot have a `prepared` batch, and may or may not have a `sent` one."""


@dataclass(frozen=True, slots=True)
class BatchLine:
    """One call in a batch. It is stored until it is answered, or its batch ends."""

    request: Request
    dialect: Dialect


@dataclass(frozen=True, slots=True)
class Batch:
    """The stored record of one batch of calls.

    `id` is ours and `remote` is the provider's. The run `run` pays for it, at `price`. `dialect` is
    what the model was found to accept, and `size` is in bytes. `marker` helps to find the batch in
    the provider's list, and `account` is a digest that shows whether the same account is being
    asked.

    `answered` is None where the provider does not count answers, and `lost` counts the lines that
    it accepted and never answered. `sent`, `checked` and `ended` are Unix seconds.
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
