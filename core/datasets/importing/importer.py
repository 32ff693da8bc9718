"""Files or DataFrames in, a stored dataset out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ...domain import Scale, TraitscopeError
from ..dataset import Dataset
from ..formats import limits
from ..formats.files import SourceFile, from_bytes, from_path
from ..formats.table import Table
from ..formats.typed import Frame
from ..report import ImportReport
from .build import build
from .cleaning import Cleaner
from .mapping.planning import check_plan, draft_plan, find_tables
from .mapping.table_plan import Plan, TableMapping
from .options import ImportOptions
from .staging import Staging
from .values.numbers import DECIMALS

OnProgress = Callable[[float, str], None]
_READING_SHARE = 0.75


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory."""

    name: str
    content: bytes


Source: TypeAlias = str | Path | Upload | pd.DataFrame


def open_sources(sources: Iterable[Source], options: ImportOptions) -> list[Table]:
    files: list[SourceFile] = []
    frames: list[Table] = []
    for source in sources:
        if isinstance(source, pd.DataFrame):
            if source.empty and not len(source.columns):
                raise TraitscopeError("The DataFrame is empty.")
            frames.append(Frame(f"DataFrame {len(frames) + 1}", source))
        elif isinstance(source, Upload):
            files += from_bytes(source.name, source.content)
        elif isinstance(source, str | Path):
            files += from_path(Path(source))
        else:
            raise TraitscopeError(
                f"Can't import a {type(source).__name__}: give paths or DataFrames."
            )
    if not files and not frames:
        raise TraitscopeError("There is nothing to import: give a file, a folder or a DataFrame.")
    return [*frames, *(find_tables(files, options.hints) if files else [])]


def import_log(
    sources: Iterable[Source],
    folder: Path | str,
    options: ImportOptions | None = None,
    on_progress: OnProgress | None = None,
) -> Dataset:
    """Store the sources as a dataset in `folder`, which must be new."""
    options, tell = options or ImportOptions(), on_progress or (lambda share, words: None)
    tell(0.0, "Looking at the files")
    plan = draft_plan(open_sources(sources, options), options.told)
    check_plan(plan, options.told)
    report = ImportReport(remarks=list(plan.remarks), columns=plan.columns)
    mappings = [*plan.events, *plan.items]
    with Staging(Path(folder)) as staging:
        _stage(mappings, staging, options, report, tell)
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
            source=listed if plan.format == "Table" else f"{plan.format}: {listed}",
        )
    tell(0.95, "Indexing")
    return Dataset.open(folder, name=Path(folder).name)


def scale_of(plan: Plan, options: ImportOptions) -> Scale | None:
    """The scale that was given or that the format implies. None leaves it to the ratings."""
    return options.given_scale or (None if "rating" in options.told else plan.scale)


def cleaner_for(mapping: TableMapping, options: ImportOptions, report: ImportReport) -> Cleaner:
    return Cleaner(mapping, report, dates=options.dates, decimal=DECIMALS.get(options.decimal, ""))


def _stage(
    mappings: list[TableMapping],
    staging: Staging,
    options: ImportOptions,
    report: ImportReport,
    tell: OnProgress,
) -> None:
    sizes = [mapping.table.file.size if mapping.table.file else 1 for mapping in mappings]
    for number, mapping in enumerate(mappings):
        cleaner, file = cleaner_for(mapping, options, report), mapping.table.file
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
