"""What every shape has in common."""

from collections.abc import Sequence

from ....domain import Fixable
from ...formats.table import SourceTable


class Reshaped(SourceTable):
    """A view of `source`. `roles` are the columns that its shape settles, and `remark` explains it.

    `left_out` are the source's columns that the view lacks. A `doubt` stops the import.
    """

    remark = ""
    doubt: Fixable | None = None
    in_order = True  # whether the order of a user's rows may be that of time

    def __init__(self, source: SourceTable, columns: Sequence[str], roles: dict[str, str]) -> None:
        super().__init__(source.name, columns, source.file)
        self.source = source
        self.roles = roles
        self.left_out: list[str] = []
        self.lists: list[str] = []  # the source's columns that the items came from
