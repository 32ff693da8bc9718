"""A table with no user column: one person's export, or a log whose user went unrecognised?"""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from ....domain import Scale
from ...formats.table import SourceTable, key
from ...tables import sample
from ...tables.names import KNOWN_NAMES, is_demographic
from ...tables.roles import Columns
from .table_plan import Plan

ONE_PERSON = "me"  # their user id

# The columns that give away a service's export of one account.
_EXPORTS = {
    "IMDb export": {"const", "yourrating"},
    "Goodreads export": {"bookid", "myrating", "exclusiveshelf"},
    "Letterboxd export": {"name", "letterboxduri"},
    "Spotify export": {"msplayed", "spotifytrackuri", "reasonend"},
}
_SCALES = {
    "IMDb export": Scale(1.0, 10.0, 1.0),
    "Goodreads export": Scale(1.0, 5.0, 1.0),
    "Letterboxd export": Scale(0.5, 5.0, 0.5),
}
# Folders of Letterboxd's archive that have the same columns, but are not films that were watched.
_ASIDE = re.compile(r"(^|/)(deleted|orphaned|lists)/")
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


def export_name(table: SourceTable) -> str:
    """Name the service that exported a table, going by its columns. It is empty if unknown."""
    keys = set() if _ASIDE.search(table.name) else set(map(key, table.columns))
    return next((name for name, telling in _EXPORTS.items() if telling <= keys), "")


def refine(plan: Plan, told: Mapping[str, str]) -> None:
    """Adjust a plan for a known service's export of one person's history."""
    name = export_name(plan.events[0].table)
    if not name or not plan.events[0].one_person:
        return
    plan.format = name
    plan.scale = _SCALES.get(name)
    if name == "Letterboxd export" and "categories" not in told:
        for mapping in plan.events:  # its tags are about the viewing, such as "cinema"
            mapping.columns.pop("categories", None)


def is_one_persons(table: SourceTable, columns: Columns) -> bool:
    """Whether the rows record what somebody did, and nothing suggests a second person."""
    if not table.headed or "item" not in columns:
        return False
    if export_name(table):  # unless several people's were joined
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
        if count < 2 or len(values) < rows / 2 or sample.share(table, name, _NO_ID) > 0.5:
            continue
        repeated, varying = sample.variation(table, columns["item"][0], name)
        of_the_item = repeated >= 3 and not varying
        unknown = key(name) not in KNOWN_NAMES - {"id"} and count < len(values) and not of_the_item
        if unknown or is_shared(table, columns, name):
            found.append((-varying, count == len(values), -count, name))
    return [name for *_, name in sorted(found)]


def is_shared(table: SourceTable, columns: Columns, name: str) -> bool:
    """Whether many items recur under several of a column's values, as they do among users."""
    item = columns["item"][0]
    return sample.variation(table, item, name)[1] > max(len(sample.distinct(table, item)) / 4, 1)


def is_surely_user(table: SourceTable, columns: Columns, name: str) -> bool:
    """Whether a column must be the user: items recur under its values, or each has a long run."""
    repeated, varying = sample.variation(table, columns["item"][0], name)
    values = sample.filled(table, name)
    runs = 1 + pc.not_equal(values[1:], values[:-1]).true_count
    in_runs = runs == len(values.unique()) <= len(values) / 5
    return in_runs or is_shared(table, columns, name) or varying >= max(3, 0.8 * repeated)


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
