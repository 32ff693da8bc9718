"""Lists of items in cells: baskets, histories, JSON arrays, and MIND's impressions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....domain import TraitscopeError
from ...formats.literals import literal
from ...formats.table import Batch, SourceTable, key
from ...report import Tally
from ...values.times import EARLIEST_DATE
from .. import sample
from ..names import NOUNS, USUAL, usual_column
from ..usual_roles import USER
from .reshaped import Reshaped

_MARKS = ("|", ";", ",", " ")
_ID = re.compile(r"[^\s\d]*\d\S*")
_MARKED = r"^(?P<item>.+)-(?P<clicked>[01])$"  # N12-1 was clicked, and N13-0 only shown
_CLICKED = "clicked"
PLURAL = rf"({'|'.join(NOUNS)}|sku|asin|artist)(id)?(s|list|seq|sequence)"
# Spark prints a struct as `Row(item=7, rating=0.9)` or `{7, 0.9}`, and NumPy a number as a call.
_ROW = re.compile(r"Row\(([^()]*)\)")
_STRUCT = re.compile(r"\{([^{}:]*)\}")
_SCORED = re.compile(r"""["']?([\w./-]+)["']?:\s*(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)""")
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)")
_JUDGED, _AT_ONCE = 500, 10_000  # rows


@dataclass(frozen=True)
class ListNames:
    """The names of the lists that hold a kind of table's items, and of those that never do.

    In a table that is `only_lists` of items, such as a ranking, a lone list needs no such name.
    """

    wanted: re.Pattern[str]
    unwanted: re.Pattern[str]
    only_lists: bool = False


@dataclass(frozen=True)
class _Listing:
    """How a column's lists are written: parted by `mark`, or as arrays, of objects with `keys`."""

    column: str
    mark: str = ""
    keys: tuple[str, ...] = ()
    marked: bool = False
    scored: bool = False  # each entry is written as `item:score`

    def split(self, cells: pa.Array) -> tuple[np.ndarray, Batch]:
        """The row of each entry, and the entries: under the column's name, or under each key."""
        if self.mark:
            lists = pc.split_pattern(cells, self.mark)
            entries = pc.utf8_trim_whitespace(lists.flatten())
            real = pc.not_equal(entries, "")
            rows = pc.list_parent_indices(lists).filter(real).to_numpy()
            return rows, {self.column: entries.filter(real)}
        read = _SCORED.findall if self.scored else _array
        arrays: list[list[Any]] = [read(cell) for cell in cells.to_pylist()]
        rows = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
        flat = [entry for array in arrays for entry in array]
        if not self.keys:
            return rows, {self.column: _texts(flat)}
        if self.scored:
            return rows, {
                name: _texts([one[n] for one in flat]) for n, name in enumerate(self.keys)
            }
        objects = [_named_parts(entry) for entry in flat]
        return rows, {name: _texts([entry.get(name) for entry in objects]) for name in self.keys}


