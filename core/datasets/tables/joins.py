"""Two tables that share a key are joined on it, as an order's lines are to the order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from ..formats.table import Batch, SourceTable, key
from ..report import Tally, names_text
from . import sample
from .lookup import Lookup
from .names import ID_ENDING, OCCASION, is_demographic
from .roles import Role
from .shapes.reshaped import View
from .usual_roles import ITEM, TITLE, USER

_VAGUE = (
    "id",
    "name",
    "title",
    "description",
)  # these need their table's noun to mean anything elsewhere


class Joined(View):
    """A table with further columns, which a `lookup` has for each value of its column `on`.

    `added` has the name that each of them has in the lookup.
    """

    def __init__(self, source: SourceTable, on: str, lookup: Lookup, added: dict[str, str]) -> None:
        super().__init__(source, [*source.columns, *added])
        self._on = on
        self._lookup = lookup
        self._added = added

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        added = {name: self._added[name] for name in wanted if name in self._added}
        own = dict.fromkeys([self._on, *(name for name in wanted if name not in added)])
        for batch in self.source.batches(list(own), tally):
            found = self._lookup.cells(list(added.values()), batch[self._on]) if added else {}
            yield {name: found[added[name]] if name in added else batch[name] for name in wanted}


def joined(
    tables: list[SourceTable], told: Mapping[str, str], *, on_items: bool = False
) -> list[SourceTable]:
    """Join each table that has one row for each key to the tables that refer to it by that key.

    A log's tables of users and of items stay apart from it. With `on_items`, several tables that
    describe the same items are joined too.
    """
    layouts = defaultdict(list)
    for table in tables:
        if table.headed:
            layouts[frozenset(map(key, table.columns))].append(table)
    for lookups in layouts.values():
        views: dict[SourceTable, SourceTable] = {}
        for lines in (parts for parts in layouts.values() if parts is not lookups):
            views |= _joins(lines, lookups, told, on_items)
        if views:
            rest = [views.get(table, table) for table in tables if table not in lookups]
            return joined(rest, told, on_items=on_items)
    return tables


def _joins(
    lines: list[SourceTable], lookups: list[SourceTable], told: Mapping[str, str], on_items: bool
) -> dict[SourceTable, SourceTable]:
    """Join each part of a table to the `lookups`, if they share a key."""
    for on, other in _shared_keys(lines[0], lookups[0], told, on_items):
        lookup = Lookup(lookups, other)
        # Small numbers match by chance, so keys that differ in name must match well.
        least = 0 if key(on) == key(other) else 0.5
        if lookup.share_found(sample.filled(lines[0], on)) <= least:
            continue
        added = _added_columns(lines[0], on, lookups[0], other)
        views: dict[SourceTable, SourceTable] = {}
        for part in lines:
            view = views[part] = Joined(part, part.column(on) or on, lookup, added)
            names = names_text([table.name for table in lookups])
            view.remark = f"{names} was joined to {part.name} on '{on}'."
        return views
    return {}


def _shared_keys(
    lines: SourceTable, lookup: SourceTable, told: Mapping[str, str], on_items: bool
) -> Iterator[tuple[str, str]]:
    """Yield each column of `lines` that refers to one which differs in every row of `lookup`."""
    own_item = _column(ITEM, lines, told) or _column(TITLE, lines, told)
    if on_items:
        fitting = bool(_column(TITLE, lines, told))
    elif _column(ITEM, lookup, told):
        fitting = bool(_column(USER, lines, told)) and not own_item
    else:
        fitting = bool(own_item)
    if not fitting or len(lookup.columns) < 2:
        return
    # Where only the lookup says whose a row is, the key may have any name.
    needed = bool(_column(USER, lookup, told)) and not _column(USER, lines, told)
    for on, other in product(sample.searched(lines), sample.searched(lookup)):
        same = key(on) == key(other) and not on.isdigit() and (on_items or key(on) not in _VAGUE)
        is_key = ID_ENDING.search(key(on)) or OCCASION.fullmatch(key(on))
        if not ((same and needed) or (is_key and (same or _refers_to(on, other, lookup)))):
            continue
        # A session, or an id that a shop gives out with each order, leads on to the real user.
        users = USER.named(lookup.columns)
        leads_on = bool(users) and users[0] != other and not sample.is_unique(lookup, users[0])
        person = USER.named([on]) and not (OCCASION.match(key(on)) or leads_on)
        named = any(key(on) == key(told.get(role, "")) for role in ("user", "item"))
        is_id = person or named or ITEM.named([on])
        if (on_items or not is_id) and sample.is_unique(lookup, other):
            yield on, other


def _column(role: Role, table: SourceTable, told: Mapping[str, str]) -> str:
    return table.column(told.get(role.name, "")) or next(iter(role.named(table.columns)), "")


def _noun(column: str) -> str:
    return ID_ENDING.sub("", key(column))


def _refers_to(on: str, other: str, lookup: SourceTable) -> bool:
    """`order_id` refers to `order_no`, and to the `id` of a table named orders."""
    noun = _noun(on)
    if key(other) == "id":
        return len(noun) > 2 and noun.removesuffix("y") in lookup.name.lower()
    return bool(noun) and noun == _noun(other) and bool(ID_ENDING.search(key(other)))


def _added_columns(lines: SourceTable, on: str, lookup: SourceTable, other: str) -> dict[str, str]:
    """Name the lookup's columns for the joined table: a category's `name` is `category name`."""
    added = {}
    for name in lookup.columns:
        unclear = lines.column(name) or key(name) in _VAGUE
        label = f"{_noun(on)} {name}" if unclear else name
        if name != other and not is_demographic(name) and not lines.column(label):
            added[label] = name
    return added
