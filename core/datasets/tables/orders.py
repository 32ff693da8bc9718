"""What an order states once, such as its status in Shopify's export, holds for all its lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch, SourceTable, key
from ..report import Tally, names_text
from . import sample
from .lookup import Lookup
from .names import OCCASION, USUAL
from .shapes.reshaped import View
from .usual_roles import ITEM, RATING, TITLE, USER

_OF_A_LINE = re.compile(r"line|item|product")
_FEWEST_FURTHER_LINES = 2
_UNDOING = re.compile(r"cancel|void|storn|annul")  # few orders state these
_CHANCE = 0.05
_OFTEN_BLANK = 0.3


class _FilledDown(View):
    """A table in which an empty cell of one column repeats the cell above, as merged cells do."""

    def __init__(self, source: SourceTable, column: str) -> None:
        super().__init__(source, source.columns)
        self._column = column
        self.remark = f"In {self.name}, an empty '{column}' was taken to be the one above it."

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        above = ""
        for batch in self.source.batches(wanted, tally):
            if len(cells := batch.get(self._column, ())):
                stated = pc.if_else(_blank(cells), None, cells)
                batch[self._column] = pc.fill_null_forward(stated).fill_null(above)
                above = batch[self._column][-1].as_py()
            yield batch


class _OrderLines(View):
    """A table in which each line of an `order` has what one of its lines has `stated`."""

    def __init__(self, source: SourceTable, order: str, stated: list[str]) -> None:
        super().__init__(source, source.columns)
        self._order = order
        self._stated = stated
        self._lookup = Lookup([source], order, stated[0])
        self.remark = (
            f"In {self.name}, what one row of each '{order}' states was taken to hold for all its "
            f"rows: {names_text(stated)}."
        )

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        stated = [name for name in wanted if name in self._stated]
        for batch in self.source.batches(list(dict.fromkeys([*wanted, self._order])), tally):
            for name, cells in self._lookup.cells(stated, batch[self._order]).items():
                batch[name] = pc.if_else(_blank(batch[name]), cells, batch[name])
            yield {name: batch[name] for name in wanted}


def with_orders(table: SourceTable, told: Mapping[str, str]) -> SourceTable:
    """Give each line of a table what its order states once, if the table is written that way."""
    names = sample.searched(table)
    items = [*ITEM.named(names), *TITLE.named(names), table.column(told.get("item", ""))]
    if not table.headed or not any(items):
        return table
    user = table.column(told.get("user", "")) or next(iter(USER.named(names)), "")
    if user and (merged := _merged_key(table, user)):
        table = _FilledDown(table, merged)
    blanks = {name: _blank_rows(table, name) for name in names}
    own = {*RATING.named(names), *(name for name in names if key(name) in USUAL["review"])}
    gappy = [name for name in names if blanks[name].any() and name not in own]
    gappy = [name for name in gappy if not _OF_A_LINE.match(key(name))]
    gappy.sort(key=lambda name: int(blanks[name].sum()))
    orders = [name for name in names if name != user and name not in ITEM.named(names)]
    for witness, order in product(gappy, orders):
        stating = ~blanks[witness]
        undoing = _UNDOING.search(key(witness)) and _states_first(table, order, stating)
        if (undoing or _states_once(table, order, stating)) and _is_order(table, order, user):
            others = [name for name in gappy if name not in (witness, order)]
            stated = [name for name in others if blanks[name][~stating].all()]
            return _OrderLines(table, order, [witness, *stated])
    return table


def _is_order(table: SourceTable, order: str, user: str) -> bool:
    """An order has one user."""
    if user:
        return not sample.variation(table, order, user)[1]
    return bool(OCCASION.match(key(order)))


def _states_first(table: SourceTable, order: str, stating: np.ndarray) -> bool:
    """Whether only the first lines of orders are `stating`, too often for that to be chance."""
    orders = sample.cells(table, order).dictionary_encode().indices.to_numpy()
    _, firsts, sizes = np.unique(orders, return_index=True, return_counts=True)
    if np.count_nonzero(stating[firsts]) < np.count_nonzero(stating):
        return False
    in_runs = np.count_nonzero(np.diff(orders)) + 1 == len(firsts)
    return bool(in_runs and np.prod(1 / sizes[stating[firsts]]) < _CHANCE)


def _merged_key(table: SourceTable, user: str) -> str:
    """Find the order's id, or else the user's, where it stands only in the first of its rows."""
    blank = _blank_rows(table, user)
    if not len(blank) or blank[0] or blank.mean() < _OFTEN_BLANK:
        return ""
    orders = [name for name in sample.searched(table) if OCCASION.match(key(name))]
    for name in (*orders, user):
        if np.array_equal(_blank_rows(table, name), blank) and sample.is_unique(table, name):
            return name
    return ""


def _states_once(table: SourceTable, order: str, stating: np.ndarray) -> bool:
    """Whether each value of the column `order` has exactly one of the `stating` rows."""
    keyed = ~_blank_rows(table, order)
    orders = sample.cells(table, order)
    stated = orders.filter(pa.array(stating & keyed))
    further_lines = int(np.count_nonzero(keyed & ~stating))
    if len(stated) < 2 or further_lines < _FEWEST_FURTHER_LINES or keyed.mean() < 0.9:
        return False
    # A total, or an order that the first rows cut in two, may lack one.
    unstated = len(orders.filter(pa.array(keyed)).unique()) - len(stated)
    return len(stated.unique()) == len(stated) and unstated <= min(1, further_lines // 4)


def _blank(cells: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_trim_whitespace(cells), sample.NULLS)


def _blank_rows(table: SourceTable, column: str) -> np.ndarray:
    return np.asarray(_blank(sample.cells(table, column)))
