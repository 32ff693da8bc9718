"""The fields of items in columns that have no names, told by their values."""

import pyarrow.compute as pc

from ..formats.table import SourceTable
from . import sample
from .roles import Columns

_LONG_TITLE = 120


def item_columns(table: SourceTable, item_key: str) -> Columns:
    """Assign roles in a table of items that has no header.

    Words that repeat are categories. The first that don't are the title, and the next a summary.
    """
    columns: Columns = {}
    for name in sample.searched(table):
        if name == item_key or sample.share(table, name, r"^(https?:|[\[{])") > 0.5:
            continue
        texts = sample.filled(table, name)
        if sample.share(table, name, r"^(19|20)\d\d$") > 0.9:
            columns.setdefault("year", (name,))
        elif sample.share(table, name, r"^\pL[^\d]*$|\pL \S") > 0.7:
            short = pc.mean(pc.utf8_length(texts)).as_py() < _LONG_TITLE
            if len(texts.unique()) < len(texts) / 2 or sample.share(table, name, r"\|") > 0.2:
                columns.setdefault("categories", (name,))
            elif short and "title" not in columns:
                columns["title"] = (name,)
            elif sample.share(table, name, r"\S \S+ \S+ \S") > 0.7:
                columns.setdefault("description", (name,))
    return columns
