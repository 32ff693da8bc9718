"""A table that is held whole in memory, gathered from all its parts."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...domain import TraitscopeError
from ...domain.wording import count
from ..formats.table import SourceTable, key
from ..formats.typed import Frame
from ..report import ImportReport, Tally, names_text
from . import sample
from .rows import TOTAL, asides, totals
from .shapes.reshaped import Reshaped

PART = "(file)"  # the column that names each row's part, where there are several


class Whole(Frame):
    """All the rows of a table as text, without blank rows and totals.

    `shape` is its first part as it was laid out, and `notes` say what was left out or guessed.
    """

    def __init__(
        self, name: str, cells: pd.DataFrame, shape: SourceTable, notes: list[str]
    ) -> None:
        super().__init__(name, cells)
        self.cells = cells
        self.shape = shape
        self.notes = notes
        self.headed = shape.headed

    @property
    def own_columns(self) -> list[str]:
        """The columns that the file has, including those that were never read."""
        left_out = self.shape.left_out if isinstance(self.shape, Reshaped) else []
        return [*self.shape.columns, *left_out]

    def array(self, column: str) -> pa.Array:
        """All the cells of a column."""
        return pa.table(self.cells[[column]])[0].cast(pa.string()).combine_chunks()


def gather(
    name: str, tables: list[SourceTable], fitness: Callable[[SourceTable], tuple[bool, int]]
) -> Whole:
    """Join the tables that have the fittest columns, as the parts of one.

    `fitness` says whether a table has all that is needed, and how many roles it has.
    """
    filled = [table for table in tables if sample.has_rows(table)] or tables[:1]
    groups = defaultdict(list)
    for table in filled:
        groups[table.headed, frozenset(map(key, table.columns))].append(table)
    merits = {layout: fitness(parts[0]) for layout, parts in groups.items()}
    parts = groups[max(merits, key=lambda layout: (merits[layout], len(groups[layout])))]
    rivals = [groups[layout][0].name for layout, (enough, _) in merits.items() if enough]
    if len(rivals) > 1:
        raise TraitscopeError(
            f"{name} holds tables with different columns: {names_text(rivals)}. Give each as a "
            "file of its own."
        )
    parts = [*parts, *(table for table in filled if _continues(table, parts[0]))]

    report = ImportReport()
    frames = [_cells(part, parts[0], report) for part in parts]
    if len(parts) > 1:
        frames = [one.assign(**{PART: part.name}) for one, part in zip(frames, parts, strict=True)]
    notes = [str(remark) for remark in report.remarks]
    for change in report.changes:
        if change.action == "dropped":
            notes.append(f"{name}: left out {count(change.count, 'row')}: {change.reason}.")
    if others := [table.name for table in filled if table not in parts]:
        notes.append(f"{name}: not used: {names_text(others)}.")
    if len(filled) == 1:
        parts[0].name = name
    return Whole(name, pd.concat(frames, ignore_index=True), parts[0], notes)


def _continues(table: SourceTable, first: SourceTable) -> bool:
    """`split` leaves the header in the first part alone, and names all the parts alike."""
    alike = len(table.name) == len(first.name) and len(table.columns) == len(first.columns)
    return alike and first.headed and not table.headed


def _cells(part: SourceTable, first: SourceTable, report: ImportReport) -> pd.DataFrame:
    """A part's rows, under the names of the first part. A row that can't be read is an error."""
    names = sample.searched(first) or first.columns[:1]
    if part.headed:
        own = [part.column(name) or name for name in names]
    else:
        own = [part.columns[first.columns.index(name)] for name in names]
    tally = Tally(report, "rows", part.name)
    batches = list(part.batches(own, tally))
    if tally.first_unreadable:
        raise TraitscopeError(f"{part.name} can't be read: {tally.first_unreadable}.")
    columns = {}
    for name, source in zip(names, own, strict=True):
        cells = pa.chunked_array([batch[source] for batch in batches], pa.string())
        columns[name] = pc.utf8_trim_whitespace(cells.combine_chunks())
    filled = np.any([pc.not_equal(cells, "") for cells in columns.values()], axis=0)
    columns = {name: cells.filter(pa.array(filled, pa.bool_())) for name, cells in columns.items()}
    summed = totals(columns) | asides(columns)
    tally.count("dropped", TOTAL, summed.sum())
    return pa.table(columns).filter(pa.array(~summed)).to_pandas()
