"""What is known of some publishers' files, which their names and values would not tell."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from ....domain import CONTENT_FIELDS, Scale
from ...formats.json_lines import JsonLines
from ...formats.table import Batch, SourceTable, key
from . import amazon, movielens
from .table_plan import Plan, TableMapping

_STARS = Scale(1.0, 5.0, 1.0)
# Folders of Letterboxd's archive that have the same columns, but are not films that were watched.
_ASIDE = re.compile(r"(^|/)(deleted|orphaned|lists)/")


@dataclass(frozen=True)
class Layout:
    """A publisher's layout, which is known by the keys of the `telling` columns of its events.

    An `export` is one account's history. The roles `not_in_events` are never guessed there.
    `item_columns` are the columns of its table of items, whose cells `tidy_items` puts right.
    `describe` writes the dataset's description from the name of the events' file.
    """

    name: str
    telling: Collection[str]
    scale: Scale | None = None
    export: bool = False
    not_in_events: Collection[str] = ()
    item_columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tidy_items: Callable[[Batch], Batch] | None = None
    describe: Callable[[str], str] | None = None


def _amazon(name: str, telling: set[str], products: Mapping[str, tuple[str, ...]]) -> Layout:
    """A review's `title` is its headline."""
    return Layout(
        name,
        telling,
        _STARS,
        not_in_events=CONTENT_FIELDS,
        item_columns=products,
        tidy_items=amazon.tidy_products,
        describe=amazon.describe,
    )


LAYOUTS = (
    _amazon("Amazon Reviews 2023", {"parentasin", "userid"}, amazon.PRODUCTS_2023),
    _amazon("Amazon Reviews 2018 or 2014", {"reviewerid", "asin"}, amazon.PRODUCTS_BEFORE),
    Layout("IMDb export", {"const", "yourrating"}, Scale(1.0, 10.0, 1.0), export=True),
    Layout("Goodreads export", {"bookid", "myrating", "exclusiveshelf"}, _STARS, export=True),
    Layout(
        "Letterboxd export",
        {"name", "letterboxduri"},
        Scale(0.5, 5.0, 0.5),
        export=True,
        not_in_events=["categories"],  # its tags are about the viewing, such as "cinema"
    ),
    Layout("Spotify export", {"msplayed", "spotifytrackuri", "reasonend"}, export=True),
)
_RECBOLE = Layout("RecBole atomic files", ())
_MOVIELENS = Layout("MovieLens", ())
_MOVIELENS_100K = Layout("MovieLens 100K", (), _STARS)


def is_export(table: SourceTable) -> bool:
    """Whether a table is a known service's export of one account."""
    layout = _by_columns(table)
    return bool(layout and layout.export)


def apply_layout(plan: Plan, told: Mapping[str, str]) -> None:
    """Add to a plan what is known of its files' layout, if it is a known one."""
    films = [mapping for mapping in plan.items if movielens.is_films(mapping.table)]
    for mapping in films:
        if "title" in mapping.columns:
            mapping.adjust = movielens.natural_titles
    if not (layout := _layout_of(plan.events[0], bool(films))):
        return
    plan.format = layout.name
    plan.scale = layout.scale
    if layout.describe:
        plan.description = layout.describe(plan.events[0].table.name)
    elif films and layout in (_MOVIELENS, _MOVIELENS_100K):
        plan.description = movielens.DESCRIPTION
    for mapping in plan.events:
        # Amazon's reviews have no fields of items, but a table that adds some has no texts.
        if layout.export or any(map(mapping.table.column, ("text", "reviewText"))):
            for role in set(layout.not_in_events) - set(told):
                mapping.columns.pop(role, None)
    for mapping in plan.items if layout.item_columns else ():
        _read_items(mapping, layout, told)


def _layout_of(events: TableMapping, has_films: bool) -> Layout | None:
    table = events.table
    if layout := _by_columns(table):
        return layout if events.one_person or not layout.export else None
    if movielens.is_ratings(table) and table.name.endswith("u.data"):
        return _MOVIELENS_100K
    if movielens.is_ratings(table) and (has_films or table.name.endswith(".dat")):
        return _MOVIELENS
    return _RECBOLE if any(name.endswith(":token") for name in table.columns) else None


def _by_columns(table: SourceTable) -> Layout | None:
    keys = set() if _ASIDE.search(table.name) else set(map(key, table.columns))
    return next((layout for layout in LAYOUTS if keys.issuperset(layout.telling)), None)


def _read_items(mapping: TableMapping, layout: Layout, told: Mapping[str, str]) -> None:
    table = mapping.table
    for role, names in layout.item_columns.items():
        if isinstance(table, JsonLines):
            table.expect(*names)
        if role not in told and (found := tuple(filter(None, map(table.column, names)))):
            mapping.columns[role] = found
    mapping.adjust = layout.tidy_items
