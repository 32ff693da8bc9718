"""Finds the columns that mark an order as cancelled, returned or refunded."""

import re
from collections.abc import Iterator

from ...formats.table import key
from ...tables import sample
from ...values.event_kinds import NOT_CHOSEN, EventKinds, usual_rank
from .table_plan import Check, TableMapping

_NAME = re.compile(
    r"(date(of)?)?(order|item|line|lineitem|payment|booking|purchase)?(is|was|has)?"
    r"(?P<act>return|refund|cancel|void|chargeback|storn|annul)(l?ed|l?ation|iert|o|ée?)?"
    r"(flag|yn|at|on|am|le|date|datum|dt|time|datetime|timestamp|ts)?(utc)?"
)
# Beside these, to return is what every borrower or traveller does.
_LOANS = re.compile(r"loan|borrow|lend|rent(al|ed)|^due|due$|checkedout|checkoutdate|depart|pickup")
_DATE_OR_ZERO = rf"{sample.DATE}|^(0|\d{{5,}})(\.\d+)?$"


def undoing_act(column: str) -> str:
    """Name what a column undoes, such as `cancel` for `Cancelled at`. Most undo nothing."""
    match = _NAME.fullmatch(key(column))
    return match["act"] if match else ""


def undoing_checks(mapping: TableMapping) -> Iterator[tuple[str, Check]]:
    """Yield each column that marks orders as undone, with how to read it."""
    table = mapping.table
    for name in filter(undoing_act, mapping.free):
        if sample.is_flag(table, name):
            yield name, "undone"
        elif _dates_an_undoing(mapping, name) and not _status_of(mapping, name):
            yield name, "undone on"
        elif any(usual_rank(word) == NOT_CHOSEN for word in sample.distinct(table, name)[:3]):
            yield name, "kind"


def overruled(mapping: TableMapping) -> Iterator[tuple[str, str]]:
    """Yield each column of return or cancellation dates, with a status column that denies it."""
    table = mapping.table
    for name in filter(undoing_act, mapping.free):
        if (status := _status_of(mapping, name)) and _dates_an_undoing(mapping, name):
            kinds = EventKinds(sample.distinct(table, status))
            words = sample.cells(table, status).filter(sample.dated(table, name)).unique()
            if any(kinds.rank(word) != NOT_CHOSEN for word in words.to_pylist()):
                yield name, status


def _dates_an_undoing(mapping: TableMapping, name: str) -> bool:
    """A date that most rows have is a deadline, or the end of a loan."""
    table = mapping.table
    returned = undoing_act(name) == "return"
    if len(sample.filled(table, name)) and sample.share(table, name, _DATE_OR_ZERO) < 0.9:
        return False
    statuses = (EventKinds(sample.distinct(table, n)) for n in mapping.columns.get("kind", ()))
    lent = any(_LOANS.search(key(n)) for n in table.columns) or any(s.loans for s in statuses)
    dated = sample.dated(table, name)
    return not (returned and lent) and dated.true_count < len(dated) * (0.5 if returned else 0.9)


def _status_of(mapping: TableMapping, name: str) -> str:
    """The column that tells of the same act in words, and so overrules a date."""
    act = undoing_act(name)
    checked = (n for n, c in mapping.checks.items() if c == "kind")
    for status in (*mapping.columns.get("kind", ()), *checked):
        if any(act in key(word) for word in sample.distinct(mapping.table, status)):
            return status
    return ""
