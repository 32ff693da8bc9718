"""What a trait is about, in the catalogue's terms."""

import math
from dataclasses import dataclass, field

Span = tuple[float, float]
"""A range of numbers, with both ends included. An end that has no limit is `OPEN` or `-OPEN`."""

OPEN = math.inf
_RANGED = ("year", "price", "rating", "popularity")


@dataclass(frozen=True, slots=True)
class Subject:
    """A set of items that a trait is about: those that meet all the conditions given.

    `phrase` is wording to find in an item's text, and `example` a title that items should
    resemble. `loose` holds the words that match no name in the catalogue, and so are matched by
    meaning. Beside an example the other conditions only describe it, as in "crime like “Fargo”".
    `label` is the subject as a sentence would say it.

    Two fields are derived. `spans` lists the ranges that are set, each with the name of its item
    field. `kind` names the main condition, and is `pair` for a category with another or a range.
    """

    categories: tuple[str, ...] = ()
    brand: str = ""
    years: Span | None = None
    prices: Span | None = None
    ratings: Span | None = None
    popularity: Span | None = None
    phrase: str = ""
    example: str = ""
    loose: str = ""
    label: str = field(default="", compare=False)
    spans: tuple[tuple[str, Span], ...] = field(init=False, compare=False, repr=False)
    kind: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        ranges = (self.years, self.prices, self.ratings, self.popularity)
        spans: tuple[tuple[str, Span], ...] = ()
        if any(ranges):
            spans = tuple((name, span) for name, span in zip(_RANGED, ranges, strict=True) if span)
        object.__setattr__(self, "spans", spans)
        object.__setattr__(self, "kind", self._kind())

    @property
    def is_era(self) -> bool:
        """Whether it is a range of years with both a start and an end, such as the 1990s."""
        return self.kind == "year" and OPEN not in map(abs, self.years or ())

    def _kind(self) -> str:
        for name in ("example", "loose", "phrase", "brand"):
            if getattr(self, name):
                return name
        if self.categories:
            return "pair" if len(self.categories) > 1 or self.spans else "category"
        return self.spans[0][0] if self.spans else ""


ANYTHING = Subject()  # has no condition, so every item meets it
