"""Which column plays which role. A name proposes a role, and the values must bear it out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..formats.table import SourceTable, key
from . import sample

Columns = dict[str, tuple[str, ...]]
"""The columns of each role. Of several, the first that has a value counts."""

Fact = Callable[[SourceTable, str, Columns], bool]
"""Whether something holds of a column, given the roles that are settled already."""


@dataclass(frozen=True)
class Role:
    """A part that a column can play, such as the user.

    `names` are the keys of its usual names, the likeliest first. A column must meet all the
    `facts` to be guessed, and one that is `unlikely` is guessed only for want of another. A
    `nested` role is also found by the last part of a name such as `input.userId`.
    """

    name: str
    names: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    unlikely: Fact | None = None
    nested: bool = False

    def fits(self, table: SourceTable, column: str, columns: Columns) -> bool:
        """Whether a column's values allow it this role. An empty column has no role."""
        if sample.is_empty(table, column):
            return False
        return all(fact(table, column, columns) for fact in self.facts)

    def candidates(self, table: SourceTable, free: Iterable[str], columns: Columns) -> list[str]:
        """List those of the `free` columns that could play the role, the likeliest first."""
        named = self.named(free)
        if named:
            sample.searched(table)
        found = [name for name in named if self.fits(table, name, columns)]
        if len(found) > 1 and (unlikely := self.unlikely):
            found.sort(key=lambda name: unlikely(table, name, columns))
        return found

    def named(self, columns: Iterable[str]) -> list[str]:
        """List the columns that have one of the role's names, the likeliest first."""
        columns = list(columns)
        by_key: dict[str, str] = {}
        for column in columns:
            by_key.setdefault(key(column), column)
        for column in columns if self.nested else ():
            by_key.setdefault(key(column.rpartition(".")[2]), column)
        return list(dict.fromkeys(by_key[name] for name in self.names if name in by_key))


def assign(table: SourceTable, roles: Sequence[Role], told: Mapping[str, str]) -> Columns:
    """Give each role its column: the one that was `told`, or else its likeliest candidate."""
    columns: Columns = {}
    for role in roles:
        if told.get(role.name) and (found := columns_named(table, told[role.name])):
            columns[role.name] = found
    for role in roles:
        if role.name in columns or told.get(role.name) == "":
            continue
        if likely := role.candidates(table, free_columns(table.columns, columns), columns):
            columns[role.name] = (likely[0],)
    return columns


def free_columns(names: Iterable[str], columns: Columns) -> list[str]:
    """List those of the named columns that have no role."""
    taken = {name for group in columns.values() for name in group}
    return [name for name in names if name not in taken]


def columns_named(table: SourceTable, name: str) -> tuple[str, ...]:
    """Find the column that a user named, or two joined by a plus: a date and a time of day."""
    if found := table.column(name):
        return (found,)
    parts = [table.column(part) or "" for part in name.split("+")]
    return tuple(parts) if all(parts) else ()
