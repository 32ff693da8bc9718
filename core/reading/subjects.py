"""What a trait is about, in the catalogue's terms."""

import math
from dataclasses import dataclass, field

Span = tuple[float, float]
OPEN = math.inf
_RANGED = ("year", "price", "rating", "popularity")


@dataclass(frozen=True, slots=True)
class Subject:
    """The items that meet all the conditions given.

    `phrase` is wording to find in an item's text, `example` a title that items should resemble,
    and `loose` whatever words the catalogue has no name for. `label` is how a sentence says it.
    Beside an example the other conditions only describe it, as in "crime like “Fargo”".
    `kind` names the main condition; it is `pair` for a category with another, or with a range.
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
        named = zip(_RANGED, ranges, strict=True)
        spans = tuple(pair for pair in named if pair[1]) if any(ranges) else ()
        object.__setattr__(self, "spans", spans)
        object.__setattr__(self, "kind", self._kind())

    @property
    def is_era(self) -> bool:
        """A span of years with both ends, and nothing else."""
        return self.kind == "year" and OPEN not in map(abs, self.years or ())

    def _kind(self) -> str:
        for name in ("example", "loose", "phrase", "brand"):
            if getattr(self, name):
                return name
        if self.categories:
            return "pair" if len(self.categories) > 1 or self.spans else "category"
        return self.spans[0][0] if self.spans else ""


ANYTHING = Subject()
