"""Which column plays which role, going by its name and by its values."""

from collections.abc import Iterable, Mapping

import numpy as np

from ....domain import CONTENT_FIELDS
from ...formats.table import SourceTable, key
from ..values.numbers import are_verdicts
from ..values.times import CLOCK
from . import headless, sample
from .by_values import names_a_rating, possible_ratings
from .columns import EVENT_ROLES, NOUNS, SIGNAL_ROLES, USUAL, Columns
from .signals import add_signals, is_heavy_tailed
from .table_plan import TableMapping

_CODE = r"^(\d+(\.0)?|[0-9a-fA-F-]{16,}|[A-Za-z_:-]{0,8}\d{3,}\w*|B0[0-9A-Z]{8})$"
# Ratings, if their values are: `label` may hold stars, and `like` thumbs.
_PERHAPS_RATINGS = ("label", "feedback", "review", "like", "thumbs", "reaction", "preference")


def guess_events(
    table: SourceTable, told: Mapping[str, str], *, scaled: bool = False
) -> TableMapping:
    """Guess the roles of the columns in a table of events. `scaled` says that a scale was given."""
    columns = _guess(table, (*EVENT_ROLES, *SIGNAL_ROLES, *CONTENT_FIELDS), told)
    if not table.headed:
        found = headless.event_columns(table, columns)
        columns = {role: names for role, names in found.items() if told.get(role) != ""}
    mapping = TableMapping(table, columns)
    if "user" not in columns and "rating" in columns and "item" in columns and "user" not in told:
        # In a sheet of `Name, Movie, Rating`, the name is the rater's.
        name = table.column("name")
        item = key(columns["item"][0])
        if name and item in NOUNS and columns.get("title") == (name,):
            columns["user"] = columns.pop("title")
    if not {"item", "title"} & {*columns, *told} and key(mapping.spelled("brand"))[:6] == "artist":
        columns["item"] = columns.pop("brand")
    untitled = "item" in columns and "title" not in columns and "title" not in told
    if untitled and sample.is_wordy(table, columns["item"][0]):
        columns["title"] = columns["item"]
    if "item" not in columns and "title" in columns and "item" not in told:
        columns["item"] = columns["title"]
    if "time" in columns and "time" not in told:
        _complete_time(mapping)
    if "item" in columns:
        if not {"rating", "amount"} & set(told):
            _judge_rating(mapping, told, scaled)
        add_signals(mapping, told)
    return mapping


def guess_items(table: SourceTable, told: Mapping[str, str], events: TableMapping) -> Columns:
    """Guess the roles of the columns in a table of items."""
    item_key = _item_key(table, told, events)
    columns = _guess(table, CONTENT_FIELDS, told)
    if item_key and not table.headed:
        found = headless.item_columns(table, item_key)
        columns = {role: names for role, names in found.items() if role not in told} | columns
    return columns | ({"item_key": (item_key,)} if item_key else {})


def candidates(table: SourceTable, role: str, free: Iterable[str], columns: Columns) -> list[str]:
    """Those of the `free` columns that could play a role, the likeliest first."""
    named = {key(name): name for name in reversed(list(free))}
    found = [named[name] for name in dict.fromkeys(USUAL.get(role, ())) if name in named]
    if found:
        sample.searched(table)
    found = [name for name in found if _can_be(table, name, role, columns)]
    return sorted(found, key=lambda n: len(found) > 1 and is_unlikely(table, n, role, columns))


def is_unlikely(table: SourceTable, name: str, role: str, columns: Columns) -> bool:
    """Whether the values speak against a role that the name suggests."""
    values = sample.distinct(table, name)
    if not values or role not in ("rating", "time"):
        return not values
    if role == "rating":
        return len(values) < 2 or bool(np.isnan(sample.numbers(table, name)).all())
    # The day of the export, of the item's release or of the user's joining.
    owners = (
        sample.variation(table, columns[r][0], name) for r in ("user", "item") if r in columns
    )
    fixed = len(values) < 2 or any(repeated >= 5 and not varying for repeated, varying in owners)
    return fixed or sample.share(table, name, rf"^{CLOCK}$|^\pL+$|^\d{{1,3}}$") > 0.9


def has_column(table: SourceTable, name: str) -> bool:
    """Whether a table has the column that a user named."""
    return bool(_named(table, name))


def _guess(table: SourceTable, roles: tuple[str, ...], told: Mapping[str, str]) -> Columns:
    columns: Columns = {}
    for role in roles:
        if told.get(role) and (found := _named(table, told[role])):
            columns[role] = found
    taken = {name for names in columns.values() for name in names}
    free = [name for name in table.columns if name not in taken]
    for role in roles:
        wanted = role not in columns and told.get(role) != ""
        if wanted and (likely := candidates(table, role, free, columns)):
            columns[role] = (likely[0],)
            free.remove(likely[0])
    # Beside `movie_id`, a column `movie` holds the title.
    named = {key(name): name for name in reversed(free)}
    noun = next((named[name] for name in NOUNS if name in named), None)
    vague = "title" not in columns or (key(columns["title"][0]) == "name" and "title" not in told)
    if noun and vague and told.get("title") != "" and _can_be(table, noun, "title", columns):
        columns["title"] = (noun,)
    return columns


