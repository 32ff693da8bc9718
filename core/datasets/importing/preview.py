"""The first rows as an import would read them, to be checked before it starts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ...domain import Advice, Scale, TraitscopeError
from ...domain.remedies import advice_in
from ..formats.table import Batch, SourceTable
from ..report import ImportReport
from ..tables.names import is_demographic
from ..texts import mended
from ..values.event_kinds import KINDS
from ..values.scales import guess_scale, scale_warning, unrated_codes
from ..values.sorting import is_sorted_within
from ..values.times import EARLIEST_DATE
from .choices import NO_CHOICE
from .importer import order_of, plan_for, scale_of
from .loading import cleaner_for
from .mapping.refusals import check_plan
from .mapping.table_plan import Plan, TableMapping
from .options import ImportOptions

_ROWS = 4
_COLUMNS = 30
_LONGEST = 48


@dataclass
class Preview:
    """The first rows as an import would read them.

    `problem` is what would stop the import, and `raw` then has the rows as the file has them.
    """

    plan: Plan
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    items: pd.DataFrame = field(default_factory=pd.DataFrame)
    raw: pd.DataFrame = field(default_factory=pd.DataFrame)
    scale: Scale | None = None
    warnings: list[Advice] = field(default_factory=list)
    problem: Advice | None = None
    shuffled: bool = False  # were there no times
    unchosen: bool = False  # whether some rows are no choice

    @property
    def unused(self) -> str:
        return ImportReport(unused=self.plan.unused).unused_text


def preview(tables: list[SourceTable], options: ImportOptions) -> Preview:
    """Read the first rows as an import with these options would."""
    plan = plan_for(tables, options)
    report = ImportReport(advice=list(plan.remarks))
    try:
        check_plan(plan, options.told)
        events, items = _head(plan.events[0], plan, options, report)
        if plan.items:
            items = _head(plan.items[0], plan, options, report)[1]
    except TraitscopeError as error:
        return Preview(plan, raw=_raw(plan.events[0].table), problem=advice_in(error))
    scale = None
    order = order_of(plan, options)
    feedback = events["rating"].to_numpy(zero_copy_only=False) if "rating" in events else None
    by_feedback = feedback is not None and is_sorted_within(events["user"], feedback)
    shuffled = order == "shuffled" or (not order and (by_feedback or bool(plan.sorted_by)))
    if plan.measure:
        events = _with_feedback(events, plan)
    elif "rating" in events:
        every = events["rating"].to_numpy(zero_copy_only=False)
        ratings = events["rating"].drop_null().unique().to_numpy()
        codes = [] if scale_of(plan, options) else unrated_codes(every, ratings)
        for code in codes:
            report.remark(f"A rating of {code:g} seems to mean unrated.")
        ratings = ratings[~np.isin(ratings, codes)]
        every = every[~np.isin(every, codes)]
        scale = scale_of(plan, options) or (guess_scale(ratings) if len(ratings) > 1 else None)
        if scale and not scale_of(plan, options):
            report.advice += filter(None, [scale_warning(scale, every)])
    return Preview(
        plan,
        _shown(events),
        _shown(items),
        scale=scale,
        warnings=[*report.advice, *(Advice(change.sentence) for change in report.changes)],
        shuffled=shuffled,
        unchosen=any(c.reason.startswith(NO_CHOICE) for c in report.changes),
    )


def _head(
    mapping: TableMapping, plan: Plan, options: ImportOptions, report: ImportReport
) -> tuple[Batch, Batch]:
    cleaner = cleaner_for(mapping, plan, options, report)
    cleaned = cleaner.clean(mapping.table.head(mapping.wanted))
    cleaner.conclude()
    report.changes += mapping.table.head_report.changes
    report.advice += mapping.table.head_report.advice
    return cleaned


def _with_feedback(events: Batch, plan: Plan) -> Batch:
    """The feedback under its own name. Kinds of event that are all alike are none."""
    events = dict(events)
    values = events.pop("rating", pa.array([], pa.float64()))
    if plan.measure != "kind":
        return events | ({"amount": values} if len(values) else {})
    kinds = [KINDS[int(rank)] if rank == rank else None for rank in values.to_pylist()]
    return events | ({"kind": pa.array(kinds)} if len(set(kinds) - {None}) > 1 else {})


def _raw(table: SourceTable) -> pd.DataFrame:
    names = [name for name in table.columns if not is_demographic(name)][:_COLUMNS]
    head = table.head(names) if names else {}
    return pd.DataFrame({name: values[:_ROWS].to_pylist() for name, values in head.items()})


def _shown(batch: Batch) -> pd.DataFrame:
    filled = {
        role: values[:_ROWS]
        for role, values in batch.items()
        if values.null_count < len(values) and role != "part"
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
