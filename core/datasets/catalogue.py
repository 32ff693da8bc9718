"""Writes a dataset's items, with the statistics that training events give them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..domain import CONTENT_FIELDS, TraitscopeError
from . import layout
from .fingerprint import Fingerprint
from .report import Report
from .staging import Staging, stable_hash

SAMPLE_SIZE = 12_000
_TOP_CATEGORIES = 40


@dataclass(frozen=True, slots=True)
class Contents:
    """What the items that have a training event are like."""

    fields: tuple[str, ...]
    top_categories: tuple[str, ...]


def write_items(
    staging: Staging, statistics: pa.Table, fingerprint: Fingerprint, report: Report
) -> Contents:
    """`statistics` has the `id`, `rating` and `popularity` of each item, in id order."""
    sql = staging.sql
    sql.register("used", statistics)
    # A table of events with item columns repeats its items; the fullest row speaks for each.
    blanks = " + ".join(f"({name} IS NULL)::INTEGER" for name in CONTENT_FIELDS)
    content = ", ".join(CONTENT_FIELDS)
    copies = f"count(DISTINCT hash({content}))" if staging.items_repeat else "count(*)"
    sql.execute(
        f"""CREATE TABLE chosen AS
        SELECT id, arg_min(row, ({blanks})::BIGINT * (1::BIGINT << 40) + row) AS row,
            {copies} AS copies
        FROM items GROUP BY id"""
    )
    if staging.n_items:
        _report_join(staging, report)
    batches = sql.sql(
        f"""SELECT u.id, coalesce(title, '') AS title, coalesce(categories, []) AS categories,
            year, coalesce(brand, '') AS brand, price, coalesce(description, '') AS description,
            rating, popularity, u.id IN (
                SELECT id FROM used WHERE popularity > 0
                ORDER BY {stable_hash("id")}, id LIMIT {SAMPLE_SIZE}
            ) AS sampled
        FROM (SELECT * FROM items SEMI JOIN chosen USING (row)) i RIGHT JOIN used u USING (id)
        ORDER BY u.id"""
    ).to_arrow_reader(32_768)
    present: set[str] = set()
    categories: Counter[str] = Counter()
    with pq.ParquetWriter(staging.folder / layout.ITEMS, layout.ITEM_SCHEMA) as writer:
        for batch in batches:
            batch = batch.cast(layout.ITEM_SCHEMA)
            writer.write_batch(batch)
            for name in layout.CONTENT_SCHEMA.names:
                fingerprint.add(f"item {name}", batch[name])
            trained = batch.filter(pc.greater(batch["popularity"], 0))
            present.update(name for name in CONTENT_FIELDS if _any_value(trained[name]))
            counted = pc.value_counts(trained["categories"].flatten())
            names, counts = (counted.field(n).to_pylist() for n in (0, 1))
            categories.update(dict(zip(names, counts, strict=True)))
    largest = sorted(categories, key=lambda name: (-categories[name], name))
    fields = tuple(name for name in CONTENT_FIELDS if name in present)
    return Contents(fields, tuple(largest[:_TOP_CATEGORIES]))


def training_statistics(ids: pa.Array, items: np.ndarray, ratings: np.ndarray) -> pa.Table:
    """Each item's count and mean rating over the given (training) events."""
    rated = ~np.isnan(ratings)
    totals = np.bincount(items[rated], ratings[rated], minlength=len(ids))
    counts = np.bincount(items[rated], minlength=len(ids))
    means = pa.array(np.round(totals / np.maximum(counts, 1), 6), mask=counts == 0)
    popularity = np.bincount(items, minlength=len(ids))
    return pa.table({"id": ids, "rating": means, "popularity": popularity})


def _report_join(staging: Staging, report: Report) -> None:
    def tally(amount: str, rows: str) -> tuple[int, str]:
        count, item = staging.sql.execute(f"SELECT {amount}, min(id) FROM {rows}").fetchall()[0]
        return count or 0, f"item '{item}'"

    repeated = tally("sum(copies - 1)", "chosen WHERE copies > 1")
    report.count("merged", "items", "the same id again; the fullest row is kept", *repeated)
    unused = tally("count(*)", "chosen ANTI JOIN used USING (id)")
    report.count("dropped", "items", "no event mentions them", *unused)
    bare = tally("count(*)", "used ANTI JOIN chosen USING (id)")
    if bare[0] == staging.sql.execute("SELECT count(*) FROM used").fetchall()[0][0]:
        raise TraitscopeError(
            f"The table of items has none of the ids in the events: it has {unused[1]}, and they "
            f"have {bare[1]}. Check that the files belong together, or name the columns with "
            "--columns item=NAME,item_key=NAME."
        )
    report.count("repaired", "items", "not in the table of items, so known by id alone", *bare)


def _any_value(column: pa.Array) -> bool:
    if pa.types.is_string(column.type):
        return bool(pc.max(pc.binary_length(column)).as_py())
    if pa.types.is_list(column.type):
        return len(column.flatten()) > 0
    return column.null_count < len(column)
