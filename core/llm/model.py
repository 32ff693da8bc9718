"""Asking a model for checked JSON, with one corrective retry."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

from ..domain import EngineSpec, InvalidReply, Json
from .calls import Call
from .providers.protocol import Request
from .reasoning import RETRY_ROOM, cut_off_by_thinking
from .replies import read_json, storable

T = TypeVar("T")

_CORRECTION = (
    "\n\nAn earlier reply to this request could not be used: {reason}. "
    "Answer again, with one JSON object and nothing else."
)
_CUT_SHORT = {
    "refusal": "the model refused to answer",
    "length": "it was too long and was cut off",
    "discarded": "the provider could not hold it to its schema",
}


@dataclass(frozen=True, slots=True)
class Answer(Generic[T]):
    """A usable reply, and the keys of the one or two calls that it took."""

    value: T
    calls: tuple[str, ...]


class Line(Protocol):
    """A session's way to one model."""

    def call(self, request: Request) -> Call:
        """The stored call, or a new one."""

    def may_ask_again(self, request: Request, failed: Call) -> bool:
        """Whether to go on to `request`, the next round of a question that ended in `failed`."""

    def answered(self, call: Call, reason: str) -> None:
        """Note a question's last call, and why it was unusable, if it was."""


class Model:
    """One engine's model, as `Session.model` gives it. `address` is a compatible server's."""

    def __init__(self, spec: EngineSpec, address: str, line: Line) -> None:
        self.spec = spec
        self.address = address
        self._line = line

    def ask(
        self,
        *,
        purpose: str,
        system: str,
        user: str,
        schema: Json,
        read: Callable[[Any], T],
        repeat: str = "",
        temperature: float = 0.1,
        max_tokens: int = 1000,
        sent_schema: Json | None = None,
    ) -> Answer[T]:
        """Ask, and hand the reply's JSON object to `read`, which raises `ValueError(reason)`.

        `system` is the part that calls share. `repeat` tells deliberate repeats apart.
        `max_tokens` is for the answer alone; room for reasoning is added. The retry is told the
        reason but never shown the unusable reply. `sent_schema` is a looser form of `schema` that
        many calls share, for the provider to enforce: each new schema costs it a compilation.
        """
        request = Request(
            purpose=purpose,
            system=storable(system),
            user=storable(user),
            schema=schema,
            repeat=repeat,
            temperature=temperature,
            max_tokens=max_tokens,
            cap=self.spec.max_tokens,
            reasoning=self.spec.reasoning,
            sent_schema=sent_schema,
        )
        while True:
            call, outcome = self._round(request, read)
            if isinstance(outcome, Answer):
                self._line.answered(call, "")
                return outcome
            request = replace(request, round=request.round + 1)
            if not self._line.may_ask_again(request, call):
                self._line.answered(call, outcome.reason)
                raise outcome

    def _round(
        self, request: Request, read: Callable[[Any], T]
    ) -> tuple[Call, Answer[T] | InvalidReply]:
        """One call and, if need be, its correction. Gives the last call, and the outcome."""
        keys: tuple[str, ...] = ()
        while True:
            call = self._line.call(request)
            keys += (call.key,)
            try:
                return call, Answer(_read(call, request.schema, read), keys)
            except ValueError as error:
                reason = str(error).rstrip(".")
            overthought = cut_off_by_thinking(call)
            if len(keys) > 1 or call.stop == "blocked":
                remedy = "raise --max-tokens" if request.cap else "lower --reasoning"
                reason += f" while the model was reasoning ({remedy})" * overthought
                return call, InvalidReply(reason, keys)
            request = replace(
                request,
                user=request.user + _CORRECTION.format(reason=reason),
                max_tokens=request.max_tokens * (3 if call.stop == "length" else 1),
                spell_out_schema=call.stop == "end",  # the server may not be enforcing it
                room=max(RETRY_ROOM, 2 * call.output_tokens) if overthought else 0,
            )


def _read(call: Call, schema: Json, read: Callable[[Any], T]) -> T:
    if call.stop == "blocked":
        raise ValueError(f"the provider's moderation blocked the prompt ({call.reply})")
    if call.stop in _CUT_SHORT:
        raise ValueError(_CUT_SHORT[call.stop])
    data = read_json(call.reply, schema.get("required", ()))
    try:
        return read(data)
    except (AttributeError, LookupError, OverflowError, TypeError) as error:
        raise ValueError("it does not have the shape asked for") from error
