"""Planning a run from a budget: how many users it buys, and how small a gap they can show."""

import math
from dataclasses import dataclass

from ..domain import Json
from ..domain.method_names import method_name
from ..domain.wording import count
from ..stats.intervals import ALPHA, POWER
from .estimates import CostEstimate, dollars

# Standard deviations of the gap between two methods' shares of three picks among ten. Between
# users it is an assumption. Between one user's runs it is that of two independent guesses.
_BETWEEN_USERS = 0.12
_BETWEEN_RUNS = 0.33


@dataclass(frozen=True, slots=True)
class BudgetPlan:
    """How many users a budget pays for, and how small a gap between methods they can detect.

    `budget` covers `users` at the high end of the estimate, and `most_users` at the low end. `gap`
    is for `users`, and is None if they are too few or the run compares no methods. `everyone` says
    that the budget covers all the dataset's eligible users, and `maybe_everyone` that it does at
    the low end.
    """

    budget: float
    users: int
    most_users: int
    gap: float | None
    everyone: bool = False
    maybe_everyone: bool = False

    @property
    def sentence(self) -> str:
        """The plan in words."""
        money = dollars(self.budget)
        if not self.most_users:
            return f"{money} does not cover one user."
        users = count(self.users, "user")
        if self.everyone:
            text = f"{money} covers all {users} that the dataset has for this run."
        else:
            more = ""
            if self.most_users > self.users:
                more += f", and up to {self.most_users:,}"
            if self.maybe_everyone:
                more += ", which is all that the dataset has for this run"
            text = f"At this run's cost for each user, {money} buys {users}{more}."
        if self.gap is None:
            return text
        return (
            f"{text} With {self.users:,}, two methods must differ by about {self.gap * 100:.0f} "
            "points, in the share of three choices that they find, for the gap to show four times "
            "in five."
        )


def plan(estimate: CostEstimate, budget: float) -> BudgetPlan | None:
    """Work out what a budget, in US dollars, buys at a run's estimated cost for each user.

    Returns None if there is no such cost: the run is free, unpriced, or has no users.
    """
    if not (estimate.users and estimate.cost_low and estimate.cost_high):
        return None
    limit = estimate.eligible or math.inf

    def users_at(cost: float) -> int:
        return int(min(budget * estimate.users / cost + 1e-9, limit))

    users = users_at(estimate.cost_high)
    most = users_at(estimate.cost_low)
    gap = smallest_gap(users, estimate.runs) if estimate.runs else None
    return BudgetPlan(
        budget, users, most, gap, everyone=users == limit, maybe_everyone=most == limit
    )


def smallest_gap(users: int, runs: int) -> float | None:
    """Return the smallest difference in hit rate that a paired t-test would detect.

    That is the minimum detectable effect at the usual level and power, with `runs` repeats for each
    user. It is None if there are too few users to detect any.
    """
    from scipy.special import stdtrit

    if users < 2:
        return None
    errors = stdtrit(users - 1, 1 - ALPHA / 2) + stdtrit(users - 1, POWER)
    gap = float(errors * math.sqrt((_BETWEEN_USERS**2 + _BETWEEN_RUNS**2 / runs) / users))
    return gap if gap < 1 else None


def part_rows(estimate: CostEstimate) -> list[Json]:
    """Lay out an estimate's parts as the rows of a table, with the calls and cost of each."""
    rows = []
    for part in estimate.parts:
        calls = f"{part.calls:,}"
        if part.most_calls > part.calls:
            calls += f" to {part.most_calls:,}"
        cost = "unknown"
        if part.cost_low is not None:
            cost = f"{dollars(part.cost_low)} to {dollars(part.cost_high)}"
        methods = ", ".join(map(method_name, part.methods)) or "All"
        rows.append({"Method": methods, "Stage": part.stage, "Calls": calls, "Cost": cost})
    return rows
