"""The first rows as an import would read them, to be checked before it starts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain import Scale, TraitscopeError
from ..formats.table import Batch, Table
from ..report import ImportReport
from ..texts import mended
from .importer import cleaner_for, scale_of
from .mapping.columns import is_demographic
from .mapping.planning import check_plan, draft_plan
from .mapping.table_plan import Plan, TableMapping
from .options import ImportOptions
from .values.scales import guess_scale, scale_warning
from .values.times import EARLIEST_DATE

_ROWS, _COLUMNS, _LONGEST = 4, 30, 48


@dataclass
class Preview:
    """`problem` is what would stop the import; `raw` then has the first rows as they are."""

    plan: Plan
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    items: pd.DataFrame = field(default_factory=pd.DataFrame)
    raw: pd.DataFrame = field(default_factory=pd.DataFrame)
    scale: Scale | None = None
    warnings: list[str] = field(default_factory=list)
    problem: str = ""


def preview(tables: list[Table], options: ImportOptions) -> Preview:
    plan = draft_plan(tables, options.told)
    report = ImportReport(remarks=list(plan.remarks))
    try:
        check_plan(plan, options.told)
        events, items = _head(plan.events[0], options, report)
        if plan.items:
            items = _head(plan.items[0], options, report)[1]
    except TraitscopeError as error:
        return Preview(plan, raw=_raw(plan.events[0].table), problem=str(error))
    scale = None
    if "rating" in events:
        ratings = events["rating"].drop_null().unique().to_numpy()
        scale = scale_of(plan, options) or (guess_scale(ratings) if len(ratings) > 1 else None)
        if scale and not scale_of(plan, options):
            every = events["rating"].to_numpy(zero_copy_only=False)
            report.remarks += filter(None, [scale_warning(scale, every)])
    return Preview(plan, _shown(events), _shown(items), scale=scale, warnings=report.warnings)


def _head(
    mapping: TableMapping, options: ImportOptions, report: ImportReport
) -> tuple[Batch, Batch]:
    cleaner = cleaner_for(mapping, options, report)
    cleaned = cleaner.clean(mapping.table.head(mapping.wanted))
    cleaner.conclude()
    report.changes += mapping.table.head_report.changes
    report.remarks += mapping.table.head_report.remarks
    return cleaned


def _raw(table: Table) -> pd.DataFrame:
    names = [name for name in table.columns if not is_demographic(name)][:_COLUMNS]
    head = table.head(names) if names else {}
    return pd.DataFrame({name: values[:_ROWS].to_pylist() for name, values in head.items()})


def _shown(batch: Batch) -> pd.DataFrame:
    filled = {
        role: values[:_ROWS] for role, values in batch.items() if values.null_count < len(values)
    }
    if "review" in filled:
        filled["review"] = mended(filled["review"], "review")
    frame = pa.table(filled).to_pandas()
    if "time" in frame and np.nanmax(frame["time"].fillna(0)) >= EARLIEST_DATE:
        frame["time"] = pd.to_datetime(frame["time"], unit="s").dt.strftime("%d %b %Y %H:%M")
    if "categories" in frame:
        frame["categories"] = ["" if c is None else " · ".join(c) for c in frame["categories"]]
    for role in {"review", "description", "title"} & set(frame):
        long = frame[role].str.len() > _LONGEST
        frame[role] = frame[role].mask(long, frame[role].str[:_LONGEST] + "…")
    return frame
