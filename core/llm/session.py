"""The session through which all model calls go, so that they are cached, capped and counted."""

import secrets
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..domain import (
    PROVIDERS,
    Cancelled,
    EngineSpec,
    LimitReached,
    ProviderRefused,
    RunStopped,
    StorageError,
    TraitscopeError,
    Workload,
    choose,
    digest,
)
from ..domain.errors import NothingUsable
from .billing import call_record, worst_cost
from .budget import Allowance, Budget, Limits, Usage
from .calls import Call, CallLog, MemoryLog
from .estimates import CostEstimate, estimate
from .keys import Keyring
from .model import Model
from .prices import Price, load_prices
from .providers.endpoint import Endpoint
from .providers.protocol import Request
from .reasoning import headroom_for
from .retries import RetryPolicy, StopSignal
from .unusable import AnswerTally

T = TypeVar("T")
R = TypeVar("R")

_THREADS_PER_CALL = 4  # nested maps keep some threads waiting for others
_POLL_SECONDS = 0.05  # between looks at a call that another process is making


class ModelSession:
    """A set of model calls that share a cache, a budget and a limit on concurrency.

    It is safe to share between threads. `keys` maps the names of environment variables to API keys
    held in memory, which take precedence. `prices` is the user's own price table. A cached call is
    answered without a key or an SDK.

    With `asks_again`, a cached answer that is unusable is asked for once more. With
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
        self._used: set[str] = set()  # the keys of the calls answered, whether cached or new
        self._made: set[str] = set()  # those among them that this session paid for

    def model(self, spec: EngineSpec) -> Model:
        """Return an engine's model, whose calls go through this session."""
        endpoint = self._endpoint_of(spec)
        return Model(
            spec,
            endpoint.address,
            call=partial(self._call, spec, endpoint),
            may_ask_again=self._may_ask_again,
            on_answer=self._answered,
        )

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input concurrently. `work` may itself call `map`."""
        if len(inputs) < 2 or self.limits.max_calls == 0:
            return [work(value) for value in inputs]
        return _map_in_pool(self._pool, work, inputs)

    def carry_over(self, earlier: Usage, highest_cost: float) -> None:
        """Count what a run's earlier attempts spent against the caps."""
        self._budget.carry_over(earlier, highest_cost)

    def allow(self, allowance: Allowance) -> None:
        """Set the allowance, which applies unless the limits have a cap or `no_cap`."""
        self._budget.allowance = allowance

    @property
    def calls_used(self) -> int:
        """The number of distinct calls answered so far, whether new or cached."""
        return len(self._used)

    def cancel(self) -> None:
        """Start no more calls and end every wait. Replies under way are awaited and stored."""
        self._stop.set(Cancelled("Cancelled."))

    def abandon(self) -> None:
        """Cancel, and wait for no reply. Those under way may be billed all the same."""
        self.cancel()
        self._stop.give_up()

    @property
    def finishing(self) -> int:
        """The number of calls for which a stopped session is still waiting."""
        return self._stop.under_way if self._stop.stopped else 0

    def usage(self) -> Usage:
        """Return what this session has used so far."""
        return replace(self._budget.usage, abandoned=self._stop.abandoned)

    def notes(self) -> list[str]:
        """List a sentence for each model that rejected the reasoning effort that was asked for."""
        with self._lock:
            endpoints = self._endpoints.items()
            notes = [endpoint.effort_note(spec.reasoning) for spec, endpoint in endpoints]
        return [note for note in notes if note]

    def estimate(self, workloads: Iterable[Workload]) -> CostEstimate:
        """Estimate what the workloads would take, at this session's prices."""
        return estimate(workloads, self._price_file)

    def list_models(self, provider: str, base_url: str = "") -> list[str]:
        """List the names of the models that a provider offers. Asking is free."""
        return list(self.model_endings(provider, base_url))

    def model_endings(self, provider: str, base_url: str = "") -> dict[str, str]:
        """Map each model on offer to its retirement, such as "ends on 2027-01-14", or ''."""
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
        """Return the cached call, or make it. Concurrent identical requests share one call."""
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
            self._used.add(key)
        except BaseException as error:
            mine.set_exception(error)
        with self._lock:
            del self._pending[key]
        return mine.result()

    def _make(self, key: str, spec: EngineSpec, endpoint: Endpoint, request: Request) -> Call:
        """Make a call that is not cached, once the concurrency limit and the budget allow."""
        if self.limits.max_calls == 0:
            raise LimitReached(f"This needs calls to {spec.name}, and the cap on calls is 0.")
        price = self._price(spec)
        request = replace(request, room=request.room or headroom_for(spec, price))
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
        if key not in self._used and key not in self._made and not self.log.is_own(key):
            self._budget.count_cached()

    def _pay(
        self, key: str, spec: EngineSpec, endpoint: Endpoint, request: Request, price: Price | None
    ) -> Call:
        try:
            exchange = endpoint.exchange(request)
            fault = endpoint.why_unusable(exchange)
            if fault:
                # The reply is paid for, so it is stored, but under a key that no request has.
                key = digest(key, secrets.token_hex())
            call = call_record(key, spec, request, exchange, price)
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


def _map_in_pool(pool: ThreadPoolExecutor, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
    """Apply `work` to every input on a bounded pool, and return the results in order.

    The caller does whatever the pool has not begun, so it only ever waits for work that is running,
    and nested calls cannot deadlock. An error is raised once all the work has ended.
    """
    futures = [pool.submit(work, value) for value in inputs]
    for index, value in enumerate(inputs):
        if futures[index].cancel():
            futures[index] = Future()
            try:
                futures[index].set_result(work(value))
            except Exception as error:
                futures[index].set_exception(error)
    wait(futures)
    for future in futures:
        # Raise a stop first: callers catch one input's failure and would carry on.
        if isinstance(future.exception(), RunStopped):
            future.result()
    return [future.result() for future in futures]
