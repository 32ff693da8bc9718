"""The record of one model call, and the log that doubles as the cache."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ..domain import Json

Stop = Literal["end", "length", "refusal", "discarded", "blocked"]
"""Why a reply ended. `discarded` means that the provider could not hold it to its schema, and
`blocked` that the provider's moderation rejected the prompt."""


@dataclass(frozen=True, slots=True)
class Message:
    """One message of a prompt. Its `role` is "system" or "user"."""

    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Call:
    """The record of one request to a model and its reply. `key` is its cache key, not an API key.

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
    """A store of model calls, which is also their cache. It is used from several threads."""

    def get(self, key: str) -> Call | None:
        """Return the call with this cache key, or None."""

    def put(self, call: Call) -> None:
        """Store a call. It returns only once the call is safely stored."""

    def hold(self, key: str, wait: Callable[[], None]) -> AbstractContextManager[None]:
        """Lock a key, so that no other process pays for the same call.

        While another has the lock, `wait` is called again and again.
        """

    def is_own(self, key: str) -> bool:
        """Say whether this log's run paid for the call, in any of its attempts."""


class MemoryLog:
    """A `CallLog` in memory, for a session that has no workspace."""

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
    """Estimate a text's tokens. Prose mixed with JSON takes about 3.6 bytes a token."""
    return round(len(text.encode(errors="replace")) / 3.6)
