"""The model that a user's Python method is handed."""

from collections.abc import Sequence
from typing import Any

from ...domain import EngineSpec, Event, Json, TraitscopeError, Workload
from ...engines import events_for
from ...llm import Session

_TEXT = {
    "type": "object",
    "properties": {"text": {"type": "string"}},
    "required": ["text"],
    "additionalProperties": False,
}
_CALLS_PER_USER = 3
_TOKENS_IN, _TOKENS_OUT = 4000, 1000


def assumed_workload(method: str, spec: EngineSpec, users: int) -> Workload:
    """What an estimate allows a function that takes the model, whose calls can't be foreseen."""
    note = (
        f"The calls that {method} makes can't be foreseen: this allows it {_CALLS_PER_USER} for "
        f"each user, of {_TOKENS_IN:,} tokens in and {_TOKENS_OUT:,} out."
    )
    most = users * _CALLS_PER_USER
    return Workload(spec, "method", users, most, _TOKENS_IN, _TOKENS_OUT, (method,), note)


class OwnModel:
    """The run's profile engine. Its calls are cached, capped and counted like any other."""

    def __init__(self, session: Session, spec: EngineSpec) -> None:
        self.name = spec.name
        self._session, self._spec = session, spec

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
        """The reply as text or, given a JSON `schema`, as data. A new `repeat` asks afresh."""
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
    if not (isinstance(data, dict) and isinstance(text := data.get("text"), str)):
        raise ValueError('"text" is missing')
    return text
