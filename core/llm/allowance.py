"""Where paid work stops when it is given no cap."""

import math
from dataclasses import dataclass

from .estimates import CostEstimate, dollars

_MARGIN = 1.25


@dataclass(frozen=True, slots=True)
class Allowance:
    """The top of an estimate. Work with no cap stops a quarter above it.

    It is measured by `cost` where every price is known, and otherwise by `calls` and `tokens`.
    """

    calls: int
    tokens: int
    cost: float | None
    estimated: bool = True

    @classmethod
    def of(cls, expected: CostEstimate) -> "Allowance":
        return cls(expected.most_calls + expected.retries, expected.most_tokens, expected.cost_high)

    def plus(self, calls: int, tokens: int, cost: float | None) -> "Allowance":
        total = None if cost is None or self.cost is None else self.cost + cost
        return Allowance(self.calls + calls, self.tokens + tokens, total)

    @staticmethod
    def room(spent: float, top: float, each: float) -> float:
        """How many more calls fit, if each takes so much. One always does, up to the top."""
        if not each:
            return math.inf
        return max(math.floor((top * _MARGIN - spent) / each), int(spent <= top))

    def text(self, *, priced: bool = True) -> str:
        """Where the work stops, such as "$0.56, a quarter above the top of its estimate"."""
        if priced and self.cost is not None:
            limit = dollars(self.cost * _MARGIN)
        else:
            limit = f"{int(self.calls * _MARGIN):,} calls or {int(self.tokens * _MARGIN):,} tokens"
        if self.estimated:
            return f"{limit}, a quarter above the top of its estimate"
        return f"{limit}, the limit for work that has no estimate"


UNESTIMATED = Allowance(calls=1600, tokens=4_000_000, cost=4.0, estimated=False)
"""For a session that a program uses directly: it stops at $5, or 2,000 calls of unknown price."""
