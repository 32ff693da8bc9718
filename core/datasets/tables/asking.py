"""The refusals with which the reader asks, when it can't tell which column plays a role."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from ...domain import Fixable, Remedy
from ...domain.wording import listed
from ..formats.table import SourceTable
from . import sample
from .names import is_demographic
from .shapes.reshaped import Reshaped

_COLUMNS_SHOWN = 25
_LONGEST = 30


def columns_text(table: SourceTable) -> str:
    """Show a file's own columns, each with a sample value. A demographic column gets none."""
    while isinstance(table, Reshaped):
        table = table.source
    sample.searched(table)
    shown = [_with_sample(table, name) for name in table.columns[:_COLUMNS_SHOWN]]
    if more := len(table.columns) - len(shown):
        shown.append(f"{more:,} more")
    opening = "Its columns are" if table.headed else "It has no header, so its columns are"
    return f"{opening} {listed(shown)}."


def cannot_tell(
    table: SourceTable, missing: Sequence[str], *remedies: Remedy, reason: str = ""
) -> Fixable:
    """Make the refusal for a table in which these roles have no column."""
    roles = listed((f"the {role}" for role in missing), "or")
    opening = f"Can't tell which column of {table.name} holds {roles}."
    return Fixable(" ".join(filter(None, [opening, columns_text(table), reason])), *remedies)


def if_so(columns: Mapping[str, str]) -> Remedy:
    """Offer the columns that the values suggest, on the condition that the user agrees."""
    claims = [f"'{name}' holds the {role.rpartition(':')[2]}" for role, name in columns.items()]
    return Remedy("columns", dict(columns), f"If {listed(claims)}")


def no_such_column(tables: Iterable[SourceTable], role: str, name: str) -> Fixable:
    """Make the refusal for a column that the user named and that no table has."""
    tables = list(tables)
    sentences = [f"There is no column '{name}' for the {role}."]
    for table in tables[:3]:
        sentences.append(table.remark if isinstance(table, Reshaped) else "")
        sentences.append(f"{table.name}: {columns_text(table)}")
    names = [column for table in tables for column in table.columns if not is_demographic(column)]
    close = get_close_matches(name, names, 1, 0.75)
    remedies = [if_so({role: column}) for column in close]
    return Fixable(" ".join(filter(None, sentences)), *remedies)


def _with_sample(table: SourceTable, name: str) -> str:
    label = f"'{name[:60]}'"
    if is_demographic(name):
        return label
    values = sample.filled(table, name)
    if not len(values):
        return f"{label} (empty)"
    value = " ".join(values[0].as_py().split())
    if len(value) > _LONGEST:
        value = value[:_LONGEST] + "…"
    return f"{label} ({value})"
