"""How one table is to be read, and what a format adds to that."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ....domain import Scale
from ...formats.table import Batch, Table
from .columns import ROLES, Columns


@dataclass
class TableMapping:
    """`columns` gives each role its columns, of which the first that has a value counts.

    `adjust` puts a format's quirks right, in a batch of texts keyed by role.
    """

    table: Table
    columns: Columns
    adjust: Callable[[Batch], Batch] | None = None
    one_person: bool = False

    @property
    def is_log(self) -> bool:
        return "item" in self.columns and ("user" in self.columns or self.one_person)

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.columns.values() for name in names))

    def spelled(self, role: str) -> str:
        joiner = "+" if role == "time" else " or "
        return joiner.join(self.columns.get(role, ()))


@dataclass
class Plan:
    """Which tables hold the events and the items. `others` were opened but are not used."""

    format: str
    events: list[TableMapping]
    items: list[TableMapping]
    others: list[Table] = field(default_factory=list)
    scale: Scale | None = None
    description: str = ""
    remarks: list[str] = field(default_factory=list)

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role that has one."""
        mappings = [*self.events, *self.items]
        found = ((role, [r.spelled(role) for r in mappings if role in r.columns]) for role in ROLES)
        return {role: names[0] for role, names in found if names}
