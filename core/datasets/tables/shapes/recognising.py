"""Which tables need laying out again."""

from collections.abc import Mapping

from ...formats.table import SourceTable
from .lines import as_even_lines, as_lines
from .lists import ListNames, as_entries
from .matrices import as_matrix
from .numbered import as_numbered


def shaped(
    table: SourceTable, told: Mapping[str, str], lists: ListNames, first_id: int = 1
) -> SourceTable:
    """Lay a table out with one item in each row. A matrix without ids counts from `first_id`."""
    if lists.only_lists:
        return (
            as_entries(table, told, lists)
            or as_numbered(table, told, lists)
            or as_matrix(table, told, first_id)
            or as_lines(table, told)
            or as_even_lines(table, told)
            or table
        )
    return (
        as_matrix(table, told, first_id)
        or as_entries(table, told, lists)
        or as_numbered(table, told, lists)
        or as_lines(table, told)
        or table
    )