def _can_be(table: SourceTable, name: str, role: str, columns: Columns) -> bool:
    if role == "title":
        # A few films are named by numbers, so a few rows don't tell.
        values = sample.distinct(table, name)
        ids = sample.distinct(table, columns["item"][0]) if "item" in columns else None
        coded = sample.share(table, name, _CODE) > 0.9
        same = values == ids and not sample.is_wordy(table, name)
        return not (same or (coded and len(values) > 3)) or ("user" in columns and ids is None)
    if role in ("review", "description"):
        return not sample.is_numeric(table, name)
    if role == "rating" and "item" in columns and np.any(sample.numbers(table, name) * 2 % 1 > 0):
        repeated, varying = sample.variation(table, columns["item"][0], name)
        return repeated < 5 or varying > 0  # or else it is the item's average
    return True


def _judge_rating(mapping: TableMapping, told: Mapping[str, str], scaled: bool) -> None:
    """Find ratings under another name, and see through play counts that are called ratings."""
    table = mapping.table
    columns = mapping.columns
    if scaled and "amount" in columns:
        columns["rating"] = columns.pop("amount")
    elif "rating" in columns:
        if not scaled and is_heavy_tailed(table, columns["rating"][0]):
            columns["amount"] = columns.pop("rating")
    else:
        review = () if "review" in told else columns.get("review", ())
        names = (n for n in mapping.free if key(n) in (*_PERHAPS_RATINGS, *USUAL["review"]))
        if found := next((n for n in (*review, *names) if _holds_ratings(table, n)), None):
            columns["rating"] = (found,)
            if found in review:
                del columns["review"]
        elif {"user", "time"} & {*columns, *told}:  # or else it may be a table of items
            named = filter(names_a_rating, mapping.free)
            if found := next((n for n in named if n in possible_ratings(mapping)), None):
                columns["rating"] = (found,)


def _holds_ratings(table: SourceTable, name: str) -> bool:
    if key(name) in ("label", "like") and sample.is_flag(table, name):
        return False
    if are_verdicts(sample.distinct(table, name)):
        return True
    small = sample.share(table, name, r"^-?(\d\d?|100)([.,]\d+)?( ?/ ?\d+| stars?)?$|^[★⭐]") > 0.9
    return small and key(name) != "comments" and not is_heavy_tailed(table, name)


def _item_key(table: SourceTable, told: Mapping[str, str], events: TableMapping) -> str:
    """The column with the usual name, unless another holds far more of the events' items."""
    if given := table.column(told.get("item_key", "")):
        return given
    item = events.columns.get("item", ("",))[0]
    # Of `id` and `book_id`, the one with the events' own name comes first.
    names = [item, *USUAL["item"][:1], "id", *USUAL["item"][1:]] if table.headed else []
    named = next(filter(None, map(table.column, filter(None, names))), "")
    ids = set(sample.distinct(events.table, item)) if item else set()

    def found(column: str) -> float:
        values = sample.distinct(table, column)
        unique = len(values) > 0.9 * len(sample.filled(table, column))
        return unique * len(ids.intersection(values)) / max(min(len(ids), len(values)), 1)

    searched = sample.searched(table)
    if named and ids.intersection(sample.distinct(table, named)):
        return named
    best = max(searched, key=found, default="")
    # Row numbers would match any small ids, so a number must be better than a usual name.
    fits = best and found(best) >= 0.5 and not (named and sample.is_numeric(table, best))
    return best if fits else named


def _named(table: SourceTable, name: str) -> tuple[str, ...]:
    """One column, or two joined by a plus: a date and a time of day."""
    if found := table.column(name):
        return (found,)
    parts = [table.column(part) or "" for part in name.split("+")]
    return tuple(parts) if all(parts) else ()


def _complete_time(mapping: TableMapping) -> None:
    """Add the time of day from a column of its own, or a second date for rows that lack one."""
    table = mapping.table
    (found, *_) = mapping.columns["time"]
    clock = table.column("time")
    if clock and clock != found and sample.share(table, clock, rf"^{CLOCK}$") > 0.5:
        mapping.columns["time"] = (
            (found,) if sample.share(table, found, ":[0-9]*[1-9]") else (found, clock)
        )
    elif len(sample.filled(table, found)) < len(sample.cells(table, found)):
        others = candidates(table, "time", mapping.free, mapping.columns)
        mapping.spare_time = next(
            (
                name
                for name in others
                if sample.is_numeric(table, name) == sample.is_numeric(table, found)
                and not is_unlikely(table, name, "time", mapping.columns)
            ),
            "",
        )
