"""What the rows of any table may need: ids that a spreadsheet changed, notes and totals."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..formats.table import Batch
from ..values.numbers import is_number

TOTAL = "a note or a total"
_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|sum|summe|gesamt(summe|ergebnis)?|合計|合计|итого)"
    r"\s*(\(.*\)|:\s*(\d.*)?)?",
    re.I,
)
_FORMATTED = re.compile(r"\d+|\d{1,3}([.,'\s]\d{3})+")
_UNIT = re.compile(r"[(\[][^\d'\",]{1,12}[)\]]|[^\d\s]{1,3}")
_EDGE = 4  # rows at either end, where totals stand


def are_floats(ids: pa.Array) -> bool:
    """Whether ids are whole numbers that were saved as `12.0`, as pandas does beside a gap."""
    ids = ids.filter(pc.match_substring_regex(ids, r"^\s*\d"))
    pointed = pc.match_substring_regex(ids, r"^\s*\d+[.,]00?\s*$").true_count
    whole = pc.match_substring_regex(ids, r"^\s*\d+\s*$").true_count
    return pointed > 0 and pointed + whole == len(ids)


def without_point(ids: pa.Array) -> pa.Array:
    """Write `12.0` as `12`."""
    return pc.replace_substring_regex(ids, r"^(\d+)[.,]00?$", r"\1")


def respelled(ids: Iterable[str], is_known: Callable[[str], bool], like: str) -> dict[str, str]:
    """Find the known id for each unknown one that a spreadsheet has formatted as a number.

    That may have grouped its digits, or dropped the zeros that ids `like` this one start with.
    """
    found = {}
    for id_ in ids:
        if _FORMATTED.fullmatch(id_) and not is_known(id_):
            digits = re.sub(r"\D", "", id_)
            spellings = (digits, digits.zfill(len(like)), digits.lstrip("0"))
            if known := next(filter(is_known, spellings), ""):
                found[id_] = known
    return found


def totals(batch: Batch) -> np.ndarray:
    """Mark the rows that sum up the others.

    Such a row has a word like "Total" and otherwise only numbers. It is the last row, or it stands
    near an end and lacks a cell that the rows around it have.
    """
    size = len(next(iter(batch.values())))
    marked = np.zeros(size, bool)
    places = sorted({*range(min(_EDGE, size)), *range(max(size - _EDGE, 0), size)})
    rows = {at: [cells[at].as_py().strip() for cells in batch.values()] for at in places}
    rows = {at: row for at, row in rows.items() if any(row)}
    labelled = [at for at, row in rows.items() if _is_labelled_total(row)]
    others = [row for at, row in rows.items() if at not in labelled]
    if not others:
        return marked
    always_filled = [all(column) for column in zip(*others, strict=True)]
    for at in labelled:
        lacking = any(
            usual and not cell for usual, cell in zip(always_filled, rows[at], strict=True)
        )
        last = at == max(rows) and len(labelled) == 1
        marked[at] = lacking or last
    return marked


def asides(batch: Batch) -> np.ndarray:
    """Mark the rows that are a comment, a code fence, or the units below the header."""
    first, *others = batch.values()
    marked = np.array(pc.match_substring_regex(first, "^(```|# )"), bool)
    for cells in others:
        marked &= np.asarray(pc.equal(cells, ""))
    if others and len(first) > 1:
        pairs = [(cells[0].as_py(), cells[1].as_py()) for cells in batch.values()]
        marked[0] |= all(_is_unit(cell, below) for cell, below in pairs if cell)
    return marked


def _is_unit(cell: str, below: str) -> bool:
    return bool(_UNIT.fullmatch(cell)) and (is_number(below) or cell[0] in "([")


def _is_labelled_total(row: list[str]) -> bool:
    words = [cell for cell in row if cell and not is_number(cell)]
    return len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))
