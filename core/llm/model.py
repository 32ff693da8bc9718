"""Asking a model for checked JSON, with one corrective retry."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from ..domain import EngineSpec, InvalidReply, Json
from .calls import Call
from .providers.protocol import Request
from .replies import read_json, storable

T = TypeVar("T")

_CORRECTION = (
    "\n\nAn earlier reply to this request could not be used: {reason}. "
    "Answer again, with one JSON object and nothing else."
)


@dataclass(frozen=True, slots=True)
class Answer(Generic[T]):
    """A usable reply, and the keys of the one or two calls that it took."""

    value: T
    calls: tuple[str, ...]


class Model:
    """One engine's model, as `Session.model` gives it. `address` is a compatible server's."""

    def __init__(self, spec: EngineSpec, address: str, call: Callable[[Request], Call]) -> None:
        self.spec = spec
        self.address = address
        self._call = call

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
    ) -> Answer[T]:
        """Ask, and hand the reply's JSON object to `read`, which raises `ValueError(reason)`.

        `system` is the part that calls share, which providers cache. `repeat` tells deliberate
        repeats apart. `max_tokens` is for the answer alone; room for reasoning is added. The
        retry is told the reason but never shown the unusable reply.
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
        )
        keys: tuple[str, ...] = ()
        while True:
            call = self._call(request)
            keys += (call.key,)
            try:
                return Answer(_read(call, schema, read), keys)
            except ValueError as error:
                reason = str(error).rstrip(".")
            if len(keys) > 1:
                raise InvalidReply(reason, keys)
            request = replace(
                request,
                user=request.user + _CORRECTION.format(reason=reason),
                max_tokens=max_tokens * (3 if call.stop == "length" else 1),
                spell_out_schema=call.stop == "end",  # the server may not be enforcing it
            )


def _read(call: Call, schema: Json, read: Callable[[Any], T]) -> T:
    if call.stop == "refusal":
        raise ValueError("the model refused to answer")
    if call.stop == "length":
        raise ValueError("it was too long and was cut off")
    data = read_json(call.reply, schema.get("required", ()))
    try:
        return read(data)
    except (AttributeError, LookupError, OverflowError, TypeError) as error:
        raise ValueError("it does not have the shape asked for") from error
