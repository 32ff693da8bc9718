"""What every shape has in common."""

from collections.abc import Sequence

from ....domain import Fixable
from ...formats.table import SourceTable


class View(SourceTable):
    """A table that is made from another, its `source`. `remark` tells the user how."""

    remark = ""

    def __init__(self, source: SourceTable, columns: Sequence[str]) -> None:
        super().__init__(source.name, columns, source.file)
        self.source = source


class Reshaped(View):
    """A view with one item in each row. `roles` are the columns that its shape settles.

    `left_out` are the source's columns that the view lacks. A `doubt` stops the reading.
    """

    doubt: Fixable | None = None
    in_order = True  # whether the order of a user's rows may be that of time or of rank

    def __init__(self, source: SourceTable, columns: Sequence[str], roles: dict[str, str]) -> None:
        super().__init__(source, columns)
        self.roles = roles
        self.left_out: list[str] = []
        self.lists: list[str] = []  # the source's columns that the items came from


def view_remarks(table: SourceTable) -> list[str]:
    """Say how a table was made from the one in the file."""
    if not isinstance(table, View):
        return []
    return [*view_remarks(table.source), *filter(None, [table.remark])]
