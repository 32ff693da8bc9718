"""Asking a model for JSON, validating the reply, and asking once more if it is unusable."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from ..domain import EngineSpec, InvalidReply, Json
from .calls import Call
from .providers.protocol import Request
from .reasoning import RETRY_HEADROOM, cut_off_by_thinking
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
    """The value read from a usable reply, and the cache keys of the one or two calls it took."""

    value: T
    calls: tuple[str, ...]


class Model:
    """One language model within a session, which is asked for JSON answers.

    `ModelSession.model` makes it. `address` is a compatible server's URL, or ''. The session
    supplies three functions: `call` gives the cached call for a request or makes a new one;
    `may_ask_again` says whether to try a new request, given by its key, after a failed call; and
    `on_answer` is given a question's last call, with the reason why it was unusable or ''.
    """

    def __init__(
        self,
        spec: EngineSpec,
        address: str,
        *,
        call: Callable[[Request], Call],
        may_ask_again: Callable[[str, Call], bool],
        on_answer: Callable[[Call, str], None],
    ) -> None:
        self.spec = spec
        self.address = address
        self._call = call
        self._may_ask_again = may_ask_again
        self._on_answer = on_answer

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
        """Ask a question, and return what `read` makes of the reply's JSON object.

        `read` raises `ValueError(reason)` for an unusable reply. The model is then asked once more,
        with the reason but never the reply itself. If that fails too, this raises `InvalidReply`.

        `system` is the part of the prompt that calls share. `repeat` keeps deliberate repeats of a
        question apart in the cache. `max_tokens` is for the answer alone; tokens for reasoning are
        added. `sent_schema` is a looser form of `schema` that many calls share, for the provider to
        enforce, since it has to compile each new schema.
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
                self._on_answer(call, "")
                return outcome
            request = replace(request, round=request.round + 1)
            if not self._may_ask_again(request.key(self.spec.name, self.address), call):
                self._on_answer(call, outcome.reason)
                raise outcome

    def _round(
        self, request: Request, read: Callable[[Any], T]
    ) -> tuple[Call, Answer[T] | InvalidReply]:
        """Make one call and, if need be, its correction. Return the last call and the outcome."""
        keys: tuple[str, ...] = ()
        while True:
            call = self._call(request)
            keys += (call.key,)
            try:
                return call, Answer(_read(call, request.schema, read), keys)
            except ValueError as error:
                reason = str(error).rstrip(".")
            cut_off_thinking = cut_off_by_thinking(call)
            if len(keys) > 1 or call.stop == "blocked":
                remedy = "raise --max-tokens" if request.cap else "lower --reasoning"
                if cut_off_thinking:
                    reason += f" while the model was reasoning ({remedy})"
                return call, InvalidReply(reason, keys)
            request = replace(
                request,
                user=request.user + _CORRECTION.format(reason=reason),
                max_tokens=request.max_tokens * (3 if call.stop == "length" else 1),
                spell_out_schema=call.stop == "end",  # the server may not be enforcing it
                room=max(RETRY_HEADROOM, 2 * call.output_tokens) if cut_off_thinking else 0,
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
