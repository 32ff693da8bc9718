"""The calls of one run: cached, capped, counted, and at most so many at a time."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..domain import (
    PROVIDERS,
    Cancelled,
    EngineSpec,
    LimitReached,
    ProviderRefused,
    TraitscopeError,
    choose,
    digest,
)
from .budget import Budget, Limits, Usage
from .calls import Call, CallLog, MemoryLog, count_tokens
from .fanout import fan_out
from .keys import Keyring, clean_address
from .model import Model
from .prices import Price, load_prices
from .providers.endpoint import Endpoint, Exchange
from .providers.protocol import Request
from .replies import storable
from .retries import RetryPolicy, StopSignal

T = TypeVar("T")
R = TypeVar("R")

_THREADS_PER_CALL = 4  # nested maps keep some threads waiting for others
_FRAMING_TOKENS = 500  # what a provider may add to a prompt


class Session:
    """Safe to share between threads.

    `keys` maps the names of environment variables to values held in memory, which come first.
    `prices` is the user's own price table. A stored call answers without a key or an SDK.
    """

    def __init__(
        self,
        log: CallLog | None = None,
        limits: Limits | None = None,
        keys: Mapping[str, str] | None = None,
        prices: Path | None = None,
        retry_policy: RetryPolicy | None = None,
    ) -> None:
        self.log: CallLog = MemoryLog() if log is None else log
        self.limits = limits or Limits()
        self._keys = Keyring(keys)
        self._price_file = prices
        self._prices: dict[str, Price] | None = None
        self._retry_policy = retry_policy or RetryPolicy()
        self._budget = Budget(self.limits)
        self._stop = StopSignal()
        self._slots = threading.Semaphore(self.limits.concurrency)
        self._pool = ThreadPoolExecutor(_THREADS_PER_CALL * self.limits.concurrency, "model")
        self._lock = threading.Lock()
        self._models: dict[EngineSpec, Model] = {}
        self._pending: dict[str, Future[Call]] = {}
        self._met: set[str] = set()

    def model(self, spec: EngineSpec) -> Model:
        with self._lock:
            if spec not in self._models:
                endpoint = self._endpoint(spec.provider, spec.model, spec.base_url)
                call = partial(self._call, spec, endpoint)
                self._models[spec] = Model(spec, endpoint.address, call)
            return self._models[spec]

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input, side by side. Calls may nest."""
        if len(inputs) < 2 or self.limits.max_calls == 0:
            return [work(value) for value in inputs]
        return fan_out(self._pool, work, inputs)

    def cancel(self) -> None:
        """Start no more calls, end every wait, and give replies under way a moment to land."""
        self._stop.set(Cancelled("Cancelled."))

    def usage(self) -> Usage:
        return self._budget.usage

    def check(self, engines: Iterable[EngineSpec]) -> None:
        """Raise now, without a call, what the first call would: no key, or a cap with no price."""
        for spec in engines:
            if spec.prompted:
                address = clean_address(spec.base_url) if spec.provider == "compatible" else ""
                self._price(spec)
                self._keys.require(spec.provider, address)

    def list_models(self, provider: str, base_url: str = "") -> list[str]:
        """The names that a provider offers. Asking is free."""
        return self._endpoint(provider, "", base_url).models()

    def _endpoint(self, provider: str, model: str, base_url: str) -> Endpoint:
        choose("provider", provider, PROVIDERS)
        return Endpoint(provider, model, base_url, self._keys, self._retry_policy, self._stop)

    def _call(self, spec: EngineSpec, endpoint: Endpoint, request: Request) -> Call:
        """The stored call, or a new one. Identical requests at one time share a single call."""
        self._stop.check()
        asked = [getattr(request, field.name) for field in fields(request)]
        key = digest(spec.name, endpoint.address, asked)
        mine: Future[Call] = Future()
        with self._lock:
            shared = self._pending.setdefault(key, mine)
        if shared is not mine:
            return shared.result()
        try:
            stored = self.log.get(key)
            if stored and key not in self._met:
                self._budget.count_cached()
            mine.set_result(stored or self._make(key, spec, endpoint, request))
            self._met.add(key)
        except BaseException as error:
            mine.set_exception(error)
        with self._lock:
            del self._pending[key]
        return mine.result()

    def _make(self, key: str, spec: EngineSpec, endpoint: Endpoint, request: Request) -> Call:
        if self.limits.max_calls == 0:
            raise LimitReached(f"This needs calls to {spec.name}, and the cap on calls is 0.")
        try:
            price = self._price(spec)
            # Held until the call is stored, so a crash loses no more than the calls in flight.
            with self._slots, self._budget.reserve(_worst_cost(price, request)):
                self._stop.check()
                call = _record(key, spec, request, endpoint.exchange(request), price)
                self._budget.charge(call)
                self.log.put(call)
                return call
        except ProviderRefused as refusal:
            self._stop.set(refusal)
            raise

    def _price(self, spec: EngineSpec) -> Price | None:
        if self._prices is None:
            try:
                self._prices = load_prices(self._price_file)
            except TraitscopeError as error:
                raise ProviderRefused(str(error)) from None
        price = self._prices.get(spec.name)
        if price is None and self.limits.max_cost is not None:
            where = f" or in {self._price_file}" if self._price_file else ""
            raise ProviderRefused(
                f"A cost cap needs a price, and that of {spec.name} is unknown. Add it on the "
                f"Models page{where}, or cap the calls instead with --max-calls."
            )
        return price


def _worst_cost(price: Price | None, request: Request) -> float:
    """No token is shorter than a byte, and no reply longer than its limit."""
    if price is None:
        return 0.0
    text = request.system + request.user + json.dumps(request.schema)
    return price.cost(len(text.encode()) + _FRAMING_TOKENS, request.token_limit())


def _record(
    key: str, spec: EngineSpec, request: Request, exchange: Exchange, price: Price | None
) -> Call:
    reply = exchange.reply
    tokens_in, tokens_out = reply.input_tokens, reply.output_tokens
    counted = True
    if not (isinstance(tokens_in, int) and isinstance(tokens_out, int) and tokens_in > 0):
        tokens_in = sum(count_tokens(message.content) for message in exchange.messages)
        tokens_out, counted = count_tokens(reply.text), False
    cost = None
    if price:
        cost = price.cost(
            tokens_in, tokens_out, cached=reply.cached_tokens, written=reply.written_tokens
        )
    return Call(
        key=key,
        engine=spec.name,
        purpose=request.purpose,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        cost=cost,
        latency=round(exchange.latency, 4),
        messages=exchange.messages,
        reply=storable(reply.text),
        sent=exchange.sent,
        stop=reply.stop,
        repeat=request.repeat,
        cached_tokens=reply.cached_tokens,
        reasoning_tokens=reply.reasoning_tokens,
        counted=counted,
        attempts=exchange.attempts,
        time=round(time.time(), 3),
    )
