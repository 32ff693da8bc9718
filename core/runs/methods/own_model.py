"""The language model that a user's Python method may call."""

from collections.abc import Sequence
from typing import Any

from ...domain import EngineSpec, Event, Json, TraitscopeError, Workload
from ...engines import events_for
from ...llm import ModelSession

_TEXT = {
    "type": "object",
    "properties": {"text": {"type": "string"}},
    "required": ["text"],
    "additionalProperties": False,
}
_CALLS_PER_USER = 3
_TOKENS_IN = 4000
_TOKENS_OUT = 1000


def assumed_workload(method: str, spec: EngineSpec, users: int) -> Workload:
    """Assume a workload for a Python method that calls the model, as it can't be foreseen."""
    note = (
        f"The calls that {method} makes can't be foreseen: this allows it {_CALLS_PER_USER} for "
        f"each user, of {_TOKENS_IN:,} tokens in and {_TOKENS_OUT:,} out."
    )
    most = users * _CALLS_PER_USER
    return Workload(spec, "method", users, most, _TOKENS_IN, _TOKENS_OUT, (method,), note)


class OwnModel:
    """The run's profile engine, as a Python method gets it. Its calls are cached and capped."""

    def __init__(self, session: ModelSession, spec: EngineSpec) -> None:
        self.name = spec.name
        self._session = session
        self._spec = spec

    def readable(self, window: Sequence[Event]) -> Sequence[Event]:
        """Give the events as this model may read them, since the method may send it any of them."""
        return events_for(self._spec, window)

    def ask(
        self,
        prompt: str,
        *,
        system: str = "",
        schema: Json | None = None,
        max_tokens: int = 1000,
        repeat: str = "",
    ) -> Any:
        """Ask the model, and return its reply as text or, given a JSON `schema`, as data.

        The same request is answered from the cache. Give a new `repeat` to ask again.
        """
        if not self._spec.prompted:
            raise TraitscopeError(
                f"it asks a model, and the engine '{self.name}' has none. Choose one with "
                "--engine or --profile-engine."
            )
        form = "Reply in JSON." if schema else 'Reply in JSON, with your answer as "text".'
        answer = self._session.model(self._spec).ask(
            purpose="method",
            system=f"{system}\n\n{form}".strip(),
            user=prompt,
            schema=schema or _TEXT,
            read=(lambda data: data) if schema else _text,
            repeat=repeat,
            max_tokens=max_tokens,
        )
        return answer.value


def _text(data: Any) -> str:
    text = data.get("text") if isinstance(data, dict) else None
    if not isinstance(text, str):
        raise ValueError('"text" is missing')
    return text
