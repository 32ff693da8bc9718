"""Caps on calls and cost that count the calls still in flight."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate

from ..domain import LimitReached, TraitscopeError
from .allowance import UNESTIMATED
from .calls import Call
from .estimates import dollars

MOST_CONCURRENCY = 256
# A round can take a day, so ever smaller ones do not creep up on the last of a cost cap.
_LEAST_SHARE_LEFT = 0.1


@dataclass(frozen=True, slots=True)
class Limits:
    """What a run or a session may spend. `max_calls=0` replays stored calls and makes none.

    A run's caps are totals for all its attempts. A resume keeps each cap that it does not give
    anew, and `no_cap` lifts them all. A run with no cap stops a quarter above its estimate.

    With `batch`, a run sends its calls to the provider's batch API. Left at None, a new run
    does not, and a resumed one goes on as it last did.

    A run that calls no model takes so many `workers` on this machine, or those of the Dask
    `scheduler` at that address. By default a long one takes every core.

    `send_reviews` lets review texts leave this machine, for a new run's models or for a cluster.
    """

    max_cost: float | None = None
    max_calls: int | None = None
    concurrency: int = 8
    batch: bool | None = None
    workers: int | None = None
    scheduler: str = ""
    no_cap: bool = False
    send_reviews: bool = False

    @property
    def capped(self) -> bool:
        return self.max_cost is not None or self.max_calls is not None

    def after(self, last: "Limits | None") -> "Limits":
        """These limits, with the caps of a run's `last` attempt wherever they give none."""
        if last is None or self.no_cap:
            return self
        return replace(
            self,
            max_cost=last.max_cost if self.max_cost is None else self.max_cost,
            max_calls=last.max_calls if self.max_calls is None else self.max_calls,
            no_cap=last.no_cap and not self.capped,
        )

    def __post_init__(self) -> None:
        if self.no_cap and self.capped:
            raise TraitscopeError("Give a cap or --no-cap, not both.")
        if self.max_cost is not None and not 0 <= self.max_cost < math.inf:
            raise TraitscopeError(f"The cost cap must be zero or more, not {self.max_cost}.")
        if self.max_calls is not None and self.max_calls < 0:
            raise TraitscopeError(f"The cap on calls must be zero or more, not {self.max_calls}.")
        if self.workers is not None and self.workers < 1:
            raise TraitscopeError(f"A run needs at least one worker, not {self.workers}.")
        scheme, found, _ = self.scheduler.partition("://")
        if found and scheme not in ("tcp", "tls", "ws", "wss", "ucx"):
            raise TraitscopeError(
                f"'{self.scheduler}' is no Dask address, such as tcp://HOST:8786."
            )
        if self.workers and self.scheduler:
            raise TraitscopeError("Give a number of workers or a scheduler's address, not both.")
        if not 1 <= self.concurrency <= MOST_CONCURRENCY:
            raise TraitscopeError(
                f"Concurrency must be from 1 to {MOST_CONCURRENCY}, not {self.concurrency}."
            )


@dataclass(frozen=True, slots=True)
class Usage:
    """`calls` were made, and `cached` are earlier sessions' calls that were used again.

    `cost` is None if any call's price is unknown. `abandoned` calls were sent and never read,
    so they may be billed on top.
    """

    calls: int = 0
    cached: int = 0
    cost: float | None = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    abandoned: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, other: "Usage") -> "Usage":
        """With the calls, cost and tokens of `other` added."""
        return replace(
            self,
            calls=self.calls + other.calls,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )


