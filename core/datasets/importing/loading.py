"""Cleans each table of a plan, a batch at a time, and stages the rows that are left."""

from collections.abc import Callable

from ...domain import Fixable, Remedy, TraitscopeError
from ..formats import limits
from ..report import ImportReport
from ..tables.asking import columns_text
from ..values.numbers import DECIMALS
from .choices import NO_CHOICE, RowFilter
from .cleaning import Cleaner
from .mapping.table_plan import Plan, TableMapping
from .namesakes import find_namesakes
from .options import ImportOptions
from .staging import Staging

OnProgress = Callable[[float, str], None]
READING_SHARE = 0.75  # of an import's progress
_TELLING_ROWS = 10  # fewer may have the same rating by chance


def clean_into(
    staging: Staging, plan: Plan, options: ImportOptions, report: ImportReport, tell: OnProgress
) -> None:
    """Stage the plan's events and items. A log that leaves no events is refused."""
    find_namesakes(plan, report)
    mappings = [*plan.events, *plan.items]
    netted = any(RowFilter(mapping).may_show_returns for mapping in plan.events)
    cleaners = []
    sizes = [mapping.table.file.size if mapping.table.file else 1 for mapping in mappings]
    for number, mapping in enumerate(mappings):
        cleaner = cleaner_for(mapping, plan, options, report, netted=netted and mapping.is_log)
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
            tell(READING_SHARE * min(done / sum(sizes), 1.0), words)
        staging.ledger.returns += cleaner.returns
    logs = cleaners[: len(plan.events)]
    report.rows_read = sum(cleaner.kept + cleaner.tally.n_dropped for cleaner in logs)
    if not options.scale and any(len(cleaner.ratings) > 1 for cleaner in logs):
        _clear_constant_ratings(logs, staging)
    _require_events(staging, plan, report)


def cleaner_for(
    mapping: TableMapping,
    plan: Plan,
    options: ImportOptions,
    report: ImportReport,
    *,
    netted: bool = False,
) -> Cleaner:
    """Make the cleaner for one of a plan's tables."""
    return Cleaner(
        mapping,
        report,
        dates=options.dates,
        decimal=DECIMALS.get(options.decimal, ""),
        keep_all=options.keep_all,
        measure=plan.measure,
        netted=netted,
    )


def _require_events(staging: Staging, plan: Plan, report: ImportReport) -> None:
    table = plan.events[0].table
    unchosen = [change for change in report.changes if change.reason.startswith(NO_CHOICE)]
    if unchosen and not staging.n_events:
        raise Fixable(
            f"Every row of {table.name} is {unchosen[0].reason}. A profile needs what was "
            "watched, read or bought.",
            Remedy("keep_all", True, "To profile these rows instead"),
        )
    if not staging.n_events:
        raise TraitscopeError(
            f"{table.name} has no events: no row has both a user and an item. {columns_text(table)}"
        )
    if unchosen:
        report.remark(
            "Rows that are no choice were left out.", Remedy("keep_all", True, "To keep them")
        )


def _clear_constant_ratings(logs: list[Cleaner], staging: Staging) -> None:
    """Beside a file of true ratings, one whose every rating is the same has only a placeholder."""
    start = 0
    for cleaner in logs:
        if len(cleaner.ratings) == 1 and cleaner.kept >= _TELLING_ROWS:
            staging.unrated.append(slice(start, start + cleaner.kept))
            reason = (
                f"every rating of the file is {min(cleaner.ratings):g}; kept as unrated unless "
                "a scale is given"
            )
            cleaner.tally.count("repaired", reason, cleaner.kept)
        start += cleaner.kept
