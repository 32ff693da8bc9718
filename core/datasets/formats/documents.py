"""The records in a JSON document that is one object, and not a list of records."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

from .table import key

Record = dict[str, Any]
_MOST_REMARKS = 3  # keys beside a list of records, such as `count` or `next`


def records_of(document: Record, names: Collection[str]) -> list[Record]:
    """List the records that an object holds. There are none if it is itself a record.

    `names` are the keys of likely columns, which tell an object of columns from one of users.
    """
    values = list(document.values())
    if {"columns", "data"} <= set(document) and _all(list, [document["columns"], document["data"]]):
        rows = [row for row in document["data"] if isinstance(row, list)]
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    named = [name for name in document if key(str(name)) in names]
    tables = [value for value in values if _is_records(value)]
    if named and (records := _from_columns(document)):
        return records
    if len(named) <= len(values) / 10 and _is_keyed(document) and not _is_nested(document, names):
        return _from_entries(document, names)
    groups = [value for value in values if isinstance(value, dict | list)]
    if len(groups) == 1 and isinstance(groups[0], dict) and _is_numbered(groups[0]):
        return _from_entries(groups[0], names) if _is_keyed(groups[0]) else []
    if not tables or len(values) - len(tables) > _MOST_REMARKS:
        return []
    # `{"user": 1, "items": [...]}` is one user's record, and `{"data": [...]}` only a wrapper.
    owned = any("user" in key(name) and not isinstance(document[name], list) for name in named)
    return [] if owned else max(tables, key=len)


def _all(kind: type, values: list[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _all(dict, value)


def _from_columns(document: Record) -> list[Record]:
    """pandas writes each column as a list, or as an object of its cells by row."""
    columns = list(document.values())
    if _all(list, columns) and len(set(map(len, columns))) == 1:
        rows = list(zip(*columns, strict=True))
        if not any(isinstance(cell, dict) for row in rows[:1] for cell in row):
            return [dict(zip(document, row, strict=True)) for row in rows]
    if _all(dict, columns) and all(column.keys() == columns[0].keys() for column in columns):
        return [{name: cells[row] for name, cells in document.items()} for row in columns[0]]
    return []


def _is_keyed(document: Record) -> bool:
    """Whether an object's keys are ids: each has a list or an object, and none is a wrapper's."""
    values = list(document.values())
    if not values or not (_all(list, values) or _all(dict, values)):
        return False
    records = any(map(_is_records, values))
    return _is_numbered(document) or not records or len(values) > _MOST_REMARKS


def _is_numbered(document: Record) -> bool:
    return all(any(map(str.isdigit, str(name))) for name in document)


def _is_nested(document: Record, names: Collection[str]) -> bool:
    """Whether an object is one record in groups, such as `input` and `output`."""
    groups = [value for value in document.values() if isinstance(value, dict)]
    named = any(key(str(name)) in names for group in groups for name in group)
    return named and not any(a.keys() & b.keys() for a, b in pairwise(groups))


def _from_entries(document: Record, names: Collection[str]) -> list[Record]:
    """Each key has the record of that id, the items of that user, or the users of that arm."""
    records = []
    for id_, value in document.items():
        if isinstance(value, dict) and any(key(str(name)) in names for name in value):
            records.append({"id": id_} | value)
        elif isinstance(value, dict) and _is_keyed(value):
            for user, items in value.items():
                records += [{"arm": id_} | record for record in _of_user(user, items)]
        else:
            records += _of_user(id_, value)
    return records


def _of_user(user: str, items: list[Any] | Record) -> list[Record]:
    """A user has a list of items, or a score for each."""
    if isinstance(items, list):
        return [{"user": user, "items": items}]
    return [{"user": user, "item": item, "score": score} for item, score in items.items()]
