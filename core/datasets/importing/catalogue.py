"""Writes a dataset's items, with the statistics that training events give them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...domain import CONTENT_FIELDS, Fixable, Remedy
from ..report import ImportReport
from ..storage import layout
from ..storage.fingerprint import Fingerprint
from ..values.spellings import Spellings
from .staging import Staging, stable_hash

SAMPLE_SIZE = 12_000
_TOP_CATEGORIES = 40
_COUNTED = """SELECT name, count(*)
    FROM (SELECT {names} AS name FROM merged SEMI JOIN used USING (id))
    WHERE name IS NOT NULL GROUP BY name"""


@dataclass(frozen=True, slots=True)
class ItemSummary:
    """What the items that have a training event are like."""

    fields: tuple[str, ...]
    top_categories: tuple[str, ...]


def write_items(
    staging: Staging, statistics: pa.Table, fingerprint: Fingerprint, report: ImportReport
) -> ItemSummary:
    """Write the items. `statistics` has each one's `id`, `rating` and `popularity`, by id."""
    sql = staging.sql
    sql.register("used", statistics)
    _choose_rows(staging)
    if staging.n_items:
        _report_join(staging, report)
    spellings = {
        name: Spellings(what, sql.execute(_COUNTED.format(names=names)).fetchall(), report)
        for name, what, names in (
            ("categories", "category", "unnest(categories)"),
            ("brand", "brand", "brand"),
        )
    }
    batches = sql.sql(
        f"""SELECT u.id, coalesce(title, '') AS title, coalesce(categories, []) AS categories,
            year, coalesce(brand, '') AS brand, price, coalesce(description, '') AS description,
            rating, popularity, u.id IN (
                SELECT id FROM used WHERE popularity > 0
                ORDER BY {stable_hash("id")}, id LIMIT {SAMPLE_SIZE}
            ) AS sampled
        FROM merged RIGHT JOIN used u USING (id)
        ORDER BY u.id"""
    ).to_arrow_reader(32_768)
    present: set[str] = set()
    categories: Counter[str] = Counter()
    with pq.ParquetWriter(staging.folder / layout.ITEMS, layout.ITEM_SCHEMA) as writer:
        for batch in batches:
            batch = batch.cast(layout.ITEM_SCHEMA)
            for name, spelling in spellings.items():
                at = batch.schema.get_field_index(name)
                batch = batch.set_column(at, name, spelling.apply(batch[name]))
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
    return ItemSummary(fields, tuple(largest[:_TOP_CATEGORIES]))


def training_statistics(ids: pa.Array, items: np.ndarray, ratings: np.ndarray) -> pa.Table:
    """Each item's count and mean rating over the given (training) events."""
    rated = ~np.isnan(ratings)
    totals = np.bincount(items[rated], ratings[rated], minlength=len(ids))
    counts = np.bincount(items[rated], minlength=len(ids))
    means = pa.array(np.round(totals / np.maximum(counts, 1), 6), mask=counts == 0)
    popularity = np.bincount(items, minlength=len(ids))
    return pa.table({"id": ids, "rating": means, "popularity": popularity})


def _choose_rows(staging: Staging) -> None:
    """Make the view `merged`: each item's fullest row, with its gaps filled from its other rows."""
    sql = staging.sql
    blanks = " + ".join(f"({name} IS NULL)::BIGINT" for name in CONTENT_FIELDS)
    rank = f"({blanks}) * (1::BIGINT << 40) + row"
    # Items taken from a table of events repeat by nature, so only differing rows count there.
    copies = f"DISTINCT hash({', '.join(CONTENT_FIELDS)})" if staging.items_repeat else "*"
    sql.execute(
        f"""CREATE TABLE chosen AS
        SELECT id, min({rank}) % (1::BIGINT << 40) AS row, count({copies}) AS copies
        FROM items GROUP BY id"""
    )
    source = "(SELECT * FROM items SEMI JOIN chosen USING (row)) own"
    columns = {name: f"own.{name}" for name in CONTENT_FIELDS}
    repeated = sql.execute("SELECT 1 FROM chosen WHERE copies > 1 LIMIT 1").fetchall()
    for name in CONTENT_FIELDS if repeated else ():
        sql.execute(
            f"""CREATE TABLE {name}_rows AS
            SELECT min({rank}) % (1::BIGINT << 40) AS row
            FROM items SEMI JOIN (FROM chosen WHERE copies > 1) USING (id)
            WHERE {name} IS NOT NULL GROUP BY id EXCEPT SELECT row FROM chosen"""
        )
        if sql.execute(f"SELECT 1 FROM {name}_rows LIMIT 1").fetchall():
            others = f"SELECT id, {name} FROM items SEMI JOIN {name}_rows USING (row)"
            source += f" LEFT JOIN ({others}) other_{name} USING (id)"
            columns[name] = f"coalesce(own.{name}, other_{name}.{name})"
    listed = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    sql.execute(f"CREATE VIEW merged AS SELECT id, {listed} FROM {source}")


def _report_join(staging: Staging, report: ImportReport) -> None:
    def tally(amount: str, rows: str) -> tuple[int, str]:
        count, item = staging.sql.execute(f"SELECT {amount}, min(id) FROM {rows}").fetchall()[0]
        return count or 0, f"item '{item}'"

    repeated = tally("sum(copies - 1)", "chosen WHERE copies > 1")
    report.count(
        "merged",
        "items",
        "the same id again; the fullest row is kept, and the others fill its gaps",
        *repeated,
    )
    unused = tally("count(*)", "chosen ANTI JOIN used USING (id)")
    report.count("dropped", "items", "no event mentions them", *unused)
    bare = tally("count(*)", "used ANTI JOIN chosen USING (id)")
    if bare[0] == staging.sql.execute("SELECT count(*) FROM used").fetchall()[0][0]:
        raise Fixable(
            f"The table of items has none of the ids in the events: it has {unused[1]}, and they "
            f"have {bare[1]}. Check that the files belong together.",
            Remedy.columns("If they do, and other columns hold the item and the item_key"),
        )
    report.count("repaired", "items", "not in the table of items, so known by id alone", *bare)


def _any_value(column: pa.Array) -> bool:
    if pa.types.is_string(column.type):
        return bool(pc.max(pc.binary_length(column)).as_py())
    if pa.types.is_list(column.type):
        return len(column.flatten()) > 0
    return column.null_count < len(column)
