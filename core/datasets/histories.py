"""From staged events to histories: ordered, one event per user and item, thinned as asked."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..domain import TraitscopeError, rng_for
from .report import Action, Report
from .staging import Staging, stable_hash

_TYPES = {
    "user": np.int32,
    "item": np.int32,
    "rating": np.float64,
    "time": np.float64,
    "review": np.int32,
    "review_hash": np.uint64,
}


@dataclass(frozen=True, slots=True)
class Selection:
    """Which events to keep. Both minimums are met first; then `users` are drawn with `seed`."""

    min_user_events: int = 1
    min_item_events: int = 1
    users: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if (
            min(self.min_user_events, self.min_item_events, 1 if self.users is None else self.users)
            < 1
        ):
            raise TraitscopeError("Minimum events and the number of users must be at least 1.")


@dataclass(slots=True)
class Histories:
    """Ids by position, and the columns of all events, by user and then in history order."""

    users: pa.Array
    items: pa.Array
    events: dict[str, np.ndarray]
    has_times: bool

    def drop(self, unwanted: np.ndarray, report: Report, action: Action, reason: str) -> bool:
        """Remove and report the marked events; say whether there were any."""
        count = int(np.count_nonzero(unwanted))
        if count:
            report.count(action, "events", reason, count, self.example(int(unwanted.argmax())))
            wanted = ~unwanted
            for name, values in self.events.items():
                self.events[name] = values[wanted]
        return count > 0

    def example(self, at: int) -> str:
        user, item = self.users[self.events["user"][at]], self.items[self.events["item"][at]]
        return f"user '{user}', item '{item}'"


def arrange(staging: Staging, selection: Selection, report: Report) -> Histories:
    histories = _ordered(staging)
    reason = "the same user and item again; the latest event is kept"
    histories.drop(_superseded(histories), report, "merged", reason)
    _require_minimums(histories, selection, report)
    _draw_users(histories, selection, report)
    histories.users = _renumber(histories.events, "user", histories.users)
    histories.items = _renumber(histories.events, "item", histories.items)
    return histories


def _ordered(staging: Staging) -> Histories:
    sql = staging.sql
    natural = r"regexp_extract(id, '^\D*'), try_cast(regexp_extract(id, '\d+') AS DOUBLE), id"
    for column, order in (("user", natural), ("item", "id")):
        sql.execute(
            f"""CREATE TABLE {column}_ids AS
            SELECT id, (row_number() OVER (ORDER BY {order}) - 1)::INTEGER AS position
            FROM (SELECT DISTINCT "{column}" AS id FROM events)"""
        )
    has_times = bool(sql.execute("SELECT 1 FROM events WHERE time IS NOT NULL LIMIT 1").fetchall())
    # File order and item id both correlate with popularity, so neither may decide the split.
    tie = stable_hash("e.user || chr(9) || e.item")
    order = f"e.time NULLS FIRST, {tie}, e.row" if has_times else "e.row"
    batches = sql.sql(
        f"""SELECT u.position AS user, i.position AS item, rating, time, review, review_hash
        FROM events e JOIN user_ids u ON u.id = e.user JOIN item_ids i ON i.id = e.item
        ORDER BY u.position, {order}"""
    ).to_arrow_reader(262_144)
    events = {name: np.empty(staging.n_events, kind) for name, kind in _TYPES.items()}
    start = 0
    for batch in batches:
        for name, values in events.items():
            values[start : start + len(batch)] = batch[name].to_numpy(zero_copy_only=False)
        start += len(batch)
    ids = []
    for table in ("user_ids", "item_ids"):
        column = sql.sql(f"SELECT id FROM {table} ORDER BY position").to_arrow_table()[0]
        ids.append(column.combine_chunks())
        sql.execute(f"DROP TABLE {table}")
    return Histories(ids[0], ids[1], events, has_times)


def _superseded(histories: Histories) -> np.ndarray:
    pairs = histories.events["user"].astype(np.int64)
    pairs *= len(histories.items)
    pairs += histories.events["item"]
    order = np.argsort(pairs, kind="stable")
    pairs.sort(kind="stable")
    superseded = np.zeros(len(pairs), bool)
    superseded[order[:-1][pairs[1:] == pairs[:-1]]] = True
    return superseded


def _require_minimums(histories: Histories, selection: Selection, report: Report) -> None:
    """Drop sparse users and items in turn until both minimums hold (the k-core)."""
    minimums = {"user": selection.min_user_events, "item": selection.min_item_events}
    changed = max(minimums.values()) > 1
    while changed:
        changed = False
        for column, least in minimums.items():
            positions = histories.events[column]
            sparse = (np.bincount(positions) < least)[positions]
            reason = f"the {column} has fewer than {least} events"
            changed |= histories.drop(sparse, report, "dropped", reason)
    if not len(histories.events["user"]):
        raise TraitscopeError(
            f"No events are left once every user needs {minimums['user']} and every item "
            f"{minimums['item']}. Lower --min-user-events or --min-item-events."
        )


def _draw_users(histories: Histories, selection: Selection, report: Report) -> None:
    if selection.users is None:
        return
    present = np.flatnonzero(np.bincount(histories.events["user"]))
    left_out = np.ones(len(histories.users), bool)
    left_out[rng_for(selection.seed, "users").permutation(present)[: selection.users]] = False
    reason = f"the user is not in the sample of {selection.users:,} (seed {selection.seed})"
    histories.drop(left_out[histories.events["user"]], report, "dropped", reason)


def _renumber(events: dict[str, np.ndarray], column: str, ids: pa.Array) -> pa.Array:
    """Close the gaps that dropped events left among the positions."""
    used = np.zeros(len(ids), bool)
    used[events[column]] = True
    if used.all():
        return ids
    events[column] = (np.cumsum(used, dtype=np.int32) - 1)[events[column]]
    return ids.filter(used)
