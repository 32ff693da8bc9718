"""New items from a table, and back to one."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pydantic import ValidationError

from ...datasets import parse_numbers, read_table
from ...datasets.importing.mapping.columns import KNOWN_NAMES, usual_column
from ...datasets.texts import category_marks, read_categories
from ...domain import CONTENT_FIELDS, TraitscopeError
from .spec import NewItem


def read_items(
    source: str | Path | bytes, name: str = "", encoding: str | None = None
) -> tuple[NewItem, ...]:
    """Read new items from a table, in any format and with any column names that an import knows."""
    name = name or ("The file" if isinstance(source, bytes) else Path(source).name)
    table = read_table(source, name, KNOWN_NAMES, encoding)
    columns = {role: usual_column(role, table.columns) for role in CONTENT_FIELDS}
    columns["id"] = "id" if "id" in table else usual_column("item", table.columns)
    if not (title := columns["title"] or columns.pop("id")):
        raise TraitscopeError(
            f"{name} has no column of titles. Its first row should name the columns: title, and "
            f"any of {', '.join(CONTENT_FIELDS[1:])}."
        )
    columns["title"] = title
    return _items_of(pd.DataFrame({role: table[c] for role, c in columns.items() if c}), name)


def _items_of(texts: pd.DataFrame, name: str) -> tuple[NewItem, ...]:
    """From columns of text that are named as `NewItem`'s fields. `name` is for messages."""
    rows = [{k: v for k, v in row.items() if v} for row in texts.to_dict("records")]
    if "categories" in texts:
        cells = pa.array(texts["categories"].tolist(), pa.string())
        lists = read_categories(cells, category_marks(cells, spaced=False)).to_pylist()
        for row, categories in zip(rows, lists, strict=True):
            row["categories"] = categories or ()
    for field in {"year", "price"}.intersection(texts):
        for row, number in zip(rows, parse_numbers(texts[field]), strict=True):
            row.update({} if pd.isna(number) else {field: number})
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
