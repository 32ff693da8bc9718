"""What a budget buys: how many users, and the smallest gap between methods that they could show."""

import math
from dataclasses import dataclass

from ..domain import Json
from ..domain.method_names import method_name
from ..stats.intervals import ALPHA, POWER
from .estimates import CostEstimate, dollars

# Standard deviations of the gap between two methods' shares of three picks among ten. Between
# users it is an assumption. Between one user's runs it is that of two independent guesses.
_BETWEEN_USERS = 0.12
_BETWEEN_RUNS = 0.33


@dataclass(frozen=True, slots=True)
class Plan:
    """`budget` covers `users` at the dearest, and `most_users` at the cheapest.

    `gap` is for `users`, and None if they are too few or the run compares no methods. `everyone`
    says that the dataset, not the money, sets the limit, and `maybe_everyone` that it does at the
    cheapest.
    """

    budget: float
    users: int
    most_users: int
    gap: float | None
    everyone: bool = False
    maybe_everyone: bool = False

    @property
    def sentence(self) -> str:
        money = dollars(self.budget)
        if not self.most_users:
            return f"{money} does not cover one user."
        users = f"{self.users:,} user{'s' * (self.users != 1)}"
        if self.everyone:
            said = f"{money} covers all {users} that the dataset has for this run."
        else:
            more = f", and up to {self.most_users:,}" * (self.most_users > self.users)
            more += ", which is all that the dataset has for this run" * self.maybe_everyone
            said = f"At this run's cost for each user, {money} buys {users}{more}."
        if self.gap is None:
            return said
        return (
            f"{said} With {self.users:,}, two methods must differ by about {self.gap * 100:.0f} "
            "points, in the share of three choices that they find, for the gap to show four times "
            "in five."
        )


def plan(estimate: CostEstimate, budget: float) -> Plan | None:
    """None where the run has no cost for each user: it is free, unpriced, or about no users."""
    if not (estimate.users and estimate.cost_low and estimate.cost_high):
        return None
    limit = estimate.eligible or math.inf
    users, most = (
        int(min(budget * estimate.users / cost + 1e-9, limit))
        for cost in (estimate.cost_high, estimate.cost_low)
    )
    gap = smallest_gap(users, estimate.runs) if estimate.runs else None
    return Plan(budget, users, most, gap, everyone=users == limit, maybe_everyone=most == limit)


def smallest_gap(users: int, runs: int) -> float | None:
    """The gap in a share that one paired t-test has the usual power to show, if any."""
    from scipy.special import stdtrit

    if users < 2:
        return None
    errors = stdtrit(users - 1, 1 - ALPHA / 2) + stdtrit(users - 1, POWER)
    gap = float(errors * math.sqrt((_BETWEEN_USERS**2 + _BETWEEN_RUNS**2 / runs) / users))
    return gap if gap < 1 else None


def part_rows(estimate: CostEstimate) -> list[Json]:
    """The estimate's parts as a table for people."""
    return [
        {
            "Method": ", ".join(map(method_name, part.methods)) or "All",
            "Stage": part.stage,
            "Calls": f"{part.calls:,}"
            + f" to {part.most_calls:,}" * (part.most_calls > part.calls),
            "Cost": "unknown"
            if part.cost_low is None
            else f"{dollars(part.cost_low)} to {dollars(part.cost_high)}",
        }
        for part in estimate.parts
    ]