class Entries(Reshaped):
    """A row for each entry of the `items`, with that of each list `beside` it, such as ratings."""

    def __init__(
        self, source: SourceTable, user: str, items: list[_Listing], beside: list[_Listing]
    ) -> None:
        self._items = items
        self._beside = beside
        lists = [listing.column for listing in items]
        own = list(items[0].keys or lists[:1])
        if any(one.marked for one in items):
            own.append(_CLICKED)
        self._plain = [
            n for n in source.columns if n not in (*lists, *own, *(b.column for b in beside))
        ]
        self._item = _item_key(items[0].keys) or lists[0]
        roles = {"user": user, "item": self._item}
        for listing in beside:
            name = re.sub(r"(s|list|seq)$", "", key(listing.column.rpartition(".")[2]))
            roles |= {r: listing.column for r in ("rating", "time", "title") if name in USUAL[r]}
        self._dated = [
            n
            for n in sample.searched(source)
            if n in self._plain
            and (key(n) in USUAL["time"] or sample.share(source, n, sample.DATE) > 0.9)
        ]
        if not source.headed and self._dated:
            roles["time"] = self._dated[0]
        super().__init__(source, [*self._plain, *own, *(b.column for b in beside)], roles)
        self.lists = lists
        named = " and ".join(f"'{name}'" for name in lists)
        self.remark = f"{self.name} has lists of items in {named}. Each entry counts as a row."

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        plain = [name for name in wanted if name in self._plain]
        beside = [listing for listing in self._beside if listing.column in wanted]
        lists = [listing.column for listing in (*self._items, *beside)]
        for batch in self.source.batches([*plain, *lists], tally):
            for start in range(0, len(batch[lists[0]]), _AT_ONCE):
                part = {name: cells[start : start + _AT_ONCE] for name, cells in batch.items()}
                pieces = [self._entries(part, listing, plain, beside) for listing in self._items]
                rows = np.concatenate([rows for rows, _ in pieces])
                empty = len(part[lists[0]]) - len(np.unique(rows))
                tally.count("dropped", "an empty list of items", empty)
                order = np.argsort(rows, kind="stable")
                yield {n: pa.concat_arrays([p[n] for _, p in pieces]).take(order) for n in wanted}

    def _entries(
        self, batch: Batch, listing: _Listing, plain: list[str], beside: list[_Listing]
    ) -> tuple[np.ndarray, Batch]:
        rows, entries = listing.split(batch[listing.column])
        if not listing.keys:
            entries = {self._item: entries[listing.column], _CLICKED: pa.repeat("1", len(rows))}
        if listing.marked:
            parts = pc.extract_regex(entries[self._item], _MARKED)
            entries[_CLICKED] = pc.struct_field(parts, "clicked").fill_null("1")
            entries[self._item] = pc.coalesce(pc.struct_field(parts, "item"), entries[self._item])
        entries |= {name: batch[name].take(rows) for name in plain}
        if listing is not self._items[-1]:  # a history, from before the row's time
            entries |= dict.fromkeys(self._dated, pa.repeat("", len(rows)))
        for other in beside:
            others, values = other.split(batch[other.column])
            if not np.array_equal(rows, others):
                raise TraitscopeError(
                    f"In some rows of {self.name}, the lists in '{listing.column}' and "
                    f"'{other.column}' differ in length, so they can't be paired."
                )
            entries |= values
        return rows, entries


def as_entries(table: SourceTable, told: Mapping[str, str], named: ListNames) -> Entries | None:
    """View a table as the entries of its lists of items, if it has such lists."""
    names = sample.searched(table)
    given = table.column(told.get("item", ""))
    user = table.column(told.get("user", "")) or next(iter(USER.named(names)), "")
    item = given or usual_column("item", names)
    if item and not _listing(table, item, named):
        return None
    lists = [found for name in names if name != user and (found := _listing(table, name, named))]
    items = [one for one in lists if one.column == given] or _of_items(table, lists, named)
    if not user and table.headed:
        user = table.column("id" if named.only_lists else "session") or ""
    elif not user:
        user = _user(table, [one.column for one in lists])
    if not items:
        return None
    items = items[:1] if any(one.keys for one in items) else items
    rows = items[0].split(sample.cells(table, items[0].column))[0]
    beside = [
        one
        for one in lists
        if one not in items
        and len(items) == 1
        and not one.keys
        and np.array_equal(rows, one.split(sample.cells(table, one.column))[0])
    ]
    return Entries(table, user, items, beside)


def _of_items(table: SourceTable, lists: list[_Listing], names: ListNames) -> list[_Listing]:
    lists = [one for one in lists if one.marked or not names.unwanted.search(key(one.column))]
    if not table.headed:
        return lists if any(one.marked for one in lists) else lists[:1]
    named = [
        one
        for one in lists
        if one.marked
        or one.keys
        or names.wanted.fullmatch(key(one.column))
        or key(one.column) in USUAL["item"]
    ]
    if not any(one.marked for one in named):
        named = [one for one in named if "id" in key(one.column)] or named
    if names.only_lists:  # two rankings side by side are never one
        found = named or lists
        return found if len(found) == 1 else []
    return named


