"""Files or DataFrames in, a stored dataset out."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ...domain import Scale, TraitscopeError
from ..dataset import Dataset
from ..formats import limits
from ..formats.table import SourceTable
from ..report import ImportReport
from ..tables.names import KNOWN_NAMES
from ..tables.shapes.lists import Entries
from ..tables.shapes.reshaped import Reshaped
from ..tables.sources import Source, frames_and_files, tables_in
from ..values.numbers import DECIMALS
from .build import build
from .choices import NO_CHOICE
from .cleaning import Cleaner
from .histories import Arrangement, Repeats
from .mapping.movielens import movielens_tables
from .mapping.planning import draft_plan
from .mapping.refusals import check_plan
from .mapping.table_plan import Plan, TableMapping
from .namesakes import find_namesakes
from .options import ImportOptions
from .staging import Staging

OnProgress = Callable[[float, str], None]
_READING_SHARE = 0.75
_TELLING_ROWS = 10  # fewer may have the same rating by chance


def open_sources(sources: Iterable[Source], options: ImportOptions) -> list[SourceTable]:
    """Open the tables in some paths, uploads and DataFrames."""
    frames, files = frames_and_files(sources)
    if not files and not frames:
        raise TraitscopeError("There is nothing to import: give a file, a folder or a DataFrame.")
    hints = options.hints(KNOWN_NAMES)
    return [*frames, *(movielens_tables(files, hints) or tables_in(files, hints))]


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
    plan = plan_for(open_sources(sources, options), options)
    check_plan(plan, options.told)
    report = ImportReport(remarks=list(plan.remarks), columns=plan.columns, unused=plan.unused)
    find_namesakes(plan, report)
    mappings = [*plan.events, *plan.items]
    with Staging(Path(folder)) as staging:
        _stage(plan, staging, options, report, tell)
        unchosen = [change for change in report.changes if change.reason.startswith(NO_CHOICE)]
        if unchosen and not staging.n_events:
            raise TraitscopeError(
                f"Every row of {plan.events[0].table.name} is {unchosen[0].reason}. A profile "
                "needs what was watched, read or bought. To profile these rows instead, set "
                "--keep-all."
            )
        if unchosen:
            report.remark("Rows that are no choice were left out. To keep them, set --keep-all.")
        if not staging.n_events:
            raise TraitscopeError(
                f"{plan.events[0].table.name} has no events: no row has both a user and an item."
            )
        tell(_READING_SHARE, f"Ordering and splitting {staging.n_events:,} events")
        names = list(dict.fromkeys(mapping.table.name for mapping in mappings))
        listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
        build(
            staging,
            report,
            selection=options.selection,
            scale=scale_of(plan, options),
            description=options.description,
            opening=plan.description,
            arrangement=_arrangement(plan, options, staging),
            measure=(plan.measure, plan.unit) if plan.measure else None,
            source=listed if plan.format == "Table" else f"{plan.format}: {listed}",
        )
    tell(0.95, "Indexing")
    return Dataset.open(folder, name=Path(folder).name)


def plan_for(tables: list[SourceTable], options: ImportOptions) -> Plan:
    """Guess how to read the tables, taking what the options say as given."""
    return draft_plan(tables, options.told, scaled=bool(options.scale))


def scale_of(plan: Plan, options: ImportOptions) -> Scale | None:
    """The scale that was given or that the format implies. None leaves it to the ratings."""
    return options.given_scale or (None if "rating" in options.told else plan.scale)


def cleaner_for(
    mapping: TableMapping, plan: Plan, options: ImportOptions, report: ImportReport
) -> Cleaner:
    """Make the cleaner for one of a plan's tables."""
    decimal = DECIMALS.get(options.decimal, "")
    return Cleaner(
        mapping,
        report,
        dates=options.dates,
        decimal=decimal,
        keep_all=options.keep_all,
        measure=plan.measure,
    )


def order_of(plan: Plan, options: ImportOptions) -> str:
    """The order for a log without times that was given, or that its shape implies."""
    table = plan.events[0].table
    return options.order or (
        "shuffled" if isinstance(table, Reshaped) and not table.in_order else ""
    )


def _arrangement(plan: Plan, options: ImportOptions, staging: Staging) -> Arrangement:
    alone = plan.events[0].one_person
    repeats: Repeats = "known" if alone or staging.unrated else "latest"
    if plan.measure:
        repeats = "max" if plan.measure == "kind" else "sum"
    roles = plan.columns
    feedback = next((roles[r] for r in ("rating", "amount", "kind", "label") if r in roles), "")
    listed = isinstance(plan.events[0].table, Entries)
    return Arrangement(repeats, order_of(plan, options), plan.sorted_by, feedback, listed, alone)


def _stage(
    plan: Plan,
    staging: Staging,
    options: ImportOptions,
    report: ImportReport,
    tell: OnProgress,
) -> None:
    mappings = [*plan.events, *plan.items]
    cleaners = []
    sizes = [mapping.table.file.size if mapping.table.file else 1 for mapping in mappings]
    for number, mapping in enumerate(mappings):
        cleaner = cleaner_for(mapping, plan, options, report)
        file = mapping.table.file
        cleaners.append(cleaner)
        for events, items in cleaner.batches():
            if events:
                staging.add_events(events)
            if items:
                staging.add_items(items, repeating=bool(events))
            if staging.n_events > limits.EVENTS:
                raise TraitscopeError(
                    f"The log has more than the limit of {limits.EVENTS:,} events. Import a part."
                )
            done = sum(sizes[:number]) + sizes[number] * (file.share_read if file else 0)
            words = f"Reading {mapping.table.name}: {cleaner.rows:,} rows"
            tell(_READING_SHARE * min(done / sum(sizes), 1.0), words)
    logs = cleaners[: len(plan.events)]
    report.rows_read = sum(cleaner.kept + cleaner.tally.n_dropped for cleaner in logs)
    if not options.scale and any(len(cleaner.ratings) > 1 for cleaner in logs):
        _clear_constant_ratings(logs, staging)


def _clear_constant_ratings(logs: list[Cleaner], staging: Staging) -> None:
    """Beside a file of true ratings, one whose every rating is the same has only a placeholder."""
    start = 0
    for cleaner in logs:
        if len(cleaner.ratings) == 1 and cleaner.kept >= _TELLING_ROWS:
            staging.unrated.append(slice(start, start + cleaner.kept))
            reason = (
                f"every rating of the file is {min(cleaner.ratings):g}; kept as unrated unless "
                "--scale is set"
            )
            cleaner.tally.count("repaired", reason, cleaner.kept)
        start += cleaner.kept
