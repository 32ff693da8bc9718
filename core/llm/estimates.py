"""Estimating the calls, tokens and cost of some work before any of it is paid for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ..domain import EngineSpec, Workload
from ..domain.wording import count
from .prices import BATCH_SHARE, Price, load_prices
from .reasoning import expected_thinking
from .retirements import retirement_warning

_LOW, _HIGH = 0.75, 1.25  # how far real token counts may lie from a workload's
_RETRIED = 0.2  # the share of calls whose reply the high end allows to be corrected
_STAGES = {
    "extract": "Extract traits",
    "form": "Fill in the form",
    "plan": "Plan the path",
    "perturb": "Negate traits",
}
# In batches, calls of these purposes go in the same round as those of another purpose.
_SHARES_ROUND_WITH = {"form": "extract", "audit": "probe"}


@dataclass(frozen=True, slots=True)
class CostPart:
    """One stage's share of an estimate. The `methods` share its calls, so they are paid once."""

    methods: tuple[str, ...]
    stage: str
    calls: int
    most_calls: int
    cost_low: float | None
    cost_high: float | None


@dataclass(frozen=True, slots=True)
class CostEstimate:
    """The expected calls, tokens and cost of some work, as a range.

    It takes from `calls` to `most_calls` calls, and costs from `cost_low` to `cost_high` US
    dollars. `input_tokens` and `output_tokens` are for `calls`, without reasoning. The top of the
    estimate, `cost_high` and `most_tokens`, also allows for `retries`: further calls that correct
    unusable replies.

    The costs are None when an engine has no price, and `unpriced` names those engines. `stored`
    counts further calls that are needed but already cached. `warnings` name models that are being
    retired, and `engines` are those that would be called.

    For planning a budget: the run has `users` users out of the `eligible`, and compares methods
    over `runs` repeats. Each is 0 where it does not apply.

    If the work is `batchable`, it would take about `rounds` rounds of batches. With `batch`, the
    costs are at batch prices.
    """

    calls: int = 0
    most_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_low: float | None = 0.0
    cost_high: float | None = 0.0
    reasoning_tokens: int = 0
    unpriced: tuple[str, ...] = ()
    prices_as_of: str = ""
    stored: int = 0
    warnings: tuple[str, ...] = ()
    parts: tuple[CostPart, ...] = ()
    notes: tuple[str, ...] = ()
    users: int = 0
    eligible: int = 0
    runs: int = 0
    batchable: bool = False
    rounds: int = 0
    batch: bool = False
    retries: int = 0
    most_tokens: int = 0
    engines: tuple[EngineSpec, ...] = ()

    def in_batches(self) -> "CostEstimate":
        """Return the same estimate at batch prices."""
        if self.batch:
            return self
        return replace(_discounted(self), batch=True, parts=tuple(map(_discounted, self.parts)))

    @property
    def sentence(self) -> str:
        """The estimate in words, as it is shown before anything is spent."""
        if not self.most_calls:
            return "No model calls are needed."
        calls = f"About {self.calls:,}"
        if self.most_calls > self.calls:
            calls = f"{self.calls:,} to {self.most_calls:,}"
        tokens = (
            f"about {_rounded(self.input_tokens)} tokens in and {_rounded(self.output_tokens)} out"
        )
        if self.reasoning_tokens:
            tokens += f", plus up to {_rounded(self.reasoning_tokens)} for reasoning"
        if self.cost_low is None or self.cost_high is None:
            cost = f"Cost unknown: the price table has no row for {', '.join(self.unpriced)}"
        else:
            dated = f" at prices of {self.prices_as_of}" if self.prices_as_of else ""
            cost = f"Cost: {dollars(self.cost_low)} to {dollars(self.cost_high)}{dated}"
        noun = "model call" if self.most_calls == 1 else "model calls"
        sentences = [f"{calls} {noun}; {tokens}. {cost}."]
        if self.retries:
            sentences.append(
                f"The top allows for {self.retries:,} more, to correct unusable replies."
            )
        if self.batch:
            rounds = count(self.rounds, "round")
            sentences.append(
                f"That is in batches, at half price: about {rounds} of up to 24 hours each, "
                "or more under a tight cost cap."
            )
        if self.stored:
            sentences.append(f"That leaves out {self.stored:,} already stored.")
        return " ".join([*sentences, *self.notes, *self.warnings])


