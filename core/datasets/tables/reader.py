"""Reads a table that fits in memory, such as a ranking, by the roles that its kind declares.

An import takes the same steps with the same parts, but a batch at a time.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain import Remedy, TraitscopeError
from ...domain.wording import count, listed
from ..formats.table import HEAD_ROWS, SourceTable, key
from ..report import names_text
from ..texts import tidy_ids
from ..values.numbers import DECIMALS, decimal_mark, read_numbers
from .asking import cannot_tell, if_so, no_such_column
from .joins import Joined, joined
from .options import NO_COLUMN, ReadOptions
from .parts import Whole, gather
from .roles import Columns, Role, assign, columns_named
from .rows import are_floats, without_point
from .shapes.lists import ListNames, list_columns
from .shapes.recognising import shaped
from .shapes.reshaped import Reshaped, view_remarks
from .sources import Source, frames_and_files, tables_in

Guess = Callable[[Whole, Columns], Columns]
"""Gives columns to the roles that have none, going by the values alone."""


@dataclass(frozen=True)
class TableKind:
    """What a kind of table declares: its `roles`, and the ones that it `needs`.

    Each need is a group of roles, of which one is enough. `by_values` settles the roles of a table
    without a header, and for one with a header only suggests them. `complete` then has the last
    word, with all the rows in view. `lists` names the lists whose entries are its items. A
    `listing` may be a single column.
    """

    roles: Sequence[Role]
    needs: Sequence[Sequence[str]]
    by_values: Guess
    complete: Callable[[Whole, Columns, Mapping[str, str]], Columns] | None = None
    lists: ListNames | None = None
    listing: bool = False
    first_id: int = 1  # of a matrix that has no ids

    @property
    def role_names(self) -> list[str]:
        """The names of the roles, as `--columns` takes them."""
        return [role.name for role in self.roles]

    def missing(self, columns: Columns, told: Mapping[str, str]) -> list[Sequence[str]]:
        """List the needs that are not met. Leaving out one of several roles waives its need."""
        unmet = [need for need in self.needs if not set(need) & set(columns)]
        return [need for need in unmet if len(need) == 1 or told.get(need[0]) != ""]


@dataclass
class Reading:
    """A table that has been read, with the column of each role and notes for its user.

    Among `several` files of one command, its remedies name the file that they are for.
    """

    table: Whole
    kind: TableKind
    columns: Columns
    options: ReadOptions
    several: bool = False
    notes: list[str] = field(default_factory=list)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def column(self, role: str) -> str:
        """The name of a role's column."""
        return self.columns[role][0]

    def texts(self, role: str) -> pd.Series:
        """A role's cells, without surrounding spaces."""
        return self.table.cells[self.column(role)]

    def ids(self, role: str) -> pd.Series:
        """A role's cells as ids, tidied as an import tidies them."""
        ids = tidy_ids(self.table.array(self.column(role)))
        return pd.Series(without_point(ids) if are_floats(ids) else ids, dtype="str")

    def numbers(self, role: str, *, words: bool = False) -> np.ndarray:
        """A role's cells as numbers, or NaN. With `words`, stars and "yes" are numbers too."""
        texts = self.table.array(self.column(role))
        mark = DECIMALS.get(self.options.decimal) or decimal_mark(_some(texts))
        where = f"column '{self.column(role)}' of {self.table.name}"
        return read_numbers(texts, mark, where, words=words)

    @property
    def unused(self) -> list[str]:
        """The file's columns that have no role."""
        used = {name for names in self.columns.values() for name in names}
        return [name for name in self.table.own_columns if name not in used]

    @property
    def missing(self) -> list[Sequence[str]]:
        """The needs that are not met."""
        return self.kind.missing(self.columns, _waived(self.table.shape) | self.options.told)

    def remedy(self, columns: Mapping[str, str], when: str = "") -> Remedy:
        """Make the remedy that gives these roles their columns, in this file."""
        prefix = f"{self.table.name}:" if self.several else ""
        remedy = if_so({prefix + role: name for role, name in columns.items()})
        return replace(remedy, when=when) if when else remedy

    def check(self) -> None:
        """Refuse a table that has no rows or lacks a role that it needs."""
        table = self.table
        if isinstance(table.shape, Reshaped) and table.shape.doubt:
            raise table.shape.doubt
        if table.cells.empty:
            raise TraitscopeError(f"{table.name} has no rows.")
        if missing := self.missing:
            roles = [" or ".join(need) for need in missing]
            raise cannot_tell(table.shape, roles, *self._remedies())

    def _remedies(self) -> list[Remedy]:
        """Offer the columns that the values suggest, but only if they meet every need."""
        names = self.kind.lists
        lists = list_columns(self.table, names) if names and names.only_lists else []
        if lists and "item" not in self and "user" in self:
            return [self.remedy({"item": name}) for name in lists]
        guessed = self.kind.by_values(self.table, self.columns)
        offered = {role: names[0] for role, names in guessed.items() if role not in self.columns}
        offered = {role: name for role, name in offered.items() if self._is_needed(role)}
        unmet = replace(self, columns=guessed).missing
        if not unmet:
            return [self.remedy(offered)]
        [role, *alternatives] = unmet[0]
        if len(unmet) > 1 or not alternatives:
            return []
        condition = f"{self.remedy(offered).when}, and" if offered else "If"
        when = f"{condition} the order of the rows is the {role}"
        return [self.remedy(offered | {role: NO_COLUMN}, when)]

    def _is_needed(self, role: str) -> bool:
        return any(role in need for need in self.kind.needs)


