"""Reads and stores the tables of one test, which share one set of reading options."""

from dataclasses import dataclass, field

import pandas as pd

from ...datasets import ReadOptions, Source, Upload
from ...datasets.tables.asking import no_such_column
from ...datasets.tables.reader import Reading, TableKind, read
from ...domain import Result, digest
from ...runs.context import RunContext
from .spec import StoredTable

STORED_TABLES = "simulation table"


@dataclass
class GivenTables:
    """The tables that a user gave for a test. Among `several`, a remedy names its file."""

    context: RunContext
    options: ReadOptions = field(default_factory=ReadOptions)
    several: bool = False
    readings: list[Reading] = field(default_factory=list)

    def read(self, given: Source, file: str, kind: TableKind) -> Reading:
        """Read one of the tables."""
        self.readings.append(read(given, file, kind, self.options, several=self.several))
        return self.readings[-1]

    def keep(self, given: Source, file: str, table: Result, notes: list[str]) -> StoredTable:
        """Store what was made of a table, so that its file may then change."""
        body = table.to_json()
        self.context.documents.keep(STORED_TABLES, key := digest(body), body)
        typed = file if isinstance(given, Upload | pd.DataFrame) else str(given)
        return StoredTable(file=typed, key=key, notes=tuple(notes), options=self.options.words)

    def check_columns(self, *, beside_cohort: bool) -> None:
        """Refuse a column that was named and that no table has, unless a cohort's file may."""
        for given, name in self.options.told.items():
            file, _, role = given.rpartition(":")
            meant = [one for one in self.readings if file in ("", one.table.name)]
            found = any(role in one.options.told for one in meant)
            if name and not found and not (beside_cohort and role == "user"):
                raise no_such_column([one.table.shape for one in self.readings], given, name)
