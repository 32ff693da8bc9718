"""One event as one line of a profile, and back."""

import re
from functools import lru_cache

from ..domain import Event, Item, Scale
from .words import quoted

_REVIEW_SHOWN = 200
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
_LINE = re.compile(
    rf"^(?:Rated|Chose) (?:“(?P<title>[^”]*)”|an item)"
    rf"(?: (?P<rating>{_NUMBER})(?: out of {_NUMBER})?)?"
    r"(?: \((?P<facts>.*?)\))?(?:, saying “[^”]*”)?$"
)
_FACT = re.compile(rf"(year|price|average rating) ({_NUMBER})|(by|in) (.+)")


def describe_event(event: Event, scale: Scale | None) -> str:
    """Such as: Rated “Heat” 4 out of 5 (year 1995; in Action | Crime; average rating 3.9)."""
    item = event.item
    name = quoted(item.title) if item.title else "an item"
    line = f"Chose {name}"
    if event.rating is not None:
        line = f"Rated {name} {event.rating:g}" + (f" out of {scale.high:g}" if scale else "")
    facts = [
        f"year {item.year}" if item.year is not None else "",
        f"in {' | '.join(item.categories)}" if item.categories else "",
        f"by {item.brand}" if item.brand else "",
        f"price {item.price:g}" if item.price is not None else "",
        f"average rating {item.rating:.3g}" if item.rating is not None else "",
    ]
    if any(facts):
        line += f" ({'; '.join(' '.join(f.replace(';', ',').split()) for f in facts if f)})"
    if event.review.strip():
        cut = "…" if len(event.review) > _REVIEW_SHOWN else ""
        line += f", saying {quoted(event.review[:_REVIEW_SHOWN] + cut)}"
    return line


@lru_cache(maxsize=5_000)
def read_event(text: str) -> Event | None:
    """The event that `describe_event` put into these words, if it did."""
    line = _LINE.match(text)
    if not line:
        return None
    matches = (_FACT.fullmatch(fact) for fact in (line["facts"] or "").split("; "))
    facts = {m[1] or m[3]: m[2] or m[4] for m in matches if m}
    item = Item(
        id=text,
        title=line["title"] or "",
        categories=tuple(facts["in"].split(" | ")) if "in" in facts else (),
        year=int(float(facts["year"])) if "year" in facts else None,
        brand=facts.get("by", ""),
        price=float(facts["price"]) if "price" in facts else None,
        rating=float(facts["average rating"]) if "average rating" in facts else None,
    )
    return Event(item, float(line["rating"]) if line["rating"] else None)
