"""The calls of one run: cached, capped, counted, and at most so many at a time."""

import secrets
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ..domain import (
    PROVIDERS,
    Cancelled,
    EngineSpec,
    LimitReached,
    ProviderRefused,
    StorageError,
    TraitscopeError,
    Workload,
    choose,
    digest,
)
from ..domain.errors import NothingUsable
from .allowance import Allowance
from .billing import record, worst_cost
from .budget import Budget, Limits, Usage
from .calls import Call, CallLog, MemoryLog
from .estimates import CostEstimate, estimate
from .fanout import fan_out
from .keys import Keyring, clean_address
from .model import Model
from .prices import Price, load_prices
from .providers.endpoint import Endpoint
from .providers.protocol import Request
from .reasoning import room_for
from .retries import RetryPolicy, StopSignal
from .unusable import AnswerTally

T = TypeVar("T")
R = TypeVar("R")

_THREADS_PER_CALL = 4  # nested maps keep some threads waiting for others
_POLL_SECONDS = 0.05  # between looks at a call that another process is making


class Session:
    """Safe to share between threads.

    `keys` maps the names of environment variables to values held in memory, which come first.
    `prices` is the user's own price table. A stored call answers without a key or an SDK.
    With `asks_again`, a stored answer that is unusable is asked for once more. With
    `stops_if_hopeless`, the session stops when a model gives nothing but unusable answers.
    """

    _takes_batches = False

    def __init__(
        self,
        log: CallLog | None = None,
        limits: Limits | None = None,
        keys: Mapping[str, str] | None = None,
        prices: Path | None = None,
        retry_policy: RetryPolicy | None = None,
        *,
        asks_again: bool = False,
        stops_if_hopeless: bool = False,
    ) -> None:
        self.asks_again = asks_again
        self.answers = AnswerTally()
        self._stops_if_hopeless = stops_if_hopeless
        self.log: CallLog = MemoryLog() if log is None else log
        self.limits = limits or Limits()
        if self.limits.batch and not self._takes_batches:
            raise TraitscopeError("Only a run can wait for batches: give them to Workspace.run.")
        self._keys = Keyring(keys)
        self._price_file = prices
        self._prices: dict[str, Price] | None = None
        self._retry_policy = retry_policy or RetryPolicy()
        self._budget = Budget(self.limits)
        self._stop = StopSignal()
        self._slots = threading.Semaphore(self.limits.concurrency)
        self._pool = ThreadPoolExecutor(_THREADS_PER_CALL * self.limits.concurrency, "model")
        self._lock = threading.Lock()
        self._endpoints: dict[EngineSpec, Endpoint] = {}
        self._pending: dict[str, Future[Call]] = {}
        self._met: set[str] = set()
        self._made: set[str] = set()

    def model(self, spec: EngineSpec) -> Model:
        endpoint = self._endpoint_of(spec)
        return Model(spec, endpoint.address, _Line(self, spec, endpoint))

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input, side by side. Calls may nest."""
        if len(inputs) < 2 or self.limits.max_calls == 0:
            return [work(value) for value in inputs]
        return fan_out(self._pool, work, inputs)

    def carry_over(self, earlier: Usage) -> None:
        """Count what a run's earlier attempts spent against the caps."""
        self._budget.carry_over(earlier)

    def allow(self, allowance: Allowance) -> None:
        """Unless the limits have a cap or lift it, stop a quarter above this."""
        self._budget.allowance = allowance

    @property
    def calls_used(self) -> int:
        """How many different calls have been answered, whether new or stored."""
        return len(self._met)

    def cancel(self) -> None:
        """Start no more calls and end every wait. Replies under way are awaited and stored."""
        self._stop.set(Cancelled("Cancelled."))

    def abandon(self) -> None:
        """Cancel, and wait for no reply. Those under way may be billed all the same."""
        self.cancel()
        self._stop.give_up()

    @property
    def finishing(self) -> int:
        """The calls for which a stopped session is still waiting."""
        return self._stop.under_way if self._stop.stopped else 0

    def usage(self) -> Usage:
        return replace(self._budget.usage, abandoned=self._stop.abandoned)

    def notes(self) -> list[str]:
        """Where a model did not run as it was asked to."""
        with self._lock:
            said = [e.effort_note(spec.reasoning) for spec, e in self._endpoints.items()]
        return list(filter(None, said))

    def estimate(self, workloads: Iterable[Workload]) -> CostEstimate:
        return estimate(workloads, self._price_file)

    def check(self, engines: Iterable[EngineSpec]) -> None:
        """Raise now, without a call, what the first call would: no key, or a cap with no price."""
        for spec in engines:
            if spec.prompted:
                address = clean_address(spec.base_url) if spec.provider == "compatible" else ""
                self._price(spec)
                self._keys.require(spec.provider, address)

    def list_models(self, provider: str, base_url: str = "") -> list[str]:
        """The names that a provider offers. Asking is free."""
        return list(self.model_endings(provider, base_url))

    def model_endings(self, provider: str, base_url: str = "") -> dict[str, str]:
        """The same names, each with words such as "ends on 2027-01-14", or ''."""
        return self._endpoint(provider, "", base_url).models()

    def _endpoint_of(self, spec: EngineSpec) -> Endpoint:
        with self._lock:
            if spec not in self._endpoints:
                self._endpoints[spec] = self._endpoint(spec.provider, spec.model, spec.base_url)
            return self._endpoints[spec]

    def _endpoint(self, provider: str, model: str, base_url: str) -> Endpoint:
        choose("provider", provider, PROVIDERS)
        return Endpoint(provider, model, base_url, self._keys, self._retry_policy, self._stop)

    def _call(self, spec: EngineSpec, endpoint: Endpoint, request: Request) -> Call:
        """The stored call, or a new one. Identical requests at one time share a single call."""
        self._stop.check()
        key = request.key(spec.name, endpoint.address)
        mine: Future[Call] = Future()
        with self._lock:
            shared = self._pending.setdefault(key, mine)
        if shared is not mine:
            return shared.result()
        try:
            stored = self.log.get(key)
            if stored:
                self._count_reuse(stored)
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
        price = self._price(spec)
        request = replace(request, room=request.room or room_for(spec, price))
        # Held until the call is stored, so a crash loses no more than the calls in flight.
        with self._slots, self._budget.reserve(worst_cost(price, request)):
            self._stop.check()
            with self._holding(key):
                if stored := self.log.get(key):  # another process has just paid for it
                    self._count_reuse(stored)
                    return stored
                return self._pay(key, spec, endpoint, request, price)

    def _holding(self, key: str) -> AbstractContextManager[None]:
        return self.log.hold(key, lambda: self._stop.sleep(_POLL_SECONDS))

    def _count_reuse(self, stored: Call) -> None:
        key = stored.key
        if key not in self._met and key not in self._made and not self.log.is_own(key):
            self._budget.count_cached()

    def _pay(
        self, key: str, spec: EngineSpec, endpoint: Endpoint, request: Request, price: Price | None
    ) -> Call:
        try:
            exchange = endpoint.exchange(request)
            fault = endpoint.why_unusable(exchange)
            # A reply that must not be used is still paid for: it goes where no request finds it.
            key = digest(key, secrets.token_hex()) if fault else key
            call = record(key, spec, request, exchange, price)
            self._budget.charge(call)
            self.log.put(call)
            if fault:
                raise fault
        except (ProviderRefused, StorageError) as error:
            self._stop.set(error)  # before this call's slot can go to another
            raise
        self._made.add(key)
        return call

    def _is_new(self, call: Call) -> bool:
        return call.key in self._made

    def _may_ask_again(self, key: str, failed: Call) -> bool:
        return (self.asks_again and not self._is_new(failed)) or bool(self.log.get(key))

    def _answered(self, call: Call, reason: str) -> None:
        self.answers.add(call, reason)
        if reason and self._stops_if_hopeless and (why := self.answers.hopeless()):
            self._stop.set(NothingUsable(why))
            self._stop.check()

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


@dataclass(frozen=True, slots=True)
class _Line:
    """One model's part of a session."""

    session: Session
    spec: EngineSpec
    endpoint: Endpoint

    def call(self, request: Request) -> Call:
        return self.session._call(self.spec, self.endpoint, request)

    def may_ask_again(self, request: Request, failed: Call) -> bool:
        return self.session._may_ask_again(
            request.key(self.spec.name, self.endpoint.address), failed
        )

    def answered(self, call: Call, reason: str) -> None:
        self.session._answered(call, reason)
