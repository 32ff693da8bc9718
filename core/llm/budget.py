"""Limits on spending, and the budget that enforces them while calls are in flight."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate

from ..domain import LimitReached, TraitscopeError
from ..domain.wording import count
from .calls import Call
from .estimates import CostEstimate, dollars

MOST_CONCURRENCY = 256
_MARGIN = 1.25  # work with no cap stops at this multiple of the top of its estimate
# A round of batches can take a day. With less than this share of a cost cap left, a run stops
# rather than send ever smaller rounds.
_LEAST_SHARE_LEFT = 0.1


@dataclass(frozen=True, slots=True)
class Limits:
    """What a run or a session may spend, and how its work is carried out.

    `max_cost` is in US dollars. `max_calls=0` replays cached calls and makes none. A run's caps are
    totals for all its attempts. Resuming keeps each cap that is not given anew, and `no_cap` lifts
    them all. A run with no cap stops a quarter above the top of its estimate.

    `concurrency` is the number of calls in flight at once. With `batch`, a run sends its calls to
    the provider's batch API. Left at None, a new run does not, and a resumed one goes on as it last
    did.

    A run that calls no model uses `workers` processes on this machine, or the workers of the Dask
    `scheduler` at that address. By default a long one uses every core.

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
        """Whether there is a cap on the cost or on the calls."""
        return self.max_cost is not None or self.max_calls is not None

    def after(self, last: "Limits | None") -> "Limits":
        """Return these limits, with any missing cap taken from a run's `last` attempt."""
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
    """The calls, tokens and cost that some work has used.

    `calls` were made and paid for, and `cached` were answered from earlier sessions' calls. `cost`
    is in US dollars, or None if any call's price is unknown. `abandoned` calls were sent and never
    read, so they may be billed on top.
    """

    calls: int = 0
    cached: int = 0
    cost: float | None = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    abandoned: int = 0

    @property
    def tokens(self) -> int:
        """The input and output tokens together."""
        return self.input_tokens + self.output_tokens

    def plus(self, other: "Usage") -> "Usage":
        """Return this usage with the calls, cost and tokens of `other` added."""
        return replace(
            self,
            calls=self.calls + other.calls,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True, slots=True)
class Allowance:
    """The top of an estimate, which limits work that was given no cap.

    The work stops a quarter above it. That is measured by `cost` where every price is known, and
    otherwise by `calls` and `tokens`.
    """

    calls: int
    tokens: int
    cost: float | None
    estimated: bool = True

    @classmethod
    def of(cls, expected: CostEstimate) -> "Allowance":
        """Take the top of an estimate, including the calls that it allows for corrections."""
        return cls(expected.most_calls + expected.retries, expected.most_tokens, expected.cost_high)

    def plus(self, calls: int, tokens: int, cost: float | None) -> "Allowance":
        """Return the allowance raised by what has already been spent."""
        total = None if cost is None or self.cost is None else self.cost + cost
        return Allowance(self.calls + calls, self.tokens + tokens, total)

    def text(self, *, priced: bool = True) -> str:
        """Say where work stops, such as "$0.56, a quarter above the top of its estimate"."""
        if priced and self.cost is not None:
            limit = dollars(self.cost * _MARGIN)
        else:
            limit = f"{int(self.calls * _MARGIN):,} calls or {int(self.tokens * _MARGIN):,} tokens"
        if self.estimated:
            return f"{limit}, a quarter above the top of its estimate"
        return f"{limit}, the limit for work that has no estimate"


UNESTIMATED = Allowance(calls=1600, tokens=4_000_000, cost=4.0, estimated=False)
"""For a session that a program uses directly: it stops at $5, or 2,000 calls of unknown price."""


