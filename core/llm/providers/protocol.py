"""What every provider's client does, and the dialects in which a request can be put."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ...domain import Json, digest
from ..calls import Message, Stop
from ..reasoning import RETRY_ROOM, SLACK


@dataclass(frozen=True, slots=True)
class Dialect:
    """The parameters that a model is believed to accept. Each rejection simplifies it."""

    token_parameter: str = "max_tokens"
    temperature: bool = True
    format: Literal["json_schema", "json_object", "prompt"] = "json_schema"
    most_room: int | None = None
    system_role: bool = True
    effort: str = ""
    thinking_off: Literal["", "disabled", "between_tools"] = ""  # Anthropic's forms of `none`


@dataclass(frozen=True, slots=True)
class Request:
    """A question to a model. `max_tokens` is for the answer, and `room` for thinking before it.

    `cap` bounds the two together. `round` counts how often an unusable answer was asked for again.
    """

    purpose: str
    system: str
    user: str
    schema: Json
    repeat: str
    temperature: float
    max_tokens: int
    cap: int | None = None
    spell_out_schema: bool = False
    reasoning: str = ""
    round: int = 0
    room: int = 0
    sent_schema: Json | None = None

    def key(self, engine: str, address: str) -> str:
        """Stored calls are found by this, so what is added must leave it alone at its default."""
        asked = [self.purpose, self.system, self.user, self.schema, self.repeat, self.temperature]
        asked += [self.max_tokens, self.cap, self.spell_out_schema]
        later = [self.reasoning, self.round] if self.reasoning or self.round else []
        return digest(engine, address, asked, *later)

    @property
    def enforced_schema(self) -> Json:
        return self.sent_schema or self.schema

    def room_in(self, dialect: Dialect) -> int:
        # A model may think although told not to. Only its retry is given room for that.
        room = SLACK if dialect.effort == "none" and self.room < RETRY_ROOM else self.room
        return room if dialect.most_room is None else min(room, dialect.most_room)

    def token_limit(self, dialect: Dialect | None = None) -> int:
        """The limit in a dialect; with none, the highest in any."""
        limit = self.max_tokens + self.room_in(dialect or Dialect())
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
    def sdk(self) -> Any:
        """The SDK's own client."""

    @property
    def dialect(self) -> Dialect:
        """What to try first."""

    def parameters(self, model: str, request: Request, dialect: Dialect) -> Json:
        """The request's body, but for its messages."""

    def send(self, messages: tuple[Message, ...], parameters: Json) -> Reply: ...

    def models(self) -> dict[str, str]:
        """The names on offer, each with the day on which it ends, or ''."""
