"""Where titles serve as ids, a remake or another artist's song is still an item of its own."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch
from ..report import ImportReport, Tally
from ..texts import tidy_ids
from .mapping.table_plan import Plan, TableMapping


def find_namesakes(plan: Plan, report: ImportReport) -> None:
    """Tell each table the titles that several items share. Other titles stay the ids they were."""
    logs = [mapping for mapping in plan.events if mapping.qualifiers]
    seen: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for mapping in logs:
        title = mapping.columns["item"][0]
        tally = Tally(ImportReport(), "events", mapping.table.name)
        for batch in mapping.table.batches([title, *mapping.qualifiers.values()], tally):
            for role, name in mapping.qualifiers.items():
                pairs = pa.table({"title": tidy_ids(batch[title]), "by": _tidy(batch[name], role)})
                for pair in pairs.group_by(["title", "by"]).aggregate([]).to_pylist():
                    seen[pair["title"], role].update(filter(None, [pair["by"].casefold()]))
    shared = {pair for pair, values in seen.items() if pair[0] and len(values) > 1}
    titles = frozenset(title for title, _ in shared)
    roles = {role for _, role in shared}
    for mapping in (*logs, *plan.items):
        mapping.namesakes = titles
        mapping.qualifiers = {r: name for r, name in mapping.qualifiers.items() if r in roles}
    if titles:
        by = " and ".join(f"'{name}'" for name in logs[0].qualifiers.values())
        report.remark(
            f"Items that share a title, such as '{min(titles)[:60]}', were told apart by {by}. "
            f"Titles shared: {len(titles):,}."
        )


def told_apart(titles: pa.Array, batch: Batch, mapping: TableMapping) -> pa.Array:
    """Make ids of a batch's titles: `Dune (2021)` for a shared title, and any other as it is."""
    titles = tidy_ids(titles)
    shared = pc.is_in(titles, pa.array(mapping.namesakes, pa.string()))
    for role, name in mapping.qualifiers.items():
        values = _tidy(batch[name], role)
        named = pc.binary_join_element_wise(titles, " (", values, ")", "")
        titles = pc.if_else(pc.and_(shared, pc.not_equal(values, "")), named, titles)
    return titles


def _tidy(values: pa.Array, role: str) -> pa.Array:
    if role == "year":
        return pc.struct_field(pc.extract_regex(values, r"(?P<year>\d{4})"), "year").fill_null("")
    # Long ids, such as addresses, differ at their end.
    return pc.utf8_slice_codeunits(tidy_ids(values), *((-40,) if role == "id" else (0, 40)))
