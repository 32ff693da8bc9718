"""A return undoes its purchase: what was sent back was no choice, however much was bought."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NOTHING_LEFT = 0.005  # of units that may be sums of money


@dataclass
class Ledger:
    """The units that each staged event bought, and the returns that were found beside them.

    A table that can show no purchase adds nothing to it.
    """

    bought: list[tuple[int, np.ndarray]] = field(default_factory=list)  # by first staged row
    returns: list[pa.Table] = field(default_factory=list)  # user, item, time and units

    def units(self, n_events: int) -> np.ndarray:
        """The units that each event bought, in the order of staging."""
        units = np.zeros(n_events, np.float32)
        for start, some in self.bought:
            units[start : start + len(some)] = some
        return units


def units_left(
    events: dict[str, np.ndarray],
    units: np.ndarray,
    returns: pa.Table,
    users: pa.Array,
    items: pa.Array,
    barrier: float,
) -> np.ndarray:
    """Take each return from the latest purchases of its user and item that came before it.

    `events` are in order of history, and refer to the `users` and `items` by position. A return
    from the time `barrier` on undoes no purchase before it, which nobody knew of at that time.
    """
    user_places = pc.index_in(returns["user"], users).fill_null(-1).to_numpy().astype(np.int64)
    item_places = pc.index_in(returns["item"], items).fill_null(-1).to_numpy()
    known = (user_places >= 0) & (item_places >= 0)
    returned = (user_places * len(items) + item_places)[known]
    pairs = events["user"].astype(np.int64) * len(items) + events["item"]
    purchases = defaultdict(list)
    for at in np.flatnonzero(np.isin(pairs, returned) & (units > 0)):
        purchases[pairs[at]].append(at)
    left = units.copy()
    times, amounts = (returns[name].to_numpy()[known] for name in ("time", "units"))
    for number in np.argsort(times, stable=True):
        owed = amounts[number]
        for at in reversed(purchases[returned[number]]):
            bought = events["time"][at]
            if bought > times[number] or bought < barrier <= times[number]:
                continue
            taken = min(owed, left[at])
            left[at] -= taken
            owed -= taken
    return np.where(left < _NOTHING_LEFT, 0, left)
