"""One model at one address: puts a request in a dialect it accepts, and explains failures."""

import re
import threading
import time
from dataclasses import dataclass, replace

from ...domain import CallFailed, Json, ProviderRefused, TraitscopeError
from ..calls import Message
from ..keys import Keyring, clean_address, key_remedy
from ..retries import RetryPolicy, StopSignal, with_retries
from .faults import Fault
from .protocol import Dialect, Provider, Reply, Request

_COMPLAINT_LENGTH = 300
_TOKENS = re.compile(r"max_(completion_|new_)?tokens|context (length|size|window)")
_TOO_MANY = re.compile(r"too large|at most|maximum|less than|exceed|range|greater|>")
_UNSUPPORTED = re.compile(
    r"unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|instead"
)
_FORMAT = re.compile(r"response_format|output_config|schema|json_object|structured.output|grammar")
_SYSTEM = re.compile(r"\bsystem\b.{0,40}(support|allow)|(support|allow).{0,40}\bsystem\b")
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@dataclass(frozen=True, slots=True)
class Exchange:
    messages: tuple[Message, ...]
    sent: Json
    reply: Reply
    latency: float
    attempts: int


class Endpoint:
    def __init__(
        self,
        provider: str,
        model: str,
        base_url: str,
        keys: Keyring,
        retry_policy: RetryPolicy,
        stop: StopSignal,
    ) -> None:
        self._provider, self._model = provider, model
        self.address = clean_address(base_url) if provider == "compatible" else ""
        self._keys, self._retry_policy, self._stop = keys, retry_policy, stop
        self._lock = threading.Lock()
        self._client: Provider | None = None
        self._dialect: Dialect | None = None
        self._reached = False

    def exchange(self, request: Request) -> Exchange:
        """Raises `CallFailed` if this call is lost, `ProviderRefused` if every call would be."""
        client = self.client()
        dialect = self._dialect or client.dialect
        tried = {dialect}
        attempts = 0

        def attempt() -> Exchange:
            nonlocal attempts
            attempts += 1
            messages = request.messages(dialect)
            sent = client.parameters(self._model, request, dialect)
            start = time.perf_counter()
            reply = client.send(messages, sent)
            return Exchange(messages, sent, reply, time.perf_counter() - start, attempts)

        while True:
            try:
                exchange = with_retries(
                    attempt, self._retry_policy, self._stop, reached=self._reached
                )
            except Fault as fault:
                simpler = _simpler(dialect, fault.detail) if fault.kind == "rejected" else None
                if simpler is None or simpler in tried:
                    raise self._explain(fault, attempts) from None
                tried.add(dialect := simpler)
            else:
                # Only a dialect that worked is kept: one odd request must not degrade the rest.
                self._reached = True
                if len(tried) > 1:
                    self._dialect = dialect
                return exchange

    def models(self) -> list[str]:
        try:
            names = with_retries(
                self.client().models, self._retry_policy, self._stop, reached=False
            )
        except Fault as fault:
            raise self._explain(fault, self._retry_policy.attempts) from None
        return sorted(set(names))

    def client(self) -> Provider:
        with self._lock:
            if self._client is None:
                key = self._keys.require(self._provider, self.address)
                self._client = connect(
                    self._provider, self.address, key, self._retry_policy.timeout
                )
            return self._client

    def _explain(self, fault: Fault, attempts: int) -> TraitscopeError:
        who = f"The server at {self.address}" if self.address else f"The provider {self._provider}"
        said = self._keys.scrub(str(fault))[:_COMPLAINT_LENGTH].rstrip(".")
        if fault.kind == "rejected":
            return CallFailed(f"{who} rejected the request ({said}).")
        if fault.kind != "passing":
            problem, remedy = self._refusal(fault)
            return ProviderRefused(f"{who} {problem} ({said}). {remedy}")
        if fault.wait and fault.wait > self._retry_policy.longest_wait:
            return ProviderRefused(
                f"{who} asks for a pause of {fault.wait / 60:.0f} minutes ({said}). Resume then."
            )
        return CallFailed(f"{who} gave no reply in {attempts} attempts ({said}).")

    def _refusal(self, fault: Fault) -> tuple[str, str]:
        if fault.kind == "key":
            sent = self._keys.find(self._provider, self.address)
            problem = "refused the key" if sent else "wants a key"
            return problem, key_remedy(self._provider, self.address)
        if fault.kind == "quota":
            return "says the quota is spent", "Add credit or raise the spending limit, then resume."
        if fault.kind == "unreachable":
            check = "that it is running, and its address" if self.address else "the network"
            return "cannot be reached", f"Check {check}."
        if fault.kind == "address" and self.address:
            return "does not answer as a model server", "Check the address: most end in /v1."
        return (
            f"does not know the model '{self._model}'",
            "Check its name: the Models page lists those on offer.",
        )


def _simpler(dialect: Dialect, complaint: str) -> Dialect | None:
    """The next dialect to try, or None if the complaint is about something else."""
    text = complaint.lower()
    if dialect.temperature and "temperature" in text:
        return replace(dialect, temperature=False)
    if dialect.token_parameter in text and _UNSUPPORTED.search(text):
        return replace(dialect, token_parameter=_OTHER_NAME[dialect.token_parameter])
    if dialect.room and _TOKENS.search(text) and _TOO_MANY.search(text):
        return replace(dialect, room=dialect.room // 3 if dialect.room > 2000 else 0)
    if dialect.format != "prompt" and _FORMAT.search(text):
        return replace(
            dialect, format="json_object" if dialect.format == "json_schema" else "prompt"
        )
    if dialect.system_role and _SYSTEM.search(text):
        return replace(dialect, system_role=False)
    return None


def connect(provider: str, base_url: str, key: str, timeout: float) -> Provider:
    """Importing an SDK takes a second or two, so it waits until a call is really made."""
    if provider == "anthropic":
        from .anthropic import AnthropicClient

        return AnthropicClient(key, timeout)
    from .openai import OpenAIClient

    return OpenAIClient(key, timeout, base_url if provider == "compatible" else None)
