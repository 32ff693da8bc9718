"""From staged events to histories: ordered, one event per user and item, thinned as asked."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import Fixable, Remedy, TraitscopeError, rng_for
from ..report import Action, ImportReport
from ..split import Split
from ..values.sorting import direction, is_sorted
from .returns import units_left
from .splitting import held_out_marks, repeats_training, training_first
from .staging import Staging, stable_hash

ORDERS = ("file", "shuffled")
Repeats = Literal["latest", "known", "sum", "max"]

_CHUNK = 250_000
_MERGED = {
    "latest": "the latest event is kept",
    "known": "the latest event is kept, with the latest rating and review",
    "sum": "the amounts are added up",
    "max": "the latest event is kept, with the strongest kind",
}
_NATURAL = r"regexp_extract(id, '^\D*'), try_cast(regexp_extract(id, '\d+') AS DOUBLE), id"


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


@dataclass(frozen=True, slots=True)
class Arrangement:
    """How rows become histories.

    `repeats` is what several events of one user and item give. Without times, `order` is one of
    `ORDERS`, or empty to shuffle only rows that are `sorted_by` a column or by the `feedback`.
    In `listed` events, those that lack a time keep their order. In `one_person`'s file that is
    sorted by time, events of the same time follow the file's direction.
    """

    repeats: Repeats = "latest"
    order: str = ""
    sorted_by: str = ""
    feedback: str = "rating"
    listed: bool = False
    one_person: bool = False
    in_units: bool = False  # whether the feedback is the quantity bought
    split: Split = field(default_factory=Split)


@dataclass(slots=True)
class Histories:
    """Every user's events, as columns in order of user and then of history."""

    users: pa.Array
    items: pa.Array
    events: dict[str, np.ndarray]
    has_times: bool

    def drop(self, unwanted: np.ndarray, report: ImportReport, action: Action, reason: str) -> bool:
        """Remove and report the marked events; say whether there were any."""
        count = int(np.count_nonzero(unwanted))
        if count:
            report.count(action, "events", reason, count, self.example(int(unwanted.argmax())))
            wanted = ~unwanted
            for name, values in self.events.items():
                self.events[name] = values[wanted]
        return count > 0

    def example(self, at: int) -> str:
        user = self.users[self.events["user"][at]]
        item = self.items[self.events["item"][at]]
        return f"user '{user}', item '{item}'"


def arrange(
    staging: Staging, selection: Selection, how: Arrangement, report: ImportReport
) -> Histories:
    """Order the staged events into histories, merge repeats, and thin them as asked."""
    histories = ordered(staging, how)
    if staging.ledger.returns:
        _undo_purchases(staging, histories, how, report)
    if how.split.is_marked:
        _mark_held_out(histories, how.split, report)
    events = histories.events
    untimed = not histories.has_times
    by_feedback = untimed and is_sorted(events["user"], events["rating"])
    reason = f"the same user and item again; {_MERGED[how.repeats]}"
    if histories.drop(_superseded(histories, how.repeats), report, "merged", reason):
        by_feedback |= untimed and is_sorted(events["user"], events["rating"])
    if untimed:
        _order_without_times(staging, histories, how, by_feedback, report)
    if how.split.is_marked:
        training_first(events)
    _require_minimums(histories, selection, report)
    _draw_users(histories, selection, report)
    histories.users = _renumber(histories.events, "user", histories.users)
    histories.items = _renumber(histories.events, "item", histories.items)
    return histories


def _mark_held_out(histories: Histories, split: Split, report: ImportReport) -> None:
    """Mark the held-out events, before merging could let one alter a training event."""
    events = histories.events
    if split.rule == "date":
        reason = "no time, so it belongs to neither side of the date"
        histories.drop(np.isnan(events["time"]), report, "dropped", reason)
    events["held_out"] = held_out_marks(events, split, report)
    reason = "held out, but the user already has the item among their training events"
    histories.drop(repeats_training(events, len(histories.items)), report, "merged", reason)


