"""What work will cost, before any of it is paid for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ..domain import EngineSpec, Workload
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
# Calls that need not wait for a round of their own, and the purpose whose round they share.
_BESIDE = {"form": "extract", "audit": "probe"}


@dataclass(frozen=True, slots=True)
class CostPart:
    """One stage's share of an estimate, which its `methods` pay for once between them."""

    methods: tuple[str, ...]
    stage: str
    calls: int
    most_calls: int
    cost_low: float | None
    cost_high: float | None


@dataclass(frozen=True, slots=True)
class CostEstimate:
    """From `calls` up to `most_calls`. The token counts are for `calls`, without reasoning.

    The top of the estimate, `cost_high` and `most_tokens`, also allows for `retries`: further calls
    that correct unusable replies.

    The costs are None when an engine has no price; `unpriced` names those engines. Another
    `stored` calls are needed too, but are already paid for. `warnings` name models that end,
    and `engines` are those that would be called.

    For a plan: the run is about `users` of the `eligible`, and compares methods over `runs` runs.
    Each is 0 where it does not apply.

    If it is `batchable`, that takes about so many `rounds`. With `batch`, the costs are for that.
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
        if self.batch:
            return self
        return replace(_discounted(self), batch=True, parts=tuple(map(_discounted, self.parts)))

    @property
    def sentence(self) -> str:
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
        said = [f"{calls} model call{'s' * (self.most_calls != 1)}; {tokens}. {cost}."]
        if self.retries:
            said.append(f"The top allows for {self.retries:,} more, to correct unusable replies.")
        if self.batch:
            rounds = f"{self.rounds} round{'s' * (self.rounds != 1)}"
            said.append(
                f"That is in batches, at half price: about {rounds} of up to 24 hours each, "
                "or more under a tight cost cap."
            )
        if self.stored:
            said.append(f"That leaves out {self.stored:,} already stored.")
        return " ".join([*said, *self.notes, *self.warnings])


_Costed = TypeVar("_Costed", CostEstimate, CostPart)


def _discounted(costed: _Costed) -> _Costed:
    low, high = costed.cost_low, costed.cost_high
    return replace(
        costed, cost_low=low and low * BATCH_SHARE, cost_high=high and high * BATCH_SHARE
    )


def estimate(workloads: Iterable[Workload], prices: Path | None = None) -> CostEstimate:
    """The low end has the fewest calls and no reasoning; the high end the most, and retries."""
    table = load_prices(prices)
    loads = [load for load in workloads if load.engine.paid and max(load.calls, load.most)]
    groups: dict[tuple[tuple[str, ...], str], list[Workload]] = {}
    for load in loads:
        stage = _STAGES.get(load.purpose, load.purpose.capitalize())
        groups.setdefault((load.methods, stage), []).append(load)
    totals = {key: _total(group, table) for key, group in groups.items()}
    parts = (
        CostPart(*key, t.calls, t.most_calls, t.cost_low, t.cost_high) for key, t in totals.items()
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
    """Each purpose waits for the one before it. Further probes wait for the first ones."""
    turns: dict[str, int] = {}
    for load in loads:
        stage = _BESIDE.get(load.purpose, load.purpose)
        further = load.purpose == "probe" and load.most > load.calls
        turns[stage] = max(turns.get(stage, 0), load.turns + further)
    return sum(turns.values())


def _total(loads: Sequence[Workload], table: Mapping[str, Price]) -> CostEstimate:
    low = high = tokens = 0.0
    reasoning = 0
    for load in loads:
        price, most = table.get(load.engine.name), max(load.calls, load.most)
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
        warnings=tuple(filter(None, (retirement_warning(n.partition(":")[2]) for n in names))),
    )


def dollars(amount: float | None) -> str:
    """An amount in words. A small one keeps two significant digits, so it never reads as zero."""
    if amount is None:
        return "unknown"
    short = float(f"{amount:.2g}")
    if short == 0 or short >= 0.1:
        return f"${amount:,.2f}"
    return f"${short:.10f}".rstrip("0")


def _rounded(count: int) -> str:
    return f"{int(float(f'{count:.2g}')):,}"