_Costed = TypeVar("_Costed", CostEstimate, CostPart)


def _discounted(costed: _Costed) -> _Costed:
    low, high = costed.cost_low, costed.cost_high
    return replace(
        costed, cost_low=low and low * BATCH_SHARE, cost_high=high and high * BATCH_SHARE
    )


def estimate(workloads: Iterable[Workload], prices: Path | None = None) -> CostEstimate:
    """Estimate what the paid workloads will take. `prices` is the user's own price table.

    The low end assumes the fewest calls and no reasoning. The high end assumes the most calls, with
    reasoning and retries.
    """
    table = load_prices(prices)
    loads = [load for load in workloads if load.engine.paid and max(load.calls, load.most)]
    groups: dict[tuple[tuple[str, ...], str], list[Workload]] = {}
    for load in loads:
        stage = _STAGES.get(load.purpose, load.purpose.capitalize())
        groups.setdefault((load.methods, stage), []).append(load)
    parts = []
    for (methods, stage), group in groups.items():
        total = _total(group, table)
        parts.append(
            CostPart(methods, stage, total.calls, total.most_calls, total.cost_low, total.cost_high)
        )
    notes = dict.fromkeys(load.note for load in loads if load.note)
    return replace(
        _total(loads, table),
        parts=tuple(parts),
        notes=tuple(notes),
        batchable=bool(loads) and all(load.engine.kind.batches for load in loads),
        rounds=_rounds(loads),
        engines=tuple(dict.fromkeys(load.engine for load in loads)),
    )


def _rounds(loads: Sequence[Workload]) -> int:
    """Count the rounds of batches. Each stage needs the replies of the one before it."""
    by_stage: dict[str, int] = {}
    for load in loads:
        stage = _SHARES_ROUND_WITH.get(load.purpose, load.purpose)
        rounds = load.turns
        if load.purpose == "probe" and load.most > load.calls:
            rounds += 1  # whether more probes are needed depends on the first ones
        by_stage[stage] = max(by_stage.get(stage, 0), rounds)
    return sum(by_stage.values())


def _total(loads: Sequence[Workload], table: Mapping[str, Price]) -> CostEstimate:
    low = high = tokens = 0.0
    reasoning = 0
    for load in loads:
        price = table.get(load.engine.name)
        most = max(load.calls, load.most)
        thinking = expected_thinking(load.engine, price)
        if load.engine.max_tokens:
            thinking = min(thinking, max(0, load.engine.max_tokens - load.output_tokens))
        reasoning += most * thinking
        tokens += most * ((load.input_tokens + load.output_tokens) * _HIGH + thinking)
        if price:
            each = price.cost(load.input_tokens, load.output_tokens)
            low += load.calls * each * _LOW
            high += most * (each * _HIGH + price.cost(0, thinking))
    names = sorted({load.engine.name for load in loads})
    unpriced = tuple(name for name in names if name not in table)
    most_calls = sum(max(load.calls, load.most) for load in loads)
    warnings = (retirement_warning(name.partition(":")[2]) for name in names)
    return CostEstimate(
        calls=sum(load.calls for load in loads),
        most_calls=most_calls,
        retries=math.ceil(most_calls * _RETRIED),
        most_tokens=math.ceil(tokens * (1 + _RETRIED)),
        input_tokens=sum(load.calls * load.input_tokens for load in loads),
        output_tokens=sum(load.calls * load.output_tokens for load in loads),
        cost_low=None if unpriced else low,
        cost_high=None if unpriced else high * (1 + _RETRIED),
        reasoning_tokens=reasoning,
        unpriced=unpriced,
        prices_as_of=min((table[name].as_of for name in names if name in table), default=""),
        warnings=tuple(filter(None, warnings)),
    )


def dollars(amount: float | None) -> str:
    """Write an amount of US dollars. A small one keeps two digits, so it never reads as zero."""
    if amount is None:
        return "unknown"
    short = float(f"{amount:.2g}")
    if short == 0 or short >= 0.1:
        return f"${amount:,.2f}"
    return f"${short:.10f}".rstrip("0")


def _rounded(tokens: int) -> str:
    """Write a count to two significant digits, such as "12,000"."""
    rounded = int(float(f"{tokens:.2g}"))
    return f"{rounded:,}"
