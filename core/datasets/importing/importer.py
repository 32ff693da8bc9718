"""Files or DataFrames in, a stored dataset out: read, assign roles, check, clean, store."""

from collections.abc import Iterable
from pathlib import Path

from ...domain import Scale, TraitscopeError
from ..dataset import Dataset
from ..formats.table import SourceTable
from ..report import ImportReport, names_text
from ..tables.names import KNOWN_NAMES
from ..tables.shapes.lists import Entries
from ..tables.shapes.reshaped import Reshaped
from ..tables.sources import Source, frames_and_files, tables_in
from .build import build
from .choices import RowFilter
from .histories import Arrangement, Repeats
from .loading import READING_SHARE, OnProgress, clean_into
from .mapping.movielens import movielens_tables
from .mapping.parts import assign_split
from .mapping.planning import draft_plan
from .mapping.refusals import check_plan
from .mapping.table_plan import Plan
from .options import ImportOptions
from .staging import Staging


def import_log(
    sources: Iterable[Source],
    folder: Path | str,
    options: ImportOptions | None = None,
    on_progress: OnProgress | None = None,
) -> Dataset:
    """Store the sources as a dataset in `folder`, which must be new."""
    options = options or ImportOptions()
    tell = on_progress or (lambda share, words: None)
    tell(0.0, "Looking at the files")
    tables = open_sources(sources, options)
    plan = plan_for(tables, options)
    check_plan(plan, options.told)
    report = ImportReport(advice=list(plan.remarks), columns=plan.columns, unused=plan.unused)
    with Staging(Path(folder)) as staging:
        clean_into(staging, plan, options, report, tell)
        tell(READING_SHARE, f"Ordering and splitting {staging.n_events:,} events")
        _store(staging, plan, options, report)
    tell(0.95, "Indexing")
    return Dataset.open(folder, name=Path(folder).name)


def open_sources(sources: Iterable[Source], options: ImportOptions) -> list[SourceTable]:
    """Open the tables in some paths, uploads and DataFrames."""
    frames, files = frames_and_files(sources)
    if not files and not frames:
        raise TraitscopeError("There is nothing to import: give a file, a folder or a DataFrame.")
    hints = options.hints(KNOWN_NAMES)
    return [*frames, *(movielens_tables(files, hints) or tables_in(files, hints))]


def plan_for(tables: list[SourceTable], options: ImportOptions) -> Plan:
    """Guess how to read the tables, taking what the options say as given."""
    plan = draft_plan(tables, options.told, scaled=bool(options.scale))
    if plan.events[0].is_log:
        assign_split(plan, str(options.split).strip())
    return plan


def scale_of(plan: Plan, options: ImportOptions) -> Scale | None:
    """The scale that was given or that the format implies. None leaves it to the ratings."""
    return options.given_scale or (None if "rating" in options.told else plan.scale)


def order_of(plan: Plan, options: ImportOptions) -> str:
    """The order for a log without times that was given, or that its shape implies."""
    table = plan.events[0].table
    return options.order or (
        "shuffled" if isinstance(table, Reshaped) and not table.in_order else ""
    )


def _store(staging: Staging, plan: Plan, options: ImportOptions, report: ImportReport) -> None:
    names = dict.fromkeys(mapping.table.name for mapping in (*plan.events, *plan.items))
    files = names_text(list(names), 4)
    build(
        staging,
        report,
        selection=options.selection,
        scale=scale_of(plan, options),
        description=options.description,
        opening=plan.description,
        arrangement=_arrangement(plan, options, staging),
        measure=(plan.measure, plan.unit) if plan.measure else None,
        source=files if plan.format == "Table" else f"{plan.format}: {files}",
    )


def _arrangement(plan: Plan, options: ImportOptions, staging: Staging) -> Arrangement:
    alone = plan.events[0].one_person
    repeats: Repeats = "known" if alone or staging.unrated else "latest"
    if plan.measure:
        repeats = "max" if plan.measure == "kind" else "sum"
    roles = plan.columns
    feedback = next((roles[r] for r in ("rating", "amount", "kind", "label") if r in roles), "")
    return Arrangement(
        repeats,
        order_of(plan, options),
        plan.sorted_by,
        feedback,
        listed=isinstance(plan.events[0].table, Entries),
        one_person=alone,
        in_units=RowFilter(plan.events[0]).counts_units,
        split=plan.split,
    )
