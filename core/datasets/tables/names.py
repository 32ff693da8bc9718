"""The names that columns usually go by, as keys: `User ID` and `userId` are both `userid`."""

import re
from collections.abc import Iterable

from ..formats.table import key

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


NOUNS = [noun for noun in _THINGS.split() if noun not in ("artist", "content")]

# In order of preference.
USUAL = {
    "user": [
        *_names(PEOPLE, "uniqueid", "id", "", "idx", "key", "no", "number", "code", "name"),
        *_names("uid iduser steamid nutzer benutzer kunde utilisateur usuario sessionid", ""),
        *_names("customeremail useremail email", ""),
    ],
    "item": [
        "parentasin",
        *_names(_THINGS, "id", "idx", "key", "no", "number", "code", "sku", "uri"),
        *_names("spotifytrackuri asin isbn isbn13 sku iid iditem stockcode gmapid artikel", ""),
        *_names("produkt produit const imdbid tconst tmdbid", ""),
        *NOUNS,
        *_names(_THINGS, "ids"),
    ],
    "rating": [
        *_names("rating overall stars starrating userrating myrating yourrating reviewrating", ""),
        *_names(_THINGS, "rating"),
        *_names("score reviewscore userscore ratings ratingvalue rate star grade vote", ""),
        *_names("liked bewertung myscore yourscore recommended isrecommended votedup", ""),
    ],
    "time": [
        *_names("timestamp unixreviewtime unixtime unixtimestamp datetime ts epoch", ""),
        *_names("timestampms timems timestamputc uts", ""),
        # When it was seen comes before a bare `date`, which may be when that was logged.
        *_names("watcheddate datewatched dateread readdate readat dateviewed dateplayed", ""),
        *_names("lastdateread datefinished finishedat finisheddate date time", ""),
        *_names(
            "event review rating rated reviewed created order purchase purchased transaction "
            "invoice watched viewed played read listened interaction click visit submitted",
            *("timestamp", "time", "date", "at", "on"),
        ),
        *_names("daterated dateadded created when day tdat datum fecha zeit", ""),
        *_names("start started end ended added updated paid", "time", "date", "at"),
        *_names("lastwatched lastplayed lastviewed lastread", "", "at"),
    ],
    "review": _names(
        "reviewtext review myreview reviewbody text comment comments body feedback", ""
    ),
    "title": [
        "title",
        *_names(" ".join(NOUNS), "title", "name"),
        "mastermetadatatrackname",
        "name",
        "titel",
    ],
    "categories": [
        *_names("categories category genres genre class", ""),
        *_names(_THINGS, "categories", "category", "genres", "genre"),
        *_names("categoryname productcategoryname genrename", ""),
        *_names("categorycode maincategory tags producttype style cuisine", ""),
        *_names("topics kategorie department aisle", ""),
    ],
    "year": [
        # A work's own year comes before that of an edition.
        *_names("originalpublication originalrelease original firstpublication", "year", "date"),
        *_names("firstpublished firstpublishyear", ""),
        *_names("year releaseyear publicationyear yearofpublication yearpublished pubyear", ""),
        *_names("released releasedate publicationdate published jahr", ""),
    ],
    "brand": [
        *_names(
            "brand author authors artist director directors creator maker manufacturer", "", "name"
        ),
        *_names("mastermetadataalbumartistname", ""),
        *_names("bookauthor productbrand developer studio publisher store vendor marke", ""),
    ],
    "price": [
        *_names("price unitprice listprice priceusd priceeur preis", ""),
        *_names("item product lineitem regular variant retail selling base sale", "price"),
    ],
    "description": [
        *_names("description overview synopsis plot abstract blurb desc", ""),
        *_names(_THINGS, "description"),
        *_names("bodyhtml body longdescription shortdescription", ""),
    ],
}
KNOWN_NAMES = frozenset({"id", *(name for names in USUAL.values() for name in names)})

# What several events belong to.
OCCASION = re.compile(
    r"order|session|invoice|transaction|basket|cart|receipt|booking|event|request|impression|"
    r"bestell|rechnung|commande|pedido"
)
ID_ENDING = re.compile(r"(id|no|nr|number|nummer|key|code|sku|ref)$")

_DEMOGRAPHIC = re.compile(
    r"(user|customer|reviewer|member)?(age|agegroup|agerange|gender|sex|occupation|job|profession|"
    r"zip|zipcode|postcode|postalcode|race|ethnicity|religion|income|education|nationality|"
    r"maritalstatus|birth\w*|\w+ofbirth|dob|country|city|location)"
)


def is_demographic(column: str) -> bool:
    """Whether a column's name is that of a personal fact, such as age or gender."""
    return bool(_DEMOGRAPHIC.fullmatch(key(column)))


def usual_column(role: str, columns: Iterable[str]) -> str | None:
    """The column that has the most usual of the role's names."""
    named = {key(column): column for column in columns}
    return next((named[name] for name in USUAL[role] if name in named), None)
