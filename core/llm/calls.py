"""The record of one model call, and the log that doubles as the cache."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ..domain import Json

Stop = Literal["end", "length", "refusal", "discarded", "blocked"]
"""`discarded`: the provider disowns the reply. `blocked`: it moderated the prompt, and says why."""


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Call:
    """A request and its reply. It never holds a key.

    `messages` and `sent` (every other parameter) are what really went out, after adapting to the
    model. `input_tokens` includes `cached_tokens`, and `output_tokens` includes
    `reasoning_tokens`; `counted` is false where the server gave no counts and they are estimated.
    `cost` is in US dollars, None if the price is unknown. `latency` is the seconds that the last
    of the `attempts` took, and `time` is when it ended, in Unix seconds. `batch` is the
    provider's id for the batch that it went in, if any; `latency` is then the whole batch's.
    """

    key: str
    engine: str
    purpose: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    latency: float = 0.0
    messages: tuple[Message, ...] = ()
    reply: str = ""
    sent: Json = field(default_factory=dict)
    stop: Stop = "end"
    repeat: str = ""
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    counted: bool = True
    attempts: int = 1
    time: float = 0.0
    batch: str = ""


class CallLog(Protocol):
    """Where calls are kept. Used from several threads; `put` returns once the call is safe."""

    def get(self, key: str) -> Call | None: ...

    def put(self, call: Call) -> None: ...

    def hold(self, key: str, wait: Callable[[], None]) -> AbstractContextManager[None]:
        """Keep the log's other users from paying for `key`. Calls `wait` while one of them is."""

    def is_own(self, key: str) -> bool:
        """Whether the run that this log books to has paid for the call, in any attempt."""


class MemoryLog:
    """A log that lasts as long as the process."""

    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}

    def get(self, key: str) -> Call | None:
        return self.calls.get(key)

    def put(self, call: Call) -> None:
        self.calls[call.key] = call

    def hold(self, key: str, wait: Callable[[], None]) -> AbstractContextManager[None]:
        return nullcontext()

    def is_own(self, key: str) -> bool:
        return False


def count_tokens(text: str) -> int:
    """A rough count, for estimates: prose mixed with JSON takes about 3.6 bytes a token."""
    return round(len(text.encode(errors="replace")) / 3.6)
