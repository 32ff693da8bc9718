"""New items from a table, and back to one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ...datasets import ReadOptions, Source, Upload
from ...datasets.tables import facts
from ...datasets.tables.headless import item_columns
from ...datasets.tables.names import NOUNS
from ...datasets.tables.parts import PART, Whole
from ...datasets.tables.reader import Reading, TableKind, read
from ...datasets.tables.roles import Columns, Role, free_columns
from ...datasets.tables.sources import source_name
from ...datasets.tables.usual_roles import ITEM, ITEM_FIELDS, TITLE
from ...datasets.texts import category_marks, read_categories, tidy_text
from ...datasets.values.numbers import MISSING
from ...domain import TraitscopeError, choose
from .spec import NewItem

_HEADINGS = ("titles", "names", "items", "products", "newitem", "newitems", "newtitles")
_PARENT = "parent"  # the column in which a shop's variant names its product


def _by_values(table: Whole, columns: Columns) -> Columns:
    """One column holds titles. Among several, the titles are the first words that don't repeat."""
    free = [name for name in free_columns(table.columns, columns) if name != PART]
    if len(free) == 1 and "title" not in columns:
        return columns | {"title": (free[0],)}
    guessed = item_columns(table, "")
    guessed = {role: names for role, names in guessed.items() if names[0] in free} | columns
    if "title" not in guessed and table.headed and "description" in columns:
        guessed["title"] = columns["description"]  # as a shop's stock list has it
    return guessed


NEW_ITEMS = TableKind(
    roles=[
        replace(TITLE, names=[*TITLE.names, *NOUNS, *_HEADINGS], facts=(), unlikely=facts.is_code),
        *ITEM_FIELDS[1:],
        Role("id", ["id", "handle", *ITEM.names]),
    ],
    needs=[("title",)],
    by_values=_by_values,
    listing=True,
)


def read_items(
    source: Source | bytes,
    name: str = "",
    encoding: str | None = None,
    *,
    columns: Mapping[str, str | None] | None = None,
    **options: str,
) -> tuple[NewItem, ...]:
    """Read new items from a table, in any format and with any column names that an import knows.

    `columns` and the other `options` are the fields of `ReadOptions`.
    """
    if isinstance(source, bytes):
        source = Upload(name or "The file", source)
    settings = ReadOptions(columns or {}, encoding=encoding or "", **options)
    for role in settings.columns:
        choose("role", role.rpartition(":")[2], NEW_ITEMS.role_names)
    return items_in(read(source, name or source_name(source, "The DataFrame"), NEW_ITEMS, settings))


def items_in(reading: Reading) -> tuple[NewItem, ...]:
    """Make new items of a table of `NEW_ITEMS`."""
    reading.check()
    fields = {role: _values(reading, role) for role in reading.columns}
    rows = [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]
    rows = [{role: value for role, value in row.items() if value not in ("", None)} for row in rows]
    return _validated(_without_variants(rows, reading.table), reading.table.name)


def _values(reading: Reading, role: str) -> list[Any]:
    """A role's values, as an import reads them. A number that can't be read stays as its text."""
    cells = reading.table.array(reading.column(role))
    if role == "id":
        return reading.ids(role).tolist()
    if role == "categories":
        return list(read_categories(cells, category_marks(cells, spaced=False)).to_pylist())
    if role not in ("year", "price"):
        return list(tidy_text(cells, role, lambda *_: None).to_pylist())
    texts = ["" if text.lower() in MISSING else text for text in cells.to_pylist()]
    if role == "year":
        return [match[1] if (match := re.search(facts.YEAR, text)) else text for text in texts]
    prices = reading.numbers(role).tolist()
    return [text if np.isnan(price) else price for text, price in zip(texts, prices, strict=True)]


def _without_variants(rows: list[dict[str, Any]], table: Whole) -> list[dict[str, Any]]:
    """Fold a product's further rows into its first, where they only fill its gaps.

    Such a row repeats the product's id and has no other title, or names the product as its parent.
    """
    parent = table.column(_PARENT)
    skus = table.cells.get(table.column("sku") or "")
    products: dict[str, dict[str, Any]] = {}
    kept = []
    for place, row in enumerate(rows):
        product = products.get(row.get("id", ""))
        if product and row.get("title", product.get("title")) != product.get("title"):
            product = None
        if parent and not product:
            product = products.get(table.cells[parent][place].removeprefix("id:"))
        if product:
            product.update(row | product)
            continue
        kept.append(row)
        for name in filter(None, [row.get("id"), None if skus is None else skus[place]]):
            products.setdefault(name, row)
    return kept


def _validated(rows: list[dict[str, Any]], name: str) -> tuple[NewItem, ...]:
    items = []
    for place, row in enumerate(rows, 1):
        try:
            items.append(NewItem.model_validate(row))
        except ValidationError as error:
            fault = error.errors()[0]
            field = str(fault["loc"][0])
            what = f"has no {field}"
            if field in row:
                what = f"has the {field} '{str(row[field])[:40]}': {fault['msg'].lower()}"
            raise TraitscopeError(f"{name}: item {place} {what}.") from None
    return tuple(items)


def item_table(items: Sequence[NewItem]) -> pd.DataFrame:
    """Make a table of items that `read_items` can read back. Empty columns are left out."""
    rows = (
        item.model_dump(exclude_defaults=True)
        | ({"categories": "|".join(item.categories)} if item.categories else {})
        for item in items
    )
    return pd.DataFrame(list(rows), dtype=object)
