"""The roles that columns play, and the names they usually go by."""

import re
from collections.abc import Iterable, Mapping

import pyarrow.compute as pc

from ....domain import CONTENT_FIELDS, TraitscopeError
from ...formats.table import Table, key
from ..values.numbers import are_verdicts
from ..values.times import CLOCK

Columns = dict[str, tuple[str, ...]]

EVENT_ROLES = ("user", "item", "rating", "time", "review")
# `item_key` is the column of a table of items that holds the item's id.
ROLES = (*EVENT_ROLES, "item_key", *CONTENT_FIELDS)

PEOPLE = (
    "user customer reviewer member reader viewer listener player visitor client buyer shopper "
    "account person participant student learner subscriber rater cust usr profile"
)
_THINGS = (
    "item product movie book film track song game app article video anime recipe business "
    "restaurant hotel course beer wine album show podcast episode news content listing place "
    "venue joke prod artist lineitem"
)


def _names(nouns: str, *endings: str) -> list[str]:
    return [noun + ending for ending in endings for noun in nouns.split()]


_SEARCHED = 60
_NOUNS = [noun for noun in _THINGS.split() if noun not in ("artist", "content")]

# In order of preference.
_USUAL = {
    "user": [
        *_names(PEOPLE, "id", "", "idx", "key", "no", "number", "code", "name"),
        *_names("uid iduser steamid nutzer benutzer kunde utilisateur usuario sessionid", ""),
        *_names("customeremail useremail email", ""),
    ],
    "item": [
        "parentasin",
        *_names(_THINGS, "id", "idx", "key", "no", "number", "code", "sku", "uri"),
        *_names("spotifytrackuri asin isbn isbn13 sku iid iditem stockcode gmapid artikel", ""),
        *_names("produkt produit", ""),
        *_NOUNS,
    ],
    "rating": [
        *_names("rating overall stars starrating userrating myrating reviewrating", ""),
        *_names(_THINGS, "rating"),
        *_names("score reviewscore userscore ratings ratingvalue rate star grade vote", ""),
        *_names("liked bewertung", ""),
    ],
    "time": [
        *_names("timestamp unixreviewtime unixtime unixtimestamp datetime ts epoch", ""),
        *_names("timestampms timems timestamputc date time", ""),
        *_names(
            "event review rating rated reviewed created order purchase purchased transaction "
            "invoice watched viewed played read listened interaction click visit submitted",
            *("timestamp", "time", "date", "at", "on"),
        ),
        *_names("daterated dateread dateadded created when day tdat datum fecha zeit", ""),
        *_names("start started end ended added updated paid", "time", "date", "at"),
        *_names("lastwatched lastplayed lastviewed lastread", "", "at"),
    ],
    "review": _names("reviewtext review reviewbody text comment comments body feedback", ""),
    "title": ["title", *_names(" ".join(_NOUNS), "title", "name"), "name", "titel"],
    "categories": [
        *_names("categories category genres genre class", ""),
        *_names(_THINGS, "categories", "category", "genres", "genre"),
        *_names("categoryname maincategory tags producttype style cuisine topics kategorie", ""),
    ],
    "year": [
        *_names("year releaseyear publicationyear yearofpublication yearpublished pubyear", ""),
        *_names("originalpublicationyear released releasedate publicationdate published jahr", ""),
    ],
    "brand": [
        *_names("brand author authors artist director creator maker manufacturer", "", "name"),
        *_names("bookauthor productbrand developer studio publisher store vendor marke", ""),
    ],
    "price": [
        *_names("price unitprice listprice priceusd priceeur preis", ""),
        *_names("item product lineitem", "price"),
    ],
    "description": [
        *_names("description overview synopsis plot abstract blurb desc", ""),
        *_names(_THINGS, "description"),
    ],
}
KNOWN_NAMES = frozenset({"id", *(name for names in _USUAL.values() for name in names)})

_DEMOGRAPHIC = re.compile(
    r"(user|customer|reviewer|member)?(age|agegroup|agerange|gender|sex|occupation|job|profession|"
    r"zip|zipcode|postcode|postalcode|race|ethnicity|religion|income|education|nationality|"
    r"maritalstatus|birth\w*|\w+ofbirth|dob|country|city|location)"
)


def is_demographic(column: str) -> bool:
    return bool(_DEMOGRAPHIC.fullmatch(key(column)))


def usual_column(role: str, columns: Iterable[str]) -> str | None:
    """The column that has the most usual of the role's names."""
    named = {key(column): column for column in columns}
    return next((named[name] for name in _USUAL[role] if name in named), None)


