"""Sending requests to one model at one address, with retries and clear errors."""

import re
import threading
import time
from dataclasses import dataclass, replace

from ...domain import CallFailed, Json, ProviderRefused, TraitscopeError, digest
from ..calls import Message, count_tokens
from ..keys import WORKSPACE_REMEDY, Keyring, clean_address, key_remedy
from ..retirements import retirement_text, retirement_warning
from ..retries import RetryPolicy, StopSignal, with_retries
from .dialects import is_about_one_schema, simpler
from .faults import Fault
from .protocol import Dialect, Provider, Reply, Request

_COMPLAINT_LENGTH = 300
_IMPOSSIBLE_RATIO = 6.5  # characters per token: more than any tokenizer manages on these prompts
_SUSPECT_RATIO = 4.7  # more than is usual
_SHORT_PROMPT = 1500
_EAST_ASIAN = re.compile("[\u2e80-\ud7ff]")  # these take at least twice the tokens of others
_FIRST_CALLS = 8  # if so many are all rejected in the same words, the rest would be too


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request as it was sent, and its reply.

    `sent` has the parameters other than the messages. `broken` are earlier replies that were billed
    but broke off. With a `failure`, the last reply broke off too: the caller must count its cost,
    and then raise the failure.
    """

    messages: tuple[Message, ...]
    sent: Json
    reply: Reply
    latency: float
    attempts: int
    broken: tuple[Reply, ...] = ()
    failure: TraitscopeError | None = None


class Endpoint:
    """One model at one address, and what has been learnt about the requests that it accepts.

    A rejected request is tried again in a simpler `Dialect`, and the dialect that works is kept for
    later requests. It is safe to share between threads.
    """

    def __init__(
        self,
        provider: str,
        model: str,
        base_url: str,
        keys: Keyring,
        retry_policy: RetryPolicy,
        stop: StopSignal,
    ) -> None:
        self.provider = provider
        self._model = model
        self.address = clean_address(base_url) if provider == "compatible" else ""
        self._keys = keys
        self._retry_policy = retry_policy
        self._stop = stop
        self._lock = threading.Lock()
        self._client: Provider | None = None
        self._dialect: Dialect | None = None
        self._reached = False
        self._started = 0
        self._first_rejections: list[str] = []
        self.settled = False  # whether the model is known to accept `dialect`

    def exchange(self, request: Request) -> Exchange:
        """Send a request and return the reply.

        Raises `CallFailed` if only this call has failed, and `ProviderRefused` if every call would.
        If tokens were billed on the way, the error is returned in the `Exchange` instead.
        """
        broken: list[Reply] = []
        try:
            return self._exchange(request, broken)
        except TraitscopeError as error:
            if not broken:
                raise
            messages, sent = self.encode(request, self.dialect(request.reasoning))
            *earlier, last = broken
            return Exchange(messages, sent, last, 0.0, len(broken), tuple(earlier), error)

    def _exchange(self, request: Request, broken: list[Reply]) -> Exchange:
        client = self.client()
        first = dialect = self.dialect(request.reasoning)
        tried = {dialect}
        attempts = 0
        one_schema = False  # whether the model rejected only this request's schema
        with self._lock:
            self._started += 1
            among_first = self._started <= _FIRST_CALLS

        def attempt() -> Exchange:
            nonlocal attempts
            attempts += 1
            messages, sent = self.encode(request, dialect)
            start = time.perf_counter()
            try:
                reply = client.send(messages, sent)
            except Fault as fault:
                if fault.billed:
                    broken.append(fault.billed)
                if fault.kind != "blocked":
                    raise
                reply = Reply(self.complaint(fault), "blocked", None, None)
            latency = time.perf_counter() - start
            return Exchange(messages, sent, reply, latency, attempts, tuple(broken))

        while True:
            try:
                exchange = with_retries(
                    attempt, self._retry_policy, self._stop, reached=self._reached
                )
            except Fault as fault:
                rejected = fault.kind == "rejected"
                other = simpler(dialect, request, fault.detail) if rejected else None
                if other is None or other in tried:
                    if rejected and among_first:
                        self._note_first_rejection(fault)
                    raise self.explain(fault, attempts) from None
                one_schema = one_schema or is_about_one_schema(fault.detail)
                dialect = other
                tried.add(dialect)
            else:
                # Only a dialect that worked is kept: one odd request must not degrade the rest.
                self._reached = True
                self.settled = self.settled or exchange.reply.stop != "blocked"
                if len(tried) > 1:
                    self._dialect = replace(dialect, format=first.format) if one_schema else dialect
                return exchange

    def _note_first_rejection(self, fault: Fault) -> None:
        """Raise `ProviderRefused` once the first calls have all been rejected alike.

        They are the first to start, not to end, because a rejection comes sooner than a reply.
        """
        complaint = self.complaint(fault)
        with self._lock:
            self._first_rejections.append(complaint)
            all_alike = self._first_rejections.count(complaint) == _FIRST_CALLS
        if all_alike:
            raise ProviderRefused(
                f"{self._who} rejected the first {_FIRST_CALLS} requests for the same reason "
                f"({complaint}). Put that right, then resume."
            ) from None

    def pause(self, seconds: float) -> None:
        """Wait, unless the session is stopped meanwhile."""
        self._stop.sleep(seconds)

    def dialect(self, effort: str) -> Dialect:
        """Return the dialect that the model is known to accept, or else the first one to try."""
        return self._dialect or replace(self.client().dialect, effort=effort)

    def settle(self, dialect: Dialect) -> None:
        """Take over the dialect that an earlier process found the model to accept."""
        self._dialect = dialect
        self.settled = True

    def encode(self, request: Request, dialect: Dialect) -> tuple[tuple[Message, ...], Json]:
        """Return a request's messages and its other parameters, as sent in this dialect."""
        return request.messages(dialect), self.client().parameters(self._model, request, dialect)

    def account_digest(self, salt: str) -> str:
        """Return a short digest of the key, its workspace and the address.

        It shows when one of them has changed, and is too short to reveal any.
        """
        sdk = self.client().sdk
        workspace = self._keys.workspace(self.provider)
        return digest(salt, sdk.api_key + workspace, str(sdk.base_url))[:4]

    def effort_note(self, asked: str) -> str:
        """Say which reasoning effort was used if the model rejected the one `asked`, or ''."""
        if self._dialect is None or self._dialect.effort == asked:
            return ""
        instead = f"'{self._dialect.effort}'" if self._dialect.effort else "its own default"
        return f"{self._model} rejects the reasoning effort '{asked}', so it ran at {instead}."

    def why_unusable(self, exchange: Exchange) -> TraitscopeError | None:
        """Return the error for a paid reply that broke off or whose prompt was truncated.

        Ollama silently drops the part of a prompt that does not fit its context. The only sign is
        that it counts too few tokens for the prompt's length.
        """
        if exchange.failure:
            return exchange.failure
        prompt = "".join(message.content for message in exchange.messages)
        read = exchange.reply.input_tokens
        sent = len(prompt) + len(_EAST_ASIAN.findall(prompt))
        if not (self.address and isinstance(read, int) and read > 0 and sent > _SHORT_PROMPT):
            return None
        # Depending on its version, Ollama keeps the whole context, one token less, or half of it
        # plus two. A context's size is a power of two.
        contexts = (read, read + 1, 2 * (read - 2))
        fills_a_context = any(size >= 512 and size.bit_count() == 1 for size in contexts)
        if sent / read < (_SUSPECT_RATIO if fills_a_context else _IMPOSSIBLE_RATIO):
            return None
        expected = sum(count_tokens(message.content) for message in exchange.messages)
        return ProviderRefused(
            f"The server at {self.address} cut the prompt: it read {read:,} of about "
            f"{expected:,} tokens. Give it a longer context (for Ollama, restart it with "
            "OLLAMA_CONTEXT_LENGTH=16384), then resume."
        )

    def models(self) -> dict[str, str]:
        """Map the name of each model on offer to its retirement in words, or ''."""
        try:
            listed = with_retries(
                self.client().models, self._retry_policy, self._stop, reached=False
            )
        except Fault as fault:
            raise self.explain(fault, self._retry_policy.attempts) from None
        return {name: retirement_text(name, listed[name]) for name in sorted(listed)}

    def client(self) -> Provider:
        """Return the provider's client, which is made on first use."""
        with self._lock:
            if self._client is None:
                key = self._keys.require(self.provider, self.address)
                workspace = self._keys.workspace(self.provider)
                timeout = self._retry_policy.timeout
                self._client = connect(self.provider, self.address, key, timeout, workspace)
            return self._client

    def complaint(self, fault: Fault) -> str:
        """Return the server's error message, shortened and without any key."""
        return self._keys.scrub(str(fault))[:_COMPLAINT_LENGTH].rstrip(".")

    @property
    def _who(self) -> str:
        return f"The server at {self.address}" if self.address else f"The provider {self.provider}"

    def explain(self, fault: Fault, attempts: int) -> TraitscopeError:
        """Turn a fault into the error that the user sees, with what to do about it."""
        who = self._who
        complaint = self.complaint(fault)
        if fault.kind in ("rejected", "blocked"):
            return CallFailed(f"{who} rejected the request ({complaint}).")
        if fault.kind != "temporary":
            problem, remedy = self._refusal(fault)
            return ProviderRefused(f"{who} {problem} ({complaint}). {remedy}")
        if fault.wait and fault.wait > self._retry_policy.longest_wait:
            return ProviderRefused(
                f"{who} asks for a pause of {fault.wait / 60:.0f} minutes ({complaint}). "
                "Resume then."
            )
        return CallFailed(f"{who} gave no reply in {attempts} attempts ({complaint}).")

    def _refusal(self, fault: Fault) -> tuple[str, str]:
        """Return the problem and its remedy, for a fault that every call would meet."""
        if fault.kind == "key":
            sent = self._keys.find(self.provider, self.address)
            problem = "refused the key" if sent else "wants a key"
            return problem, key_remedy(self.provider, self.address)
        if fault.kind == "workspace":
            return "needs the ID of a workspace that the key can use", WORKSPACE_REMEDY
        if fault.kind == "quota":
            return "says the quota is spent", "Add credit or raise the spending limit, then resume."
        if fault.kind == "account":
            return "refuses this account", "Put that right in the provider's console, then resume."
        if fault.kind == "unreachable":
            check = "that it is running, and its address" if self.address else "the network"
            return "cannot be reached", f"Check {check}."
        if fault.kind == "address" and self.address:
            usual = "Azure's ends in /openai/v1" if "azure" in self.address else "most end in /v1"
            return "does not answer as a model server", f"Check the address: {usual}."
        if "DeploymentNotFound" in fault.detail:
            return (
                f"has no deployment named '{self._model}'",
                "On Azure, the model's name is the one that you gave its deployment.",
            )
        return (
            f"does not know the model '{self._model}'",
            f"Check its name: the Models page lists those on offer. "
            f"{retirement_warning(self._model)}".rstrip(),
        )


def connect(provider: str, base_url: str, key: str, timeout: float, workspace: str) -> Provider:
    """Make a provider's client. Its SDK is imported only now, as that takes a second or two."""
    if provider == "anthropic":
        from .anthropic import AnthropicClient

        return AnthropicClient(key, timeout, workspace)
    from .openai import OpenAIClient

    return OpenAIClient(key, timeout, base_url if provider == "compatible" else None)
