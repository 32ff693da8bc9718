"""The ids in a file of users, which a run can take as its cohort."""

import re
from dataclasses import replace
from pathlib import Path

from ..datasets import ReadOptions
from ..datasets.formats.files import EmptyFile
from ..datasets.tables import sample
from ..datasets.tables.names import PEOPLE
from ..datasets.tables.parts import Whole
from ..datasets.tables.reader import TableKind, read
from ..datasets.tables.roles import Columns
from ..datasets.tables.usual_roles import USER

_HEADINGS = ["id", "ids", "userids", *(f"{noun}s" for noun in PEOPLE.split())]


def _first_ids(table: Whole, columns: Columns) -> Columns:
    """A list of users starts with their ids, unless it numbers its rows first."""
    names = [name for name in table.columns if not sample.is_empty(table, name)]
    if len(names) > 1 and sample.counts_rows(table, names[0]):
        del names[0]
    return {"user": tuple(names[:1])} | columns if names else columns


_USER_LIST = TableKind(
    roles=[replace(USER, names=[*USER.names, *_HEADINGS])],
    needs=[("user",)],
    by_values=_first_ids,
    listing=True,
)


def read_user_ids(path: Path, options: ReadOptions | None, *, several: bool) -> list[str]:
    """Read the ids in a file, which may be none. With `several`, other files share the options."""
    try:
        reading = read(path, path.name, _USER_LIST, options, several=several)
    except EmptyFile:
        return []
    cells = reading.table.cells
    if cells.empty:
        return []
    reading.check()
    if len(cells) == 1 and not reading.table.headed:
        entries = re.findall(r"[^\s,;]+", " ".join(cells.iloc[0]))
        if all(re.search(r"\d", entry) for entry in entries):  # all the ids on one line
            return entries
    return list(filter(None, reading.ids("user")))
