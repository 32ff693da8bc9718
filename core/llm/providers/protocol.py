"""Requests and replies in a form common to all providers, and the interface of a client."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ...domain import Json, digest
from ..calls import Message, Stop
from ..reasoning import RETRY_HEADROOM, SLACK


@dataclass(frozen=True, slots=True)
class Dialect:
    """The parameters that a model is believed to accept. Each rejection simplifies it.

    `format` is how JSON is asked for, and `effort` is the reasoning effort. `most_room` caps the
    tokens that are allowed on top of the answer.
    """

    token_parameter: str = "max_tokens"
    temperature: bool = True
    format: Literal["json_schema", "json_object", "prompt"] = "json_schema"
    most_room: int | None = None
    system_role: bool = True
    effort: str = ""
    thinking_off: Literal["", "disabled", "between_tools"] = ""  # Anthropic's forms of `none`


@dataclass(frozen=True, slots=True)
class Request:
    """One question to a model, before it is adapted to a provider.

    `max_tokens` is for the answer, `room` is the headroom for reasoning before it, and `cap` bounds
    the two together. `round` counts how often an unusable answer has been asked for again. With
    `spell_out_schema`, the schema is written into the prompt.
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
        """Return the request's cache key.

        Stored calls are found by it, so a new field must leave it unchanged while at its default.
        """
        asked = [self.purpose, self.system, self.user, self.schema, self.repeat, self.temperature]
        asked += [self.max_tokens, self.cap, self.spell_out_schema]
        later = [self.reasoning, self.round] if self.reasoning or self.round else []
        return digest(engine, address, asked, *later)

    @property
    def enforced_schema(self) -> Json:
        """The schema that the provider is asked to enforce."""
        return self.sent_schema or self.schema

    def headroom_in(self, dialect: Dialect) -> int:
        """Return the tokens allowed on top of the answer in this dialect."""
        headroom = self.room
        # A model may reason although asked not to. Only its retry gets the tokens for that.
        if dialect.effort == "none" and headroom < RETRY_HEADROOM:
            headroom = SLACK
        if dialect.most_room is None:
            return headroom
        return min(headroom, dialect.most_room)

    def token_limit(self, dialect: Dialect | None = None) -> int:
        """Return the limit on the reply's tokens in a dialect, or else the highest in any."""
        limit = self.max_tokens + self.headroom_in(dialect or Dialect())
        return min(limit, self.cap) if self.cap else limit

    def messages(self, dialect: Dialect) -> tuple[Message, ...]:
        """Return the prompt's messages as they are sent in this dialect."""
        user = self.user
        if self.spell_out_schema or dialect.format != "json_schema":
            schema = json.dumps(self.schema, separators=(",", ":"))
            user += f"\n\nReply with one JSON object that follows this JSON schema:\n{schema}"
        if not dialect.system_role:
            return (Message("user", f"{self.system}\n\n{user}"),)
        return Message("system", self.system), Message("user", user)


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's reply, with its token counts. They are None where the server gives none."""

    text: str
    stop: Stop
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int = 0
    written_tokens: int = 0
    reasoning_tokens: int = 0


class Provider(Protocol):
    """A client for one provider's API. Each method tries once, and raises `Fault` on failure."""

    @property
    def sdk(self) -> Any:
        """The SDK's own client."""

    @property
    def dialect(self) -> Dialect:
        """The dialect to try first."""

    def parameters(self, model: str, request: Request, dialect: Dialect) -> Json:
        """Build the request's body, without its messages."""

    def send(self, messages: tuple[Message, ...], parameters: Json) -> Reply:
        """Send one request, and return the reply."""

    def models(self) -> dict[str, str]:
        """Map the name of each model on offer to the date of its retirement, or ''."""
