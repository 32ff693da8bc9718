"""What every provider's client does, and the dialects in which a request can be put."""

import json
from dataclasses import dataclass
from typing import Literal, Protocol

from ...domain import Json
from ..calls import Message, Stop

REASONING_ROOM = 6000
"""Tokens allowed on top of the answer's own: providers count thinking against the limit."""


@dataclass(frozen=True, slots=True)
class Dialect:
    """The parameters that a model is believed to accept. Each rejection simplifies it."""

    token_parameter: str = "max_tokens"
    temperature: bool = True
    format: Literal["json_schema", "json_object", "prompt"] = "json_schema"
    room: int = REASONING_ROOM
    system_role: bool = True


@dataclass(frozen=True, slots=True)
class Request:
    """All that changes an answer. `max_tokens` is for the answer; `cap` bounds thinking too."""

    purpose: str
    system: str
    user: str
    schema: Json
    repeat: str
    temperature: float
    max_tokens: int
    cap: int | None = None
    spell_out_schema: bool = False

    def token_limit(self, room: int = REASONING_ROOM) -> int:
        limit = self.max_tokens + room
        return min(limit, self.cap) if self.cap else limit

    def messages(self, dialect: Dialect) -> tuple[Message, ...]:
        user = self.user
        if self.spell_out_schema or dialect.format != "json_schema":
            schema = json.dumps(self.schema, separators=(",", ":"))
            user += f"\n\nReply with one JSON object that follows this JSON schema:\n{schema}"
        if not dialect.system_role:
            return (Message("user", f"{self.system}\n\n{user}"),)
        return Message("system", self.system), Message("user", user)


@dataclass(frozen=True, slots=True)
class Reply:
    """The counts are None where the server gives none."""

    text: str
    stop: Stop
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int = 0
    written_tokens: int = 0
    reasoning_tokens: int = 0


class Provider(Protocol):
    """One SDK's client. Its methods make one attempt, and raise `Fault` if that fails."""

    @property
    def dialect(self) -> Dialect:
        """What to try first."""

    def parameters(self, model: str, request: Request, dialect: Dialect) -> Json:
        """The request's body, but for its messages."""

    def send(self, messages: tuple[Message, ...], parameters: Json) -> Reply: ...

    def models(self) -> list[str]: ...
