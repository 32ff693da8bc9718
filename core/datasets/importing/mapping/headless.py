"""The roles of the columns of a log that have no names, told by their places and their values."""

from ...formats.table import SourceTable
from ...tables import sample
from ...tables.roles import Columns
from ...values.event_kinds import EventKinds
from .signals import holds_kinds, is_heavy_tailed

_PLAIN, _WIDEST = 4, 8  # columns
_ASIN = r"^(B[0-9A-Z]{9}|\d{9}[\dX])$"
_REVIEWER = "^A[0-9A-Z]{8,}$"
_UUID = r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
_DATE = r"^(\d{4}[-/.]\d\d?[-/.]|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d? \pL{3,9},? \d{4})\d*\b"
_COORDINATE = r"^-?\d{1,3}\.\d{5,}$"


def event_columns(table: SourceTable, given: Columns, *, alone: bool = False) -> Columns:
    """Assign roles in the usual order of a log without a header: user, item, feedback, time.

    A log that is one person's `alone` has no user.
    """
    columns = dict(given)
    taken = {name for names in given.values() for name in names}
    free = [name for name in sample.searched(table) if name not in taken]
    if len(table.columns) > 2:
        for role, fits in (("time", _holds_dates), ("kind", holds_kinds)):
            if found := next((name for name in free if fits(table, name)), None):
                columns.setdefault(role, (found,))
                free.remove(found)
    free = [name for name in free if sample.share(table, name, _COORDINATE) < 0.9]
    if "user" not in given and (nested := _nested_names(table, free)):
        return {"brand": nested[:1], "item": nested[-1:]} | columns
    if alone:
        return {"item": (free[0],)} | columns if free else columns
    if not _take_ids(table, columns, free):
        return given
    for name in free:
        if role := _role_of(table, name, columns):
            columns.setdefault(role, (name,))
    if len(table.columns) <= _PLAIN or {"user", "item"} <= set(given):
        return columns
    telling = {"time", "kind"} & set(columns) and sample.repeats(table, columns["user"][0])
    return columns if telling and len(table.columns) <= _WIDEST else given


def _nested_names(table: SourceTable, free: list[str]) -> tuple[str, ...]:
    """Names that each belong to the one before, as artist, album and track do, name no user."""
    if len(free) < 3 or not all(sample.is_wordy(table, name) for name in free):
        return ()
    repeated, varying = sample.variation(table, free[1], free[0])
    spaced = sample.share(table, free[0], r"\S \S") > 0.2
    return tuple(free) if spaced and repeated and varying <= repeated / 10 else ()


def _take_ids(table: SourceTable, columns: Columns, free: list[str]) -> bool:
    """Move the user's and the item's column from `free` to `columns`, if there are such."""
    missing = [role for role in ("user", "item") if role not in columns]
    if (
        len(free) > len(missing) == 2
        and sample.counts_rows(table, free[0])
        and sample.repeats(table, free[1])
    ):
        del free[0]
    if len(free) < len(missing):
        return False
    if len(missing) == 2:
        first, second, *rest = free
        if sample.share(table, first, _ASIN) > 0.9 and sample.share(table, second, _REVIEWER) > 0.9:
            free[:2] = second, first
        elif rest and "time" not in columns and _is_time_before_item(table, second, rest):
            columns["time"] = (free.pop(1),)
    for role in missing:
        columns[role] = (free.pop(0),)
    if "item" not in missing:
        return True
    user = columns["user"][0]
    item = columns["item"][0]
    names = [name for name in free if sample.is_wordy(table, name)]
    ids = [name for name in (item, *free) if sample.share(table, name, _UUID) > 0.9]
    if names and item in ids and (len(ids) > 1 or _has_gaps(table, item)):
        # Last.fm: the ids of artists and tracks are often missing, but never their names.
        columns["item"] = (names[-1],)
        columns |= {"brand": (names[0],)} if len(names) > 1 else {}
        free[:] = [name for name in free if name not in names]
    spaced = any(sample.share(table, name, r"\S \S") for name in (user, item))
    return not spaced or sample.repeats(table, user)


def _role_of(table: SourceTable, name: str, columns: Columns) -> str:
    if sample.share(table, name, r"^\d{8,}(\.0+)?$") > 0.9:
        return "time"
    repeated, varying = sample.variation(table, columns["item"][0], name)
    if sample.is_wordy(table, name):
        own = len(sample.distinct(table, name)) > 0.9 * len(
            sample.distinct(table, *columns["item"])
        )
        return "title" if repeated and not varying and own else ""
    if not sample.is_numeric(table, name) or {"rating", "amount", "label"} & set(columns):
        return ""
    if len(table.columns) > _PLAIN and repeated and not varying:  # such as a category's number
        return ""
    if "kind" in columns:
        kinds = EventKinds(sample.distinct(table, columns["kind"][0]))
        return "amount" if kinds.owned_or_played else ""
    if is_heavy_tailed(table, name) and (varying or not repeated):
        return "amount"
    if sample.is_flag(table, name) and len(sample.distinct(table, name)) == 2:
        return "label"
    return "rating" if sample.share(table, name, r"^-?\d{1,3}([.,]\d+)?$") > 0.9 else ""


def _holds_dates(table: SourceTable, name: str) -> bool:
    return sample.share(table, name, _DATE) > 0.9


def _is_time_before_item(table: SourceTable, name: str, rest: list[str]) -> bool:
    timed = [n for n in (name, *rest) if sample.share(table, n, r"^1[0-9]{9}(\d{3})?$") > 0.99]
    return timed == [name] and len(sample.distinct(table, rest[0])) > 20


def _has_gaps(table: SourceTable, name: str) -> bool:
    return len(sample.filled(table, name)) < len(sample.cells(table, name))