class Budget:
    """The running account of a session's spending, which decides whether a call may start.

    A call starts only if the caps would hold even if every call in flight cost its worst. With no
    cap, the `allowance` applies instead. That goes by what calls have really cost, since the worst
    case is many times higher and would stop work that is within its estimate.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._changed = threading.Condition()
        self._in_flight: list[float] = []
        self._highest_cost = 0.0
        self._most_tokens = 0
        # What counts against the caps besides `usage`: earlier attempts, and calls in batches.
        self._other_calls = 0
        self._other_cost = 0.0
        self._submitted = 0
        self._earlier = Usage()
        self.allowance = UNESTIMATED
        self.usage = Usage()

    def carry_over(self, earlier: Usage, highest_cost: float) -> None:
        """Count what a run's earlier attempts spent, in all and on their costliest call.

        Call it before the session's first call.
        """
        self._earlier = earlier
        self._highest_cost = highest_cost
        self.commit(earlier.calls, earlier.cost or 0.0)

    @contextmanager
    def reserve(self, worst_cost: float) -> Iterator[None]:
        """Reserve one call's worst cost while the block runs, or raise `LimitReached`.

        If the call does not fit now, this waits for the calls in flight, which may cost less than
        was reserved for them.
        """
        with self._changed:
            while obstacle := self._obstacle(worst_cost):
                if not self._in_flight:
                    raise LimitReached(obstacle)
                self._changed.wait()
            held = max(worst_cost, self._highest_cost)
            self._in_flight.append(held)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(held)
                self._changed.notify_all()

    def commit(self, calls: int, cost: float, submitted: int = 0) -> None:
        """Set the totals that count against the caps.

        They cover `usage`, earlier attempts, and the `submitted` calls that are still in batches.
        """
        with self._changed:
            self._submitted = submitted
            self._other_calls = calls - self.usage.calls
            self._other_cost = cost - (self.usage.cost or 0.0)

    def admit(self, worst_costs: Sequence[float]) -> int:
        """Count how many of these calls, from the first, fit in a batch within the limits.

        Raises `LimitReached` if none does, or if too little of the cost cap is left to be worth
        another round.
        """
        with self._changed:
            if worst_costs and (obstacle := self._obstacle(worst_costs[0])):
                raise LimitReached(obstacle)
            calls, spent = self._committed()
            used = self._earlier.plus(self.usage)
            # The first call was at full price, so it counts as two of a batch.
            mean_cost = (used.cost or 0.0) / (used.calls + 1)
            allowed = self._calls_allowed(mean_cost, used.tokens / max(used.calls, 1))
        if allowed < len(worst_costs):
            return max(1, int(allowed))
        max_calls = self._limits.max_calls
        max_cost = self._limits.max_cost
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
        """Add a finished call to the usage."""
        with self._changed:
            # A server may ignore the limit on tokens, so a costly call raises later reservations.
            self._highest_cost = max(self._highest_cost, call.cost or 0.0)
            used = Usage(1, 0, call.cost, call.input_tokens, call.output_tokens)
            self._most_tokens = max(self._most_tokens, used.tokens)
            self.usage = self.usage.plus(used)

    def count_cached(self) -> None:
        """Count a call that was answered from the cache."""
        with self._changed:
            self.usage = replace(self.usage, cached=self.usage.cached + 1)

    def _committed(self) -> tuple[int, float]:
        return self.usage.calls + self._other_calls, (self.usage.cost or 0.0) + self._other_cost

    def _calls_allowed(self, cost_each: float, tokens_each: float) -> float:
        """Count the further calls of this size that fit the allowance, besides those under way."""
        if self._limits.capped or self._limits.no_cap:
            return math.inf
        top = self.allowance
        used = self._earlier.plus(self.usage)
        if top.cost is not None and used.cost is not None:
            fitting = _calls_that_fit(used.cost, top.cost, cost_each)
        else:
            by_tokens = _calls_that_fit(used.tokens, top.tokens, tokens_each)
            fitting = min(_calls_that_fit(used.calls, top.calls, 1), by_tokens)
        return fitting - len(self._in_flight) - self._submitted

    def _past_allowance(self) -> str:
        used = self._earlier.plus(self.usage)
        # A new attempt has seen no call yet, but knows the mean of the earlier ones.
        calls = max(used.calls, 1)
        cost_each = max(self._highest_cost, (used.cost or 0.0) / calls)
        if self._calls_allowed(cost_each, max(self._most_tokens, used.tokens / calls)) > 0:
            return ""
        limit = self.allowance.text(priced=used.cost is not None)
        stopped = f"No cap was given, so it stopped at {limit}."
        if self.allowance.estimated:
            return stopped
        return f"{stopped} Give Limits a max_cost or max_calls, or no_cap=True."

    def _obstacle(self, worst_cost: float) -> str:
        """Say why a call of this worst cost can't start now, or return '' if it can."""
        calls, spent = self._committed()
        max_calls = self._limits.max_calls
        max_cost = self._limits.max_cost
        if max_calls is not None and calls + len(self._in_flight) >= max_calls:
            return f"Stopped at the cap of {count(max_calls, 'model call')}."
        worst = max(worst_cost, self._highest_cost)
        if max_cost is not None and spent + sum(self._in_flight) + worst > max_cost:
            return (
                f"Stopped at the cost cap of {dollars(max_cost)}: {dollars(spent)} is spent, "
                f"and the next call could cost up to {dollars(worst)}."
            )
        return self._past_allowance()


def _calls_that_fit(spent: float, top: float, each: float) -> float:
    """Count the calls of size `each` that fit under the margin. Up to `top`, one always does."""
    if not each:
        return math.inf
    fitting = math.floor((top * _MARGIN - spent) / each)
    least = 1 if spent <= top else 0
    return max(fitting, least)
