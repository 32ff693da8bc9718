"""How one table is to be read, and what a format adds to that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from ....domain import Advice, Measure, Scale
from ...formats.table import Batch, SourceTable
from ...split import Split
from ...tables import sample
from ...tables.roles import Columns
from ...tables.shapes.reshaped import Reshaped
from .event_roles import ROLES

Check = Literal[
    "kind", "quantity", "money", "undone", "undone on", "invoice", "trailer", "autoplay"
]


class SplitPart(IntEnum):
    """A part of a log that came split."""

    TRAIN = 0
    VALIDATION = 1
    TEST = 2


@dataclass
class TableMapping:
    """How one table is read.

    `columns` gives each role its columns, of which the first that has a value counts. `adjust` puts
    a format's quirks right, in a batch of texts keyed by role.
    """

    table: SourceTable
    columns: Columns
    adjust: Callable[[Batch], Batch] | None = None
    one_person: bool = False
    wished: bool = False  # the whole file is a watchlist or the like
    returned: bool = False  # the whole file lists returns, beside a file of purchases
    part: SplitPart | None = None  # of the log's own split, which the whole file is
    part_column: str = ""  # names each row's part
    spare_time: str = ""  # the column for rows that lack a time
    # Columns without a role that can still show a row to be no choice.
    checks: dict[str, Check] = field(default_factory=dict)
    # Where titles are the ids: the titles that several items share, and the columns that part them.
    namesakes: frozenset[str] = frozenset()
    qualifiers: dict[str, str] = field(default_factory=dict)

    @property
    def is_log(self) -> bool:
        return "item" in self.columns and ("user" in self.columns or self.one_person)

    @property
    def wanted(self) -> list[str]:
        names = [name for names in self.columns.values() for name in names]
        more = filter(
            None, [self.part_column, self.spare_time, *self.checks, *self.qualifiers.values()]
        )
        return list(dict.fromkeys([*names, *more]))

    @property
    def free(self) -> list[str]:
        """The columns that could yet be given a role."""
        wanted = self.wanted
        return [name for name in sample.searched(self.table) if name not in wanted]

    @property
    def unused(self) -> list[str]:
        wanted = self.wanted
        gone = self.table.left_out if isinstance(self.table, Reshaped) else []
        return [*(name for name in self.table.columns if name not in wanted), *gone]

    def spelled(self, role: str) -> str:
        joiner = "+" if role in ("time", "label") else " or "
        return joiner.join(self.columns.get(role, ()))


@dataclass
class Plan:
    """Which tables hold the events and the items. `others` were opened but are not used.

    With a `measure`, the feedback is amounts in some `unit`, or kinds of event, and not ratings.
    """

    format: str
    events: list[TableMapping]
    items: list[TableMapping]
    others: list[SourceTable] = field(default_factory=list)
    scale: Scale | None = None
    measure: Measure | None = None
    unit: str = ""
    sorted_by: str = ""  # a column other than the feedback that the rows' order follows
    description: str = ""
    split: Split = field(default_factory=Split)
    remarks: list[Advice] = field(default_factory=list)

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role that has one."""
        mappings = [*self.events, *self.items]
        found = ((role, [r.spelled(role) for r in mappings if role in r.columns]) for role in ROLES)
        return {role: names[0] for role, names in found if names}

    @property
    def unused(self) -> dict[str, list[str]]:
        """The columns that are not read, by table."""
        found = {mapping.table.name: mapping.unused for mapping in (*self.events, *self.items)}
        found |= {table.name: list(table.columns) for table in self.others}
        return {table: names for table, names in found.items() if names}