def ordered(staging: Staging, how: Arrangement) -> Histories:
    """Put the staged events in order of user and time.

    One column at a time is in memory, and the sorting is done on numbers.
    """
    user_ids, users = _numbered(staging, "user", _NATURAL)
    item_ids, items = _numbered(staging, "item", "id")
    times = staging.event_column("time").to_numpy()
    has_times = not np.isnan(times).all()
    step = direction(times) if how.one_person and not how.listed else 0
    order = _by_user(users, _by_time(times, step, how.listed) if has_times else None)
    events = {"user": users[order], "item": items[order], "time": times[order]}
    del users, items, times
    histories = Histories(user_ids, item_ids, events, has_times)
    if has_times and not step:
        _break_ties(staging, histories, order, untimed=not how.listed)
    for name in ("rating", "review", "review_hash"):
        events[name] = staging.event_column(name).to_numpy()[order]
    if how.split.rule in ("column", "files"):
        events["part"] = staging.event_column("part").to_numpy()[order]
    for rows in staging.unrated:
        events["rating"][(order >= rows.start) & (order < rows.stop)] = np.nan
    if staging.ledger.returns:
        events["units"] = staging.ledger.units(staging.n_events)[order]
    return histories


def _undo_purchases(
    staging: Staging, histories: Histories, how: Arrangement, report: ImportReport
) -> None:
    """Drop the purchases that were returned whole, and lessen the amounts of the others."""
    events = histories.events
    units = events.pop("units")
    returns = pa.concat_tables(staging.ledger.returns)
    barrier = how.split.start if how.split.rule == "date" else np.inf
    left = units_left(events, units, returns, histories.users, histories.items, barrier)
    lessened = (left < units) & (left > 0)
    if how.in_units and lessened.any():
        events["rating"][lessened] = left[lessened]
        example = histories.example(int(lessened.argmax()))
        reason = "a part was returned; the amount is what was kept"
        report.count("repaired", "events", reason, int(lessened.sum()), example)
    histories.drop((units > 0) & (left == 0), report, "dropped", "a purchase that a return undoes")
    if not len(events["user"]):
        raise Fixable("Every purchase was returned.", Remedy("keep_all", True, "To keep them"))


def _order_without_times(
    staging: Staging,
    histories: Histories,
    how: Arrangement,
    by_feedback: bool,
    report: ImportReport,
) -> None:
    """File order, unless it would hold out each user's least or most liked items."""
    column = how.feedback if by_feedback else how.sorted_by
    if how.order == "file" or not (how.order or column):
        report.remark("The log has no times, so each user's events are taken in file order.")
        if not how.order and _follows_ids(histories):
            report.remark(
                "Each user's rows follow the items' ids.",
                Remedy("order", "shuffled", "If that is not the order in which they happened"),
            )
        return
    order = np.arange(len(histories.events["user"]))
    _break_ties(staging, histories, order, untimed=True)
    for name in histories.events.keys() - {"user", "item", "time"}:
        histories.events[name] = histories.events[name][order]
    if how.order:
        report.remark(
            "The log has no times, so each user's events are shuffled, the same way every time."
        )
        return
    report.remark(
        f"The rows are sorted by '{column}', which is no order of time, so each user's events are "
        "shuffled.",
        Remedy("order", "file", "To keep the file's order"),
    )


def _follows_ids(histories: Histories) -> bool:
    users, items = (histories.events[name][:_CHUNK] for name in ("user", "item"))
    ids = histories.items.take(items)
    if pc.match_substring_regex(ids, r"^\d{1,15}$").false_count == 0:
        items = ids.cast(pa.int64()).to_numpy()
    return len(histories.users) > 1 and len(users) >= 100 and is_sorted(users, items.astype(float))


def _numbered(staging: Staging, column: str, order: str) -> tuple[pa.Array, np.ndarray]:
    """The distinct ids in the given order, and each event's position among them."""
    # DuckDB partitions its hash tables, so unlike Arrow's they stay quick at millions of ids.
    staging.sql.execute(
        f"""CREATE OR REPLACE TABLE ids AS SELECT id FROM
            (SELECT DISTINCT "{column}" AS id FROM events) ORDER BY {order}"""
    )
    positions = np.empty(staging.n_events, np.int32)
    joined = staging.sql.sql(f'SELECT row, ids.rowid FROM events JOIN ids ON "{column}" = id')
    for batch in joined.to_arrow_reader(_CHUNK):
        positions[batch[0].to_numpy()] = batch[1].to_numpy()
    return staging.sql.table("ids").to_arrow_table()[0].combine_chunks(), positions


def _by_time(times: np.ndarray, step: int, listed: bool) -> np.ndarray:
    """Rows by time, the untimed first. With a `step` of -1, ties go from the file's end up."""
    times = np.nan_to_num(times, nan=-np.inf)
    if step < 0:
        return len(times) - 1 - np.argsort(times[::-1], stable=True)
    return np.argsort(times, stable=listed or step > 0)


