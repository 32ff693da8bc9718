"""A table with no user column: one person's export, or a log whose user went unrecognised?"""

import re

import numpy as np

from ...formats.table import Table, key
from . import sample
from .columns import KNOWN_NAMES, Columns, is_demographic

ONE_PERSON = "me"  # their user id

# The columns that give away a service's export of one account.
_EXPORTS = {
    "IMDb export": {"const", "yourrating"},
    "Goodreads export": {"bookid", "myrating", "exclusiveshelf"},
    "Letterboxd export": {"name", "letterboxduri"},
}
# These repeat in anybody's own records, and never name a person.
_IMPERSONAL = re.compile(
    r".*(type|format|status|shelf|shelves|tags?|genres?|language|device|platform|rating|votes|"
    r"runtime|duration|length|pages|year|season|episode|count|series|album(name)?|currency)|"
    r"rewatch|binding|owned|mood|pace|liked|favou?rite|shuffle|skipped|offline|reason(start|end)"
)
_NO_ID = rf"{sample.DATE}|^-?\d+[.,]\d*[1-9]\d*$|^\d+:\d\d|^https?:|^(?i:true|false|yes|no)$"


def export_name(table: Table) -> str:
    keys = set(map(key, table.columns))
    return next((name for name, telling in _EXPORTS.items() if telling <= keys), "")


def is_one_persons(table: Table, columns: Columns) -> bool:
    """Whether the rows record what somebody did, and nothing suggests a second person."""
    if not table.headed or "item" not in columns:
        return False
    if export_name(table) and not _is_crowded(table, columns):
        return not any(is_shared(table, columns, name) for name in possible_users(table, columns))
    return (
        _has_events(table, columns)
        and not possible_users(table, columns)
        and not _is_crowded(table, columns)
        and not any(is_demographic(name) and key(name) != "country" for name in table.columns)
    )


def possible_users(table: Table, columns: Columns) -> list[str]:
    """The columns whose values could be users' ids, the likeliest first."""
    taken = {name for role, names in columns.items() for name in names if role != "brand"}
    found = []
    for name in sample.searched(table):
        if name in taken or _IMPERSONAL.fullmatch(key(name)):
            continue
        values, rows = sample.filled(table, name), len(sample.cells(table, name))
        count = len(values.unique())
        if count < 2 or len(values) < rows / 2 or sample.share(table, name, _NO_ID) > 0.5:
            continue
        repeated, varying = sample.variation(table, columns["item"][0], name)
        of_the_item = repeated >= 3 and not varying
        unknown = key(name) not in KNOWN_NAMES - {"id"} and count < len(values) and not of_the_item
        if unknown or is_shared(table, columns, name):
            found.append((-varying, count == len(values), -count, name))
    return [name for *_, name in sorted(found)]


def is_shared(table: Table, columns: Columns, name: str) -> bool:
    """Whether many items recur under several of a column's values, as they do among users."""
    item = columns["item"][0]
    return sample.variation(table, item, name)[1] > max(len(sample.distinct(table, item)) / 4, 1)


def _has_events(table: Table, columns: Columns) -> bool:
    """A table of items has no times, and any ratings in it are averages."""
    if {"time", "amount", "kind", "label"} & set(columns):
        return True
    if "rating" not in columns:
        return False
    ratings = sample.numbers(table, columns["rating"][0])
    return not np.any(ratings * 4 % 1 > 0)


def _is_crowded(table: Table, columns: Columns) -> bool:
    """One person seldom gives an item several ratings."""
    return "rating" in columns and is_shared(table, columns, columns["rating"][0])
