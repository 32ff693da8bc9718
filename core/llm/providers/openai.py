"""The client for OpenAI's Chat Completions API, and for servers compatible with it."""

import os
import re
from typing import Any

import openai

from ...domain import Json
from ..calls import Message, Stop
from .faults import Fault, faults_of, status_fault
from .protocol import Dialect, Reply, Request

_BROKEN_OFF = ("error", "aborted", "insufficient_system_resource")
_DEEPSEEK = re.compile(r"deepseek-(flash|chat|reasoner|v\d+-)")
_NOT_IN_THE_SDK = ("thinking", "reasoning")


class OpenAIClient:
    """The `Provider` for a compatible server at `base_url`, or for OpenAI if that is None."""

    def __init__(self, key: str, timeout: float, base_url: str | None) -> None:
        self._compatible = base_url is not None
        self._address = base_url or ""
        self.dialect = Dialect("max_tokens" if self._compatible else "max_completion_tokens")
        self.sdk = openai.OpenAI(
            api_key=key or "none",  # an empty key would make the SDK look for OpenAI's
            base_url=base_url,
            default_headers=_without_ambient_headers(key) if self._compatible else None,
            max_retries=0,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def parameters(self, model: str, request: Request, dialect: Dialect) -> Json:
        body: Json = {"model": model, dialect.token_parameter: request.token_limit(dialect)}
        if dialect.temperature:
            body["temperature"] = request.temperature
        if dialect.format == "json_schema":
            schema = request.enforced_schema
            if not self._compatible:
                schema = _without_lengths(schema)
            named = {"name": request.purpose, "schema": schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif dialect.format == "json_object":
            body["response_format"] = {"type": "json_object"}
        if dialect.effort:
            body |= self._effort(model, dialect.effort)
        return body

    def _effort(self, model: str, effort: str) -> Json:
        if "openrouter" in self._address or model.startswith("openrouter/"):
            return {"reasoning": {"effort": effort}}
        if effort == "none" and ("deepseek" in self._address or _DEEPSEEK.match(model)):
            return {"thinking": {"type": "disabled"}}
        return {"reasoning_effort": effort}

    def send(self, messages: tuple[Message, ...], parameters: Json) -> Reply:
        named = dict(parameters)
        extra = {name: named.pop(name) for name in _NOT_IN_THE_SDK if name in named}
        with faults_of(openai):
            response = self.sdk.chat.completions.with_raw_response.create(
                messages=turns(messages), extra_body=extra, **named
            )
            # Compatible servers bend the shape of a reply, so it is read as plain JSON.
            body = response.http_response.json()
        return read_reply(body)

    def models(self) -> dict[str, str]:
        with faults_of(openai):
            body = self.sdk.models.with_raw_response.list().http_response.json()
        try:
            listed = body if isinstance(body, list) else body["data"] or []
            return {str(m["id"]): str(m.get("shutdown_date") or "")[:10] for m in listed}
        except (LookupError, TypeError):
            raise Fault("address", "the answer was not a list of models") from None


def turns(messages: tuple[Message, ...]) -> Any:
    """Convert messages to the list that the API takes."""
    return [{"role": m.role, "content": m.content} for m in messages]


def read_reply(body: Json) -> Reply:
    """Convert a chat completion to a `Reply`. A failed or malformed one raises a `Fault`."""
    try:
        return _reply(body)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Fault("temporary", "the server's answer was not a chat completion") from None


def _reply(body: Json) -> Reply:
    if error := body.get("error"):  # routers report their upstream's failure with status 200
        code = error.get("code") if isinstance(error, dict) else None
        raise status_fault(code if isinstance(code, int) else 502, error, {})
    choice = body["choices"][0]
    usage = body.get("usage") or {}
    finish = choice.get("finish_reason") or ""
    message = choice.get("message") or {}
    content = message.get("content") or ""
    refusal = message.get("refusal")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    if not content.strip() and finish != "length":  # some servers file the answer as thinking
        content = message.get("reasoning_content") or message.get("reasoning") or content
    prompt = usage.get("prompt_tokens_details") or {}
    output, reasoning = _output_tokens(usage)
    reply = Reply(
        text=str(refusal or content),
        stop="refusal" if refusal else _stop(finish),
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=output,
        cached_tokens=prompt.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
        written_tokens=prompt.get("cache_write_tokens") or 0,
        reasoning_tokens=reasoning,
    )
    if finish in _BROKEN_OFF:
        raise Fault("temporary", f"the server broke off its reply: {finish}", billed=reply)
    if not message and reply.stop == "refusal":  # Gemini's moderation, which bills the prompt
        raise Fault("blocked", finish, billed=reply)
    if not message:
        raise KeyError("message")
    return reply


def _stop(finish: str) -> Stop:
    if finish.startswith("content_filter"):  # Gemini appends the category
        return "refusal"
    return "length" if finish == "length" else "end"


def _output_tokens(usage: Json) -> tuple[int | None, int]:
    """Return the tokens billed as output, and how many of them were reasoning.

    Gemini and xAI leave reasoning out of `completion_tokens`, but not out of the total.
    """
    details = usage.get("completion_tokens_details") or {}
    reasoning = details.get("reasoning_tokens") or usage.get("reasoning_tokens") or 0
    completion = usage.get("completion_tokens")
    prompt = usage.get("prompt_tokens")
    total = usage.get("total_tokens")
    if not isinstance(completion, int):
        return None, reasoning
    output = completion + reasoning if reasoning > completion else completion
    if isinstance(prompt, int) and isinstance(total, int):
        output = max(output, total - prompt)
    return output, max(reasoning, output - completion)


def _without_ambient_headers(key: str) -> Any:
    """Return headers that hide what the SDK would add from OpenAI's environment variables.

    No other server may see those.
    """
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    names = [name for name in names if name.lower() != "authorization"]
    hidden = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.Omit())
    return {**hidden, "Authorization": f"Bearer {key or 'none'}"}


def _without_lengths(schema: Any) -> Any:
    """Remove limits on strings' lengths, which some OpenAI models reject in strict mode."""
    if not isinstance(schema, dict):
        return schema
    return {
        name: _without_lengths(value)
        for name, value in schema.items()
        if not (name in ("minLength", "maxLength") and isinstance(value, int))
    }
