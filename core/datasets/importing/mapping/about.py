"""What a table or a column is about, where names alone would mislead."""

import re

import pyarrow.compute as pc

from ...formats.table import SourceTable, key
from ...tables import facts, sample
from ...tables.names import ID_ENDING, PEOPLE, is_demographic
from .layouts import is_export
from .table_plan import TableMapping

_PEOPLE_FILE = re.compile(rf"(?<![a-z])({'|'.join(PEOPLE.split())}|people)s?\W*(\.\w+)*$", re.I)
_WISH_LIST = re.compile(r"(watch|wish)[ _-]?list|(?<![a-z])to[ _-]?(read|watch)|watch[ _-]?later")
_RETURNS = re.compile(r"(?<![a-z])(returns|returned|refunds|cancellations)(?![a-z])")
_TITLE_LENGTH = 80


def is_about_people(guess: TableMapping) -> bool:
    """Whether a table lists users, as `users.csv` with `id` and `name` does, and not items."""
    table = guess.table
    if not table.headed:
        return bool(_PEOPLE_FILE.search(table.name))
    if "item" in guess.columns and guess.columns["item"] != guess.columns.get("title"):
        return False
    personal = sum(map(is_demographic, table.columns)) > 1 or table.column("email")
    return bool("user" in guess.columns or personal or _PEOPLE_FILE.search(table.name))


def lists_people(guess: TableMapping) -> bool:
    """Whether a table only passes for a log because each of its users has a name."""
    users = guess.columns.get("user")
    if not users or key(guess.spelled("item")) != "name":
        return False
    return sample.is_unique(guess.table, users[0])


def is_of_other_things(item_key: str, item: str) -> bool:
    """Whether a table's ids are of another kind than the items: albums' ids may match tracks'."""
    ids = all(ID_ENDING.search(key(name)) for name in (item_key, item))
    return ids and facts.names_another_thing(item_key, item)


def is_catalogue(guess: TableMapping) -> bool:
    """Whether a table has one titled row for each item, even if it names a user who posted it."""
    columns = guess.columns
    if "rating" in columns or not {"item", "title"} <= set(columns):
        return False
    if is_export(guess.table):
        return False
    ids = sample.cells(guess.table, columns["item"][0] if guess.table.headed else "1")
    return len(ids.unique()) == len(ids) and not (guess.one_person and "time" in columns)


def is_wish_list(guess: TableMapping) -> bool:
    """Whether a table is a wish list. Only its name tells Letterboxd's from the films watched."""
    name = guess.table.name.lower().rpartition("/")[2]
    return bool(_WISH_LIST.search(name)) and not {"kind", "label", "amount"} & set(guess.columns)


def is_of_returns(guess: TableMapping) -> bool:
    """Whether a table's name says that it lists returns, and no column says otherwise."""
    name = guess.table.name.lower().rpartition("/")[2]
    mixed = re.search(r"sales|orders?[ _-]*(and|with|&)|purchases|with", name)
    return bool(_RETURNS.search(name)) and not mixed and "kind" not in guess.columns


def describes_event(mapping: TableMapping, role: str) -> bool:
    """Whether a column is about the event (a headline, the year of purchase) or its user."""
    table = mapping.table
    (column, *_) = mapping.columns[role]
    if key(column) == "year" and table.column("month"):
        return True
    if mapping.one_person:  # an item that recurs with another year is a remake
        return False
    if key(column) == "name" and "user" in mapping.columns:
        repeated, varying = sample.variation(table, mapping.columns["user"][0], column)
        if repeated and not varying:
            return True
    repeated, varying = sample.variation(table, mapping.columns["item"][0], column)
    return role != "price" and varying > max(1, repeated / 2)


def unnamed_item_id(mapping: TableMapping) -> str:
    """Find a column that identifies items: each value has one title, and a few titles have more."""
    table = mapping.table
    title = mapping.columns["item"][0]
    titles = len(sample.distinct(table, title))
    for name in mapping.free:
        if titles < len(sample.distinct(table, name)) <= 1.5 * titles:
            repeated, varying = sample.variation(table, name, title)
            if repeated >= 3 and not varying:
                return name
    return ""


def reads_as_title(table: SourceTable, column: str) -> bool:
    """Whether a column's values are titles, as a shop's column of descriptions often is."""
    lengths = pc.utf8_length(table.head([column])[column])
    return 0 < (pc.max(lengths).as_py() or 0) <= _TITLE_LENGTH
