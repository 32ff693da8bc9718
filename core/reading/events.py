"""Writes an event as a line of text and parses it back, for profiles that are a raw history."""

import re
from functools import lru_cache

from ..domain import Event, Item, Scale
from .words import quoted

_REVIEW_SHOWN = 200  # characters
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
_LINE = re.compile(
    rf"^(?:Rated|Chose|(?P<standout>Earlier rated)) (?:“(?P<title>[^”]*)”|an item)"
    rf"(?: (?P<rating>{_NUMBER})(?: out of {_NUMBER})?)?"
    r"(?: \((?P<facts>.*?)\))?(?:, saying “[^”]*”)?$"
)
_FACT = re.compile(rf"(year|price|average rating) ({_NUMBER})|(by|in) (.+)")


def describe_event(event: Event, scale: Scale | None) -> str:
    """Write an event as one line.

    For example: Rated “Heat” 4 out of 5 (year 1995; in Action | Crime; average rating 3.9)
    """
    name = quoted(event.item.title) if event.item.title else "an item"
    if event.rating is None:
        line = f"Chose {name}"
    else:
        line = f"{'Earlier rated' if event.standout else 'Rated'} {name} {event.rating:g}"
        if scale:
            line += f" out of {scale.high:g}"
    if facts := _facts(event.item):
        line += f" ({'; '.join(facts)})"
    if event.review.strip():
        review = event.review[:_REVIEW_SHOWN]
        if len(event.review) > _REVIEW_SHOWN:
            review += "…"
        line += f", saying {quoted(review)}"
    return line


def _facts(item: Item) -> list[str]:
    """The item's known fields in words, with no semicolon or line break inside any."""
    facts = []
    if item.year is not None:
        facts.append(f"year {item.year}")
    if item.categories:
        facts.append(f"in {' | '.join(item.categories)}")
    if item.brand:
        facts.append(f"by {item.brand}")
    if item.price is not None:
        facts.append(f"price {item.price:g}")
    if item.rating is not None:
        facts.append(f"average rating {item.rating:.3g}")
    return [" ".join(fact.replace(";", ",").split()) for fact in facts]


@lru_cache(maxsize=5_000)
def read_event(text: str) -> Event | None:
    """Parse a line that `describe_event` wrote, without its review. Any other text gives None."""
    line = _LINE.match(text)
    if not line:
        return None
    facts = {}
    for part in (line["facts"] or "").split("; "):
        if fact := _FACT.fullmatch(part):
            facts[fact[1] or fact[3]] = fact[2] or fact[4]
    item = Item(
        id=text,
        title=line["title"] or "",
        categories=tuple(facts["in"].split(" | ")) if "in" in facts else (),
        year=int(float(facts["year"])) if "year" in facts else None,
        brand=facts.get("by", ""),
        price=float(facts["price"]) if "price" in facts else None,
        rating=float(facts["average rating"]) if "average rating" in facts else None,
    )
    rating = float(line["rating"]) if line["rating"] else None
    return Event(item, rating, standout=bool(line["standout"]))
