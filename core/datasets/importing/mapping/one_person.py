"""A table with no user column: one person's export, or a log whose user went unrecognised?"""

import re

import numpy as np

from ...formats.table import SourceTable, key
from ...tables import facts, sample
from ...tables.names import KNOWN_NAMES, is_demographic
from ...tables.roles import Columns
from ...tables.usual_roles import USER
from .layouts import is_export

ONE_PERSON = "me"  # their user id

# These repeat in anybody's own records, and never name a person.
_IMPERSONAL = re.compile(
    r".*(type|format|status|shelf|shelves|tags?|genres?|language|device|platform|rating|votes|"
    r"runtime|duration|length|pages|year|season|episode|count|series|album(name)?|currency)|"
    r"rewatch|binding|owned|moods?|pace|liked|favou?rite|shuffle|skipped|offline|reason(start|end)"
)
_EXPORTED = re.compile(
    r"(additional)?authors?(lf)?|directors?|publisher|isbn\d*|bookshelves\w*|ownedcopies|spoiler|"
    r"privatenotes|originaltitle|description|recommended(for|by)|condition\w*|originalpurchase\w*|"
    r"conncountry|ipaddr\w*|useragent\w*|mastermetadata\w*|\w*episode\w*|offlinetimestamp"
)
_NO_ID = rf"{sample.DATE}|^-?\d+[.,]\d*[1-9]\d*$|^\d+:\d\d|^https?:|^(?i:true|false|yes|no)$"


def is_one_persons(table: SourceTable, columns: Columns) -> bool:
    """Whether the rows record what somebody did, and nothing suggests a second person."""
    if not table.headed or "item" not in columns:
        return False
    if USER.named(table.columns) and not is_export(table):  # its users' ids are missing
        return False
    if is_export(table):  # unless several people's were joined
        return all(_EXPORTED.fullmatch(key(name)) for name in possible_users(table, columns))
    return (
        _has_events(table, columns)
        and not possible_users(table, columns)
        and not is_crowded(table, columns)
        and not any(is_demographic(name) and key(name) != "country" for name in table.columns)
    )


def possible_users(table: SourceTable, columns: Columns) -> list[str]:
    """The columns whose values could be users' ids, the likeliest first."""
    # An `author` may have written the review, and not the item.
    taken = {name for names in columns.values() for name in names if key(name) != "author"}
    found = []
    for name in sample.searched(table):
        if name in taken or _IMPERSONAL.fullmatch(key(name)):
            continue
        values = sample.filled(table, name)
        rows = len(sample.cells(table, name))
        count = len(values.unique())
        if facts.differs_in_every_row(table, name, columns):
            continue
        if count < 2 or len(values) < rows / 2 or sample.share(table, name, _NO_ID) > 0.5:
            continue
        repeated, varying = sample.variation(table, columns["item"][0], name)
        of_the_item = repeated >= 3 and not varying
        unknown = key(name) not in KNOWN_NAMES - {"id"} and count < len(values) and not of_the_item
        if unknown or is_shared(table, columns, name):
            found.append((-varying, -count, name))
    return [name for *_, name in sorted(found)]


def is_shared(table: SourceTable, columns: Columns, name: str) -> bool:
    """Whether many items recur under several of a column's values, as they do among users."""
    item = columns["item"][0]
    return sample.variation(table, item, name)[1] > max(len(sample.distinct(table, item)) / 4, 1)


def is_surely_user(table: SourceTable, columns: Columns, name: str) -> bool:
    """Whether a column must be the user: items recur under its values, or each has a long run."""
    repeated, varying = sample.variation(table, columns["item"][0], name)
    if sample.comes_in_runs(table, name) or is_shared(table, columns, name):
        return True
    return varying >= max(3, 0.8 * repeated)


def _has_events(table: SourceTable, columns: Columns) -> bool:
    """A table of items has no times, and any ratings in it are averages."""
    if {"time", "amount", "kind", "label"} & set(columns):
        return True
    if "rating" not in columns:
        return False
    ratings = sample.numbers(table, columns["rating"][0])
    return not np.any(ratings * 4 % 1 > 0)


def is_crowded(table: SourceTable, columns: Columns) -> bool:
    """Whether items get several ratings too often for the table to be one person's."""
    return "rating" in columns and is_shared(table, columns, columns["rating"][0])
