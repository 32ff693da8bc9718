"""Testing a model with one tiny call, to learn whether it answers and what it accepts."""

import secrets
from dataclasses import dataclass
from typing import Any

from ..domain import EngineSpec, Json
from .calls import Call
from .session import ModelSession

_SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string", "enum": ["ready"]}},
    "required": ["word"],
    "additionalProperties": False,
}


@dataclass(frozen=True, slots=True)
class ConnectionTest:
    """A passed connection test: its call, and sentences on how the request was adapted."""

    call: Call
    adaptations: tuple[str, ...]


def try_model(session: ModelSession, spec: EngineSpec) -> ConnectionTest:
    """Make one test call to a model.

    Raises what a run would: `ProviderRefused`, `CallFailed` or `InvalidReply`.
    """
    answer = session.model(spec).ask(
        purpose="test",
        system="You are checking a connection.",
        user='Reply in JSON: "word" is "ready".',
        schema=_SCHEMA,
        read=_read,
        repeat=secrets.token_hex(8),  # a stored answer would say nothing about the connection now
        max_tokens=30,
    )
    call = session.log.get(answer.calls[-1])
    assert call
    notes = {
        "It takes no temperature, so its own default applies.": "temperature" not in call.sent,
        "It takes no JSON schema, so the prompt spells one out.": not _has_schema(call.sent),
        "It takes no system message, so each prompt goes as one.": len(call.messages) == 1,
        "Its first reply was unusable, and the corrective retry worked.": len(answer.calls) > 1,
        "It reports no token counts, so they are estimated.": not call.counted,
    }
    applying = [note for note, applies in notes.items() if applies]
    return ConnectionTest(call, (*applying, *session.notes()))


def _read(data: Any) -> None:
    if data["word"] != "ready":
        raise ValueError('"word" must be "ready"')


def _has_schema(sent: Json) -> bool:
    anthropic = "format" in sent.get("output_config", {})
    return anthropic or "json_schema" in sent.get("response_format", {})
