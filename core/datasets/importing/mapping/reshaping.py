"""Which of an import's tables hold many events in a row, and so need laying out again."""

import re
from collections.abc import Callable, Mapping

from ...formats.table import SourceTable
from ...tables import sample
from ...tables.shapes.lines import ItemLines
from ...tables.shapes.lists import PLURAL, ListNames, as_entries
from ...tables.shapes.matrices import Matrix
from ...tables.shapes.recognising import shaped

_SPLITS = ("train", "val", "dev", "test")
_CHOSEN = ListNames(
    wanted=re.compile(
        rf".*({PLURAL}|hist(ory)?|basket|cart|seq(uence)?|purchases|bought|clicks|clicked(news)?|"
        r"watched|events|interactions|playlist)"
    ),
    unwanted=re.compile(r"neg|candidate|impression|shown|recommend|wish|watchlist|dislike|toread"),
)


def reshape(
    tables: list[SourceTable], told: Mapping[str, str], is_log: Callable[[SourceTable], bool]
) -> list[SourceTable]:
    """Lay out again each table that holds many events in a row.

    Beside a plain log, a table of numbers or lists describes the items, so it stays as it is.
    """

    def entries(table: SourceTable) -> SourceTable:
        return as_entries(table, told, _CHOSEN) or table

    if any(table.headed and is_log(table) and entries(table) is table for table in tables):
        return [entries(table) if is_log(table) else table for table in tables]
    views = [shaped(table, told, _CHOSEN, _first_id(table, tables)) for table in tables]
    plain = [view for view in views if view in tables]
    if any(is_log(table) and sample.repeats(table, table.columns[0]) for table in plain):
        return [
            table if isinstance(view, ItemLines | Matrix) else view
            for table, view in zip(tables, views, strict=True)
        ]
    if not any(isinstance(view, ItemLines) for view in views):
        return views
    # The lines of a test file may be too short to tell by themselves.
    short = [table for table in plain if not table.headed and _split(table) >= 0]
    return sorted((ItemLines(view) if view in short else view for view in views), key=_split)


def _first_id(table: SourceTable, tables: list[SourceTable]) -> int:
    """A matrix without ids counts from 0 if another table has that id."""
    for other in tables:
        names = sample.searched(other) if other is not table and other.headed else []
        if names and "0" in sample.distinct(other, names[0]):
            return 0
    return 1


def _split(table: SourceTable) -> int:
    name = table.name.rpartition("/")[2].lower()
    return next((n for n, split in enumerate(_SPLITS) if split in name), -1)
