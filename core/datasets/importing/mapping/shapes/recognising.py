"""Which tables need laying out again."""

from collections.abc import Callable, Mapping

from ....formats.table import SourceTable
from .. import sample
from .lines import ItemLines, as_lines
from .lists import as_entries
from .matrices import Matrix, as_matrix

_SPLITS = ("train", "val", "dev", "test")


def reshape(
    tables: list[SourceTable], told: Mapping[str, str], is_log: Callable[[SourceTable], bool]
) -> list[SourceTable]:
    """Lay out again each table that holds many events in a row.

    Beside a plain log, a table of numbers or lists describes the items, so it stays as it is.
    """
    plain = [t for t in tables if t.headed and is_log(t) and not as_entries(t, told)]
    if plain:
        return [t if t in plain or not is_log(t) else as_entries(t, told) or t for t in tables]
    shaped = [_shaped(table, told, tables) for table in tables]
    if any(t in tables and is_log(t) and sample.repeats(t, t.columns[0]) for t in shaped):
        return [
            old if isinstance(new, ItemLines | Matrix) else new
            for old, new in zip(tables, shaped, strict=True)
        ]
    if not any(isinstance(table, ItemLines) for table in shaped):
        return shaped
    # The lines of a test file may be too short to tell by themselves.
    shaped = [
        ItemLines(t) if t in tables and not t.headed and _split(t) >= 0 else t for t in shaped
    ]
    return sorted(shaped, key=_split)


def _shaped(table: SourceTable, told: Mapping[str, str], tables: list[SourceTable]) -> SourceTable:
    others = (t for t in tables if t is not table and t.headed and sample.searched(t))
    first = 0 if any("0" in sample.distinct(t, sample.searched(t)[0]) for t in others) else 1
    return (
        as_matrix(table, told, first) or as_entries(table, told) or as_lines(table, told) or table
    )


def _split(table: SourceTable) -> int:
    name = table.name.rpartition("/")[2].lower()
    return next((n for n, split in enumerate(_SPLITS) if split in name), -1)
