"""What a workspace has spent on models, whatever has been deleted since."""

from dataclasses import dataclass

from .database import Store
from .documents import IMPORTED_RUN

PAID_HERE = f"NOT imported AND run NOT IN (SELECT key FROM documents WHERE kind = '{IMPORTED_RUN}')"
"""An SQL condition on `calls`, which leaves out those that came in a colleague's run."""


@dataclass(frozen=True)
class Spending:
    """A workspace's total spending. `cost` is in US dollars, without the `unpriced` calls."""

    calls: int
    unpriced: int
    cost: float


def total_spending(db: Store) -> Spending:
    """Total every call made in this workspace, in a run or not, including erased ones."""
    [row] = db.read(
        f"""SELECT sum(calls) AS calls, sum(unpriced) AS unpriced, total(cost) AS cost FROM (
                SELECT count(*) AS calls, count(*) - count(cost) AS unpriced, total(cost) AS cost
                FROM calls WHERE {PAID_HERE}
                UNION ALL SELECT calls, unpriced, cost FROM erased_calls)"""
    )
    return Spending(**row)