def guess_events(table: Table, told: Mapping[str, str]) -> Columns:
    """The columns of a table of events, and of any item fields that it carries along."""
    columns = _guess(table, (*EVENT_ROLES, *CONTENT_FIELDS), told)
    if not table.headed and not {"user", "item"} & set(told):
        columns = _by_position(table) | columns
    if "user" not in columns and "rating" in columns and "item" in columns and "user" not in told:
        # In a sheet of `Name, Movie, Rating`, the name is the rater's.
        name, item = table.column("name"), key(columns["item"][0])
        if name and item in _NOUNS and columns.get("title") == (name,):
            columns["user"] = columns.pop("title")
    untitled = "item" in columns and "title" not in columns and "title" not in told
    if untitled and _is_wordy(table, columns["item"][0]):
        columns["title"] = columns["item"]
    if "item" not in columns and "title" in columns and "item" not in told:
        columns["item"] = columns["title"]
    if "review" in columns and not ({"rating", "review"} & set(told) or "rating" in columns):
        texts = table.head(columns["review"])[columns["review"][0]].unique().to_pylist()
        if are_verdicts(texts):
            columns["rating"] = columns.pop("review")
    if "time" in columns and "time" not in told:
        columns["time"] = _with_clock(table, columns["time"][0])
    return columns


def guess_items(table: Table, told: Mapping[str, str], event_column: str) -> Columns:
    """`event_column` is what the table of events calls the item."""
    columns = _guess(table, CONTENT_FIELDS, told)
    names = [told.get("item_key", ""), event_column, *_USUAL["item"][:1], "id", *_USUAL["item"][1:]]
    # Of `id` and `book_id`, the one with the events' own name comes first.
    if found := next(filter(None, map(table.column, filter(None, names))), None):
        columns["item_key"] = (found,)
    return columns


def unused_dates(table: Table, columns: Columns) -> str:
    """A column that holds dates but has no role, if there is one."""
    taken = {name for names in columns.values() for name in names}
    free = [
        name for name in table.columns[:_SEARCHED] if not (name in taken or is_demographic(name))
    ]
    if free:
        table.head(free)  # one pass over the file for all of them
    return next((name for name in free if _share(table, name, r"^\d+[-/.]\d+[-/.]\d+") > 0.9), "")


def refuse_demographics(table: Table, columns: Columns) -> None:
    for role, names in columns.items():
        if found := next(filter(is_demographic, names), None):
            raise TraitscopeError(
                f"'{found}' in {table.name} is demographic, so it can't be the {role}: "
                "demographics are never imported."
            )


def _guess(table: Table, roles: tuple[str, ...], told: Mapping[str, str]) -> Columns:
    columns: Columns = {}
    for role in roles:
        if told.get(role) and (found := _named(table, told[role])):
            columns[role] = found
    taken = {name for names in columns.values() for name in names}
    free = {key(name): name for name in reversed(table.columns) if name not in taken}
    for role in roles:
        usual = next((name for name in _USUAL[role] if name in free), None)
        if usual and role not in columns and told.get(role) != "":
            columns[role] = (free.pop(usual),)
    # Beside `movie_id`, a column `movie` holds the title.
    noun = next((name for name in _NOUNS if name in free), None)
    vague = "title" not in columns or (key(columns["title"][0]) == "name" and "title" not in told)
    if noun and vague and told.get("title") != "":
        columns["title"] = (free[noun],)
    return columns


def _named(table: Table, name: str) -> tuple[str, ...]:
    """One column, or two joined by a plus: a date and a time of day."""
    if found := table.column(name):
        return (found,)
    parts = [table.column(part) or "" for part in name.split("+")]
    return tuple(parts) if all(parts) else ()


def has_column(table: Table, name: str) -> bool:
    return bool(_named(table, name))


def _with_clock(table: Table, found: str) -> tuple[str, ...]:
    clock = table.column("time")
    if clock and clock != found and _share(table, clock, rf"^\s*{CLOCK}\s*$") > 0.5:
        return (found,) if _share(table, found, ":[0-9]*[1-9]") else (found, clock)
    return (found,)


def _by_position(table: Table) -> Columns:
    """User, item, rating, time: the order that files without a header usually have."""
    if not 2 <= len(table.columns) <= 4 or any(_share(table, n, r"\S \S") for n in ("1", "2")):
        return {}
    asin = r"^(B[0-9A-Z]{9}|\d{9}[\dX])$"
    item_first = _share(table, "1", asin) > 0.9 and _share(table, "2", "^A[0-9A-Z]{8,}$") > 0.9
    columns: Columns = (
        {"user": ("2",), "item": ("1",)} if item_first else {"user": ("1",), "item": ("2",)}
    )
    for name in table.columns[2:]:
        if _share(table, name, r"^\s*-?\d{1,3}([.,]\d+)?\s*$") > 0.9:
            columns.setdefault("rating", (name,))
        elif _share(table, name, r"^\s*(\d{8,}|\d+[-/.]\d+[-/.]\d+)") > 0.9:
            columns.setdefault("time", (name,))
    return columns


def _is_wordy(table: Table, column: str) -> bool:
    """Names such as `Alien`, as opposed to codes such as `i42`."""
    return _share(table, column, r"^\D*\pL{3}\D*$|\pL \S") > 0.7


def _share(table: Table, column: str, pattern: str) -> float:
    texts = table.head([column])[column]
    texts = texts.filter(pc.not_equal(texts, ""))
    return pc.match_substring_regex(texts, pattern).true_count / max(len(texts), 1)