def _by_user(users: np.ndarray, within: np.ndarray | None) -> np.ndarray:
    """Rows by user, and for each user in the order `within` (by default, the file's)."""
    keys = (users if within is None else users[within]).astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys))
    keys.sort()
    ranks = keys.astype(np.int32)  # the low half
    return ranks if within is None else within[ranks].astype(np.int32)


def _break_ties(
    staging: Staging, histories: Histories, order: np.ndarray, *, untimed: bool
) -> None:
    """Order a user's events of the same time by a hash, in the histories and in `order`.

    File order and item id both correlate with popularity, so neither may decide the split.
    """
    users, items, times = (histories.events[name] for name in ("user", "item", "time"))
    same = (users[1:] == users[:-1]) & ((times[1:] == times[:-1]) | (np.isnan(times[1:]) & untimed))
    follows = np.concatenate([[False], same])
    tied = np.flatnonzero(follows | np.concatenate([same, [False]]))
    groups = np.cumsum(~follows[tied])
    cuts = np.searchsorted(groups, groups[_CHUNK::_CHUNK])
    for at, group in zip(np.split(tied, cuts), np.split(groups, cuts), strict=True):
        pairs = pa.table(
            {"u": histories.users.take(users[at]), "i": histories.items.take(items[at])}
        )
        hashes = staging.sql.from_arrow(pairs).select(f"{stable_hash('u || chr(9) || i')} AS hash")
        moved = at[np.lexsort((order[at], hashes.fetchnumpy()["hash"], group))]
        order[at] = order[moved]
        items[at] = items[moved]


def _superseded(histories: Histories, repeats: Repeats) -> np.ndarray:
    """All but the latest event of each user and item, which takes over the others' feedback."""
    pairs = histories.events["user"].astype(np.int64)
    pairs *= len(histories.items)
    pairs += histories.events["item"]
    order = np.argsort(pairs, kind="stable")
    pairs.sort(kind="stable")
    superseded = np.zeros(len(pairs), bool)
    superseded[order[:-1][pairs[1:] == pairs[:-1]]] = True
    if repeats != "latest":
        _combine(histories.events, order, np.flatnonzero(np.diff(pairs, prepend=-1)), repeats)
    return superseded


def _combine(
    events: dict[str, np.ndarray], order: np.ndarray, starts: np.ndarray, repeats: Repeats
) -> None:
    """`order` has the events of each user and item together, from each of `starts` on."""
    latest = order[np.append(starts[1:], len(order)) - 1]
    values = events["rating"][order]
    if repeats == "known":
        givens = {
            ("rating",): ~np.isnan(values),
            ("review", "review_hash"): events["review"][order] >= 0,
        }
        for names, given in givens.items():
            last = np.maximum.reduceat(np.where(given, np.arange(len(order)), -1), starts)
            for name in names:
                events[name][latest[last >= 0]] = events[name][order[last[last >= 0]]]
        return
    combined = np.fmax.reduceat(values, starts)
    if repeats == "sum":
        totals = np.add.reduceat(np.nan_to_num(values), starts).round(6)
        combined = np.where(np.isnan(combined), np.nan, totals)
    events["rating"][latest] = combined


def _require_minimums(histories: Histories, selection: Selection, report: ImportReport) -> None:
    """Drop sparse users and items in turn until both minimums hold (the k-core).

    Events that are marked as held out don't count, or they would decide what stays in training.
    """
    minimums = {"user": selection.min_user_events, "item": selection.min_item_events}
    changed = max(minimums.values()) > 1
    while changed:
        changed = False
        for column, least in minimums.items():
            positions = histories.events[column]
            counted = ~histories.events["held_out"] if "held_out" in histories.events else None
            sparse = (np.bincount(positions, counted) < least)[positions] & (least > 1)
            reason = f"the {column} has fewer than {least} events"
            changed |= histories.drop(sparse, report, "dropped", reason)
    if not len(histories.events["user"]):
        raise Fixable(
            f"No events are left once every user needs {minimums['user']} and every item "
            f"{minimums['item']}.",
            *(
                Remedy(f"min_{column}_events", when=f"To ask less of each {column}")
                for column, least in minimums.items()
                if least > 1
            ),
        )


def _draw_users(histories: Histories, selection: Selection, report: ImportReport) -> None:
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