class Budget:
    """Lets a call start only if the caps hold even when every call in flight costs its most.

    With no cap, the `allowance` applies. It goes by what calls have really cost, since their
    dearest is many times that and would stop work that is within its estimate.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._changed = threading.Condition()
        self._in_flight: list[float] = []
        self._dearest = 0.0
        self._other_calls, self._other_cost = 0, 0.0
        self._longest = self._submitted = 0
        self._earlier = Usage()
        self.allowance = UNESTIMATED
        self.usage = Usage()

    def carry_over(self, earlier: Usage) -> None:
        """Count what a run's earlier attempts spent. It comes before this session's first call."""
        self._earlier = earlier
        self.commit(earlier.calls, earlier.cost or 0.0)

    @contextmanager
    def reserve(self, worst_cost: float) -> Iterator[None]:
        """Hold room for one call. Waits while calls in flight might still leave enough."""
        with self._changed:
            while obstacle := self._obstacle(worst_cost):
                if not self._in_flight:
                    raise LimitReached(obstacle)
                self._changed.wait()
            held = max(worst_cost, self._dearest)
            self._in_flight.append(held)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(held)
                self._changed.notify_all()

    def commit(self, calls: int, cost: float, submitted: int = 0) -> None:
        """All that counts against the caps: `usage`, earlier attempts, and `submitted` lines."""
        with self._changed:
            self._submitted = submitted
            self._other_calls = calls - self.usage.calls
            self._other_cost = cost - (self.usage.cost or 0.0)

    def admit(self, worst_costs: Sequence[float]) -> int:
        """How many of these calls, from the first, may go into batches. Raises if none may."""
        with self._changed:
            if worst_costs and (obstacle := self._obstacle(worst_costs[0])):
                raise LimitReached(obstacle)
            calls, spent = self._committed()
            used = self._earlier.plus(self.usage)
            # The first call was at full price, so it counts as two of a batch.
            mean_cost = (used.cost or 0.0) / (used.calls + 1)
            room = self._allowed(mean_cost, used.tokens / max(used.calls, 1))
        if room < len(worst_costs):
            return max(1, int(room))
        max_calls, max_cost = self._limits.max_calls, self._limits.max_cost
        costs = worst_costs if max_calls is None else worst_costs[: max_calls - calls]
        if max_cost is None:
            return len(costs)
        fitting = sum(spent + total <= max_cost for total in accumulate(costs))
        if fitting < len(costs) and max_cost - spent < max_cost * _LEAST_SHARE_LEFT:
            raise LimitReached(
                f"Stopped near the cost cap of {dollars(max_cost)}: {dollars(spent)} is spent, "
                f"and the next round could cost up to {dollars(sum(costs))}."
            )
        return fitting

    def charge(self, call: Call) -> None:
        with self._changed:
            # A server may ignore the limit on tokens, so a dearer call raises later reservations.
            self._dearest = max(self._dearest, call.cost or 0.0)
            used = Usage(1, 0, call.cost, call.input_tokens, call.output_tokens)
            self._longest = max(self._longest, used.tokens)
            self.usage = self.usage.plus(used)

    def count_cached(self) -> None:
        with self._changed:
            self.usage = replace(self.usage, cached=self.usage.cached + 1)

    def _committed(self) -> tuple[int, float]:
        return self.usage.calls + self._other_calls, (self.usage.cost or 0.0) + self._other_cost

    def _allowed(self, cost_each: float, tokens_each: float) -> float:
        """How many more calls of this size the allowance has room for, besides those under way."""
        if self._limits.capped or self._limits.no_cap:
            return math.inf
        top, used = self.allowance, self._earlier.plus(self.usage)
        if top.cost is not None and used.cost is not None:
            room = top.room(used.cost, top.cost, cost_each)
        else:
            by_tokens = top.room(used.tokens, top.tokens, tokens_each)
            room = min(top.room(used.calls, top.calls, 1), by_tokens)
        return room - len(self._in_flight) - self._submitted

    def _past_allowance(self) -> str:
        used = self._earlier.plus(self.usage)
        # A new attempt has seen no call yet, but knows the mean of the earlier ones.
        count = max(used.calls, 1)
        cost_each = max(self._dearest, (used.cost or 0.0) / count)
        if self._allowed(cost_each, max(self._longest, used.tokens / count)) > 0:
            return ""
        limit = self.allowance.text(priced=used.cost is not None)
        stopped = f"No cap was given, so it stopped at {limit}."
        if self.allowance.estimated:
            return stopped
        return f"{stopped} Give Limits a max_cost or max_calls, or no_cap=True."

    def _obstacle(self, worst_cost: float) -> str:
        calls, spent = self._committed()
        max_calls, max_cost = self._limits.max_calls, self._limits.max_cost
        if max_calls is not None and calls + len(self._in_flight) >= max_calls:
            return f"Stopped at the cap of {max_calls:,} model call{'s' * (max_calls != 1)}."
        worst = max(worst_cost, self._dearest)
        if max_cost is not None and spent + sum(self._in_flight) + worst > max_cost:
            return (
                f"Stopped at the cost cap of {dollars(max_cost)}: {dollars(spent)} is spent, "
                f"and the next call could cost up to {dollars(worst)}."
            )
        return self._past_allowance()
