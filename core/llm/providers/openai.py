"""OpenAI's chat completions, and every server that speaks the same protocol."""

import os
from typing import Any

import openai

from ...domain import Json
from ..calls import Message, Stop
from .faults import Fault, faults_of, status_fault
from .protocol import Dialect, Reply, Request

_STOPS: dict[str, Stop] = {"length": "length", "content_filter": "refusal"}


class OpenAIClient:
    """`base_url` is a compatible server's address, or None for OpenAI itself."""

    def __init__(self, key: str, timeout: float, base_url: str | None) -> None:
        self._compatible = base_url is not None
        self.dialect = Dialect("max_tokens" if self._compatible else "max_completion_tokens")
        self._client = openai.OpenAI(
            api_key=key or "none",  # an empty key would make the SDK look for OpenAI's
            base_url=base_url,
            default_headers=_without_ambient_headers(key) if self._compatible else None,
            max_retries=0,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def parameters(self, model: str, request: Request, dialect: Dialect) -> Json:
        body: Json = {"model": model, dialect.token_parameter: request.token_limit(dialect.room)}
        if dialect.temperature:
            body["temperature"] = request.temperature
        if dialect.format == "json_schema":
            schema = request.schema if self._compatible else _without_lengths(request.schema)
            named = {"name": request.purpose, "schema": schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif dialect.format == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body

    def send(self, messages: tuple[Message, ...], parameters: Json) -> Reply:
        turns: Any = [{"role": m.role, "content": m.content} for m in messages]
        with faults_of(openai):
            response = self._client.chat.completions.with_raw_response.create(
                messages=turns, **parameters
            )
            # Compatible servers bend the shape of a reply, so it is read as plain JSON.
            body = response.http_response.json()
        try:
            return _reply(body)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Fault("passing", "the server's answer was not a chat completion") from None

    def models(self) -> list[str]:
        with faults_of(openai):
            body = self._client.models.with_raw_response.list().http_response.json()
        try:
            listed = body if isinstance(body, list) else body["data"] or []
            return [str(model["id"]) for model in listed]
        except (LookupError, TypeError):
            raise Fault("address", "the answer was not a list of models") from None


def _reply(body: Json) -> Reply:
    if error := body.get("error"):  # routers report their upstream's failure with status 200
        code = error.get("code") if isinstance(error, dict) else None
        raise status_fault(code if isinstance(code, int) else 502, error, {})
    choice, usage = body["choices"][0], body.get("usage") or {}
    if choice.get("finish_reason") == "error":
        raise Fault("passing", "the server failed in the middle of its reply")
    content, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    prompt = usage.get("prompt_tokens_details") or {}
    completion = usage.get("completion_tokens_details") or {}
    return Reply(
        text=str(refusal or content),
        stop="refusal" if refusal else _STOPS.get(choice.get("finish_reason"), "end"),
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=usage.get("completion_tokens"),
        cached_tokens=prompt.get("cached_tokens") or 0,
        written_tokens=prompt.get("cache_write_tokens") or 0,
        reasoning_tokens=completion.get("reasoning_tokens") or 0,
    )


def _without_ambient_headers(key: str) -> Any:
    """The SDK adds headers from OpenAI's environment variables. No other server may see them."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    names = [name for name in names if name.lower() != "authorization"]
    hidden = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.Omit())
    return {**hidden, "Authorization": f"Bearer {key or 'none'}"}


def _without_lengths(schema: Any) -> Any:
    """OpenAI's strict mode does not take limits on a string's length with every model."""
    if not isinstance(schema, dict):
        return schema
    return {
        name: _without_lengths(value)
        for name, value in schema.items()
        if not (name in ("minLength", "maxLength") and isinstance(value, int))
    }