def read(
    source: Source,
    name: str,
    kind: TableKind,
    options: ReadOptions | None = None,
    *,
    several: bool = False,
) -> Reading:
    """Read a source, and give its columns their roles. `Reading.check` says if that is enough.

    Where the options are for `several` files, a column that this one lacks is for another.
    """
    options = _for_file(options or ReadOptions(), name, kind)
    names = {usual for role in kind.roles for usual in role.names}
    frames, files = frames_and_files([source])
    tables = frames or tables_in(files, options.hints(names, listing=kind.listing))
    tables = joined(tables, options.told, on_items=kind.listing)
    if kind.lists:
        tables = [shaped(table, options.told, kind.lists, kind.first_id) for table in tables]
    table = gather(name, tables, lambda one: _fitness(one, kind, options.told))
    told = _told_of(table, options.told, lenient=several)
    columns = assign(table, kind.roles, _settled(table.shape) | told)
    notes = list(table.notes)
    if isinstance(table.shape, Joined):
        notes += view_remarks(table.shape)
    if not table.headed and not table.cells.empty:
        guessed = kind.by_values(table, columns)
        guessed = {role: found for role, found in guessed.items() if told.get(role) != ""}
        if guessed != columns and not (kind.listing and len(table.columns) == 1):
            roles = ", ".join(f"{role}={found[0]}" for role, found in guessed.items())
            notes.append(f"{name} has no header, so its columns were taken as {roles}.")
        columns = guessed
    reading = Reading(table, kind, columns, replace(options, columns=told), several, notes)
    if kind.complete and not reading.missing and not table.cells.empty:
        reading.columns = kind.complete(table, columns, told)
    if unused := reading.unused:
        notes.append(f"{name}: {count(len(unused), 'column')} not used: {names_text(unused)}.")
        if free := [role for role in kind.role_names if role not in reading.columns]:
            notes[-1] += f" --columns can give one the role of {listed(free, 'or')}."
    return reading


def _for_file(options: ReadOptions, name: str, kind: TableKind) -> ReadOptions:
    """The options with the roles that are for this file, of which its own come first."""
    general = {role: column for role, column in options.columns.items() if ":" not in role}
    own = {
        role.removeprefix(f"{name}:"): column
        for role, column in options.columns.items()
        if role.startswith(f"{name}:")
    }
    roles = kind.role_names
    return replace(options, columns={r: c for r, c in (general | own).items() if r in roles})


def _settled(table: SourceTable) -> dict[str, str]:
    """The roles that a table's shape settles."""
    roles = table.roles if isinstance(table, Reshaped) else {}
    return {role: name for role, name in roles.items() if name}


def _waived(table: SourceTable) -> dict[str, str]:
    """The entries of a list are in order, so they need no rank."""
    return {"rank": ""} if isinstance(table, Reshaped) and table.in_order else {}


def _told_of(table: Whole, told: Mapping[str, str], *, lenient: bool) -> dict[str, str]:
    """What the user said of this table's columns. A list that they named has become its entries."""
    lists = table.shape.lists if isinstance(table.shape, Reshaped) else []
    found = {}
    for role, name in told.items():
        if role == "item" and name and any(key(name) == key(one) for one in lists):
            found[role] = _settled(table.shape)[role]
        elif not name or columns_named(table, name):
            found[role] = name
        elif not lenient:
            raise no_such_column([table.shape], role, name)
    return found


def _fitness(table: SourceTable, kind: TableKind, told: Mapping[str, str]) -> tuple[bool, int]:
    """Whether a table may be of this kind, and how many roles it is seen to have."""
    columns = assign(table, kind.roles, _settled(table) | dict(told))
    return not kind.missing(columns, _waived(table) | dict(told)), len(columns)


def _some(texts: pa.Array) -> list[str]:
    return list(texts.unique()[:HEAD_ROWS].to_pylist())