def _listing(table: SourceTable, column: str, names: ListNames) -> _Listing | None:
    """Titles hold commas and spaces too, so only ids, or a name such as `items`, make a list."""
    cells = sample.filled(table, column)[:_JUDGED].to_pylist()
    if not cells or (
        sample.share(table, column, sample.DATE) > 0.9
        and not any(";" in c or "|" in c for c in cells)
    ):
        return None
    if names.only_lists and np.mean(list(map(_is_scored, cells))) > 0.5:
        return _Listing(column, keys=("item", "score"), scored=True)
    if sum(cell[0] + cell[-1] in ("[]", "{}", "()") for cell in cells) > 0.9 * len(cells):
        entries = [entry for cell in cells for entry in _array(cell)]
        keys = tuple(dict.fromkeys(str(k) for e in entries for k in _named_parts(e)))
        return _Listing(column, keys=keys) if entries and (_item_key(keys) or not keys) else None
    plural = bool(names.wanted.fullmatch(key(column))) or column.endswith("_seq")
    for mark in (mark for mark in _MARKS if any(mark in cell for cell in cells)):
        if not plural and sum(mark in cell for cell in cells) <= len(cells) / 2:
            continue
        lists = [[part.strip() for part in cell.split(mark) if part.strip()] for cell in cells]
        parts = [part for parts in lists for part in parts]
        several = np.mean([len(parts) > 1 for parts in lists])
        coded = all(map(_ID.fullmatch, parts))
        # Two parts in every cell are more likely one compound id, or a decimal comma.
        uneven = max(map(len, lists)) > 2 and (
            len(set(map(len, lists))) > 1 or len(parts) > 3 * len(lists)
        )
        recurring = len(set(parts)) < 0.5 * len(parts) and len(set(parts)) < len(
            set(cells)
        ) + 0.2 * len(parts)
        words = mark != " " and (plural or recurring)
        if (coded or words) and (several > 0.1 if plural else several > 0.5 and uneven):
            marked = all(re.fullmatch(_MARKED, part) for part in parts) and any(
                p.endswith("-0") for p in parts
            )
            return _Listing(column, mark, marked=marked)
    return None


def _is_scored(cell: str) -> bool:
    """Mahout writes `[7:0.9,4:0.5]`, and JSON `{"7": 0.9, "4": 0.5}`."""
    entries = _SCORED.findall(cell)
    only_entries = not _SCORED.sub("", cell).strip("[]{},;| ") and cell.count("{") <= 1
    return only_entries and len(entries) > 1


def list_columns(table: SourceTable, names: ListNames) -> list[str]:
    """Name the columns whose cells are lists that may be of items."""
    columns = (name for name in sample.searched(table) if not names.unwanted.search(key(name)))
    return [name for name in columns if _listing(table, name, names)]


def _user(table: SourceTable, lists: list[str]) -> str:
    """The last column of ids before the lists: MIND numbers its rows first."""
    before = table.columns[: table.columns.index(lists[0])] if lists else []
    ids = [name for name in before if sample.share(table, name, sample.DATE) < 0.5]
    repeating = [
        n for n in ids[:2] if len(sample.distinct(table, n)) < len(sample.filled(table, n))
    ]
    coded = [name for name in ids[:2] if not sample.is_numeric(table, name)]
    return next(iter([*coded, *repeating, *ids]), "")


def _item_key(keys: Sequence[str]) -> str | None:
    others = (name for name in keys if key(name) in ("id", "aid", "docid", "title", "name"))
    return usual_column("item", keys) or next(others, None)


def _named_parts(entry: object) -> dict[Any, object]:
    """An entry's parts by name. A pair is an item and its score, or else its time."""
    if isinstance(entry, dict):
        return entry
    if not isinstance(entry, list | tuple) or len(entry) != 2:
        return {}
    item, value = entry
    is_score = isinstance(value, int | float) and value < EARLIEST_DATE
    return {"item": item, "score" if is_score else "time": value}


def _as_literal(text: str) -> str:
    """Spell Spark's and NumPy's values as Python would."""
    text = _NUMPY.sub(r"\1", text)
    text = _ROW.sub(lambda row: "{" + re.sub(r"(\w+)=", r"'\1': ", row[1]) + "}", text)
    return _STRUCT.sub(r"[\1]", text)


def _array(cell: str) -> list[object]:
    """A cell's array. Python's sets and tuples will do, and NumPy's, which have no commas."""
    inner = cell.strip()[1:-1].strip()
    spaced = "," not in inner and "{" not in inner
    value = None if spaced else literal(f"[{_as_literal(inner)}]")
    if isinstance(value, list):
        return value
    if cell.strip()[:1] not in ("[", "{", "("):
        return [cell] if cell.strip() else []
    parts = re.findall(r"""'[^']*'|"[^"]*"|\S+""", inner) if spaced else inner.split(",")
    return [part.strip().strip("'\"") for part in parts]


def _texts(values: list[object]) -> pa.Array:
    return pa.array(["" if value is None else str(value) for value in values], pa.string())
