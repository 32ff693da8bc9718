"""The client for Anthropic's Messages API."""

from typing import Any

import anthropic

from ...domain import Json
from ..calls import Message, Stop
from .faults import Fault, faults_of
from .protocol import Dialect, Reply, Request

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
    "schema_enforcement_failed": "discarded",
}


class AnthropicClient:
    """The `Provider` for Anthropic.

    `workspace` is the ID of the Anthropic workspace to act in, for a key that spans several.
    """

    dialect = Dialect(thinking_off="disabled")

    def __init__(self, key: str, timeout: float, workspace: str) -> None:
        self.sdk = anthropic.Anthropic(
            api_key=key,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
            max_retries=0,
            timeout=anthropic.Timeout(timeout, connect=min(timeout, 10)),
            http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
        )

    def parameters(self, model: str, request: Request, dialect: Dialect) -> Json:
        body: Json = {"model": model, "max_tokens": request.token_limit(dialect)}
        if dialect.temperature:
            body["temperature"] = request.temperature
        if dialect.format == "json_schema":
            schema = anthropic.transform_schema(request.enforced_schema)
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if dialect.effort == "none":
            body["thinking"] = {"type": dialect.thinking_off or "disabled"}
        elif dialect.effort:
            body.setdefault("output_config", {})["effort"] = dialect.effort
        return body

    def send(self, messages: tuple[Message, ...], parameters: Json) -> Reply:
        arguments = dict(parameters)
        if "temperature" in arguments:  # older models take one, but the SDK no longer names it
            arguments["extra_body"] = {"temperature": arguments.pop("temperature")}
        with faults_of(anthropic):
            message = self.sdk.messages.create(**conversation(messages), **arguments)
        return read_reply(message)

    def models(self) -> dict[str, str]:
        with faults_of(anthropic):
            listed = self.sdk.models.list(limit=1000)
            return {model.id: str(model.retires_at or "")[:10] for model in listed}


def conversation(messages: tuple[Message, ...]) -> Json:
    """Build the part of a request's body that holds its messages.

    The system prompt is marked for Anthropic's prompt cache, since many calls share it.
    """
    turns = [{"role": m.role, "content": m.content} for m in messages if m.role != "system"]
    body: Json = {"messages": turns}
    if system := [m.content for m in messages if m.role == "system"]:
        cached = {"type": "ephemeral"}
        body["system"] = [{"type": "text", "text": system[0], "cache_control": cached}]
    return body


def read_reply(message: Any) -> Reply:
    """Convert the SDK's message to a `Reply`. A malformed one raises a temporary `Fault`."""
    try:
        return _reply(message)
    except (AttributeError, TypeError):
        raise Fault("temporary", "the server's answer was not a message") from None


def _reply(message: Any) -> Reply:
    text = "".join(block.text for block in message.content if block.type == "text")
    stop = _STOPS.get(message.stop_reason, "end")
    usage = message.usage
    if usage is None:
        return Reply(text, stop, None, None)
    cached = usage.cache_read_input_tokens or 0
    written = usage.cache_creation_input_tokens or 0
    return Reply(
        text=text,
        stop=stop,
        input_tokens=usage.input_tokens + cached + written,
        output_tokens=usage.output_tokens,
        cached_tokens=cached,
        written_tokens=written,
        reasoning_tokens=getattr(usage.output_tokens_details, "thinking_tokens", 0) or 0,
    )
