"""Which column plays which role, going by its name and by its values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...formats.table import SourceTable, key
from ...tables import facts, sample
from ...tables.headless import item_columns
from ...tables.names import NOUNS, USUAL
from ...tables.roles import Columns, Role, assign, columns_named, free_columns
from ...tables.usual_roles import ITEM, ITEM_FIELDS, TITLE
from ...values.numbers import are_verdicts
from ...values.times import CLOCK
from . import headless
from .by_values import names_a_rating, possible_ratings, sure_time
from .event_roles import OF_EVENTS, TIME
from .signals import add_signals, is_heavy_tailed
from .table_plan import TableMapping

# Ratings, if their values are: `label` may hold stars, and `like` thumbs.
_PERHAPS_RATINGS = ("label", "feedback", "review", "like", "thumbs", "reaction", "preference")


def guess_events(
    table: SourceTable, told: Mapping[str, str], *, scaled: bool = False
) -> TableMapping:
    """Guess the roles of the columns in a table of events. `scaled` says that a scale was given."""
    columns = _guess(table, OF_EVENTS, told)
    if not table.headed:
        found = headless.event_columns(table, columns, alone=told.get("user") == "")
        columns = {role: names for role, names in found.items() if told.get(role) != ""}
    mapping = TableMapping(table, columns)
    _find_rater(mapping, told)
    if "item" not in told:
        _find_item(mapping, told)
    untitled = "item" in columns and "title" not in columns and "title" not in told
    if untitled and sample.is_wordy(table, columns["item"][0]):
        columns["title"] = columns["item"]
    if "time" not in told:
        _find_time(mapping)
    if "item" in columns:
        if not {"rating", "amount"} & set(told):
            _judge_rating(mapping, told, scaled)
        add_signals(mapping, told)
    return mapping


def guess_items(table: SourceTable, told: Mapping[str, str], events: TableMapping) -> Columns:
    """Guess the roles of the columns in a table of items."""
    item_key = _item_key(table, told, events)
    columns = _guess(table, ITEM_FIELDS, told)
    if item_key and not table.headed:
        found = item_columns(table, item_key)
        columns = {role: names for role, names in found.items() if role not in told} | columns
    return columns | ({"item_key": (item_key,)} if item_key else {})


def has_column(table: SourceTable, name: str) -> bool:
    """Whether a table has the column that a user named."""
    return bool(columns_named(table, name))


def _guess(table: SourceTable, roles: Sequence[Role], told: Mapping[str, str]) -> Columns:
    columns = assign(table, roles, told)
    free = free_columns(table.columns, columns)
    # Beside `movie_id`, a column `movie` holds the title.
    nouns = replace(TITLE, names=NOUNS).candidates(table, free, columns)
    vague = "title" not in columns or (key(columns["title"][0]) == "name" and "title" not in told)
    if nouns and vague and told.get("title") != "":
        columns["title"] = (nouns[0],)
    return columns


def _find_rater(mapping: TableMapping, told: Mapping[str, str]) -> None:
    """In a sheet of `Name, Movie, Rating`, the name is the rater's."""
    columns = mapping.columns
    if "user" in {*columns, *told} or not {"rating", "item"} <= set(columns):
        return
    name = mapping.table.column("name")
    if name and key(columns["item"][0]) in NOUNS and columns.get("title") == (name,):
        columns["user"] = columns.pop("title")


def _find_item(mapping: TableMapping, told: Mapping[str, str]) -> None:
    """The item is the finest thing that the rows name, and its title stands in for a missing id."""
    table = mapping.table
    columns = mapping.columns
    if "item" not in columns:
        if "title" in columns:
            columns["item"] = columns["title"]
        elif "title" not in told and key(mapping.spelled("brand")).startswith("artist"):
            columns["item"] = columns.pop("brand")
        elif "description" in columns and ITEM.named(table.columns):  # whose ids are all empty
            columns["item"] = columns.pop("description")
        return
    if "title" not in columns:
        return
    item = columns["item"][0]
    title = columns["title"][0]
    if facts.is_finer(table, title, item):
        columns["item"] = (title,)
    elif facts.fills_gaps(table, title, item):
        columns["item"] = (item, title)


def _find_time(mapping: TableMapping) -> None:
    """Without a usual name, the time is a column of dates, or else the count of a user's orders."""
    if "time" in mapping.columns:
        _complete_time(mapping)
    elif "item" in mapping.columns and mapping.table.headed and (found := sure_time(mapping)):
        mapping.columns["time"] = (found,)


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
        others = TIME.candidates(table, mapping.free, mapping.columns)
        mapping.spare_time = next(
            (
                name
                for name in others
                if sample.is_numeric(table, name) == sample.is_numeric(table, found)
                and not facts.dates_no_event(table, name, mapping.columns)
            ),
            "",
        )
