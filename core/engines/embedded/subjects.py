"""What a trait is about, in the catalogue's terms."""

import math
from dataclasses import dataclass, field

Span = tuple[float, float]
OPEN = math.inf


@dataclass(frozen=True, slots=True)
class Subject:
    """The items that meet all the conditions given.

    `phrase` is wording to find in an item's text, `example` a title that items should resemble,
    and `loose` whatever words the catalogue has no name for. `label` is how a sentence says it.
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

    @property
    def spans(self) -> list[tuple[str, Span]]:
        """The ranges asked for, each with its item field."""
        ranges = (self.years, self.prices, self.ratings, self.popularity)
        names = ("year", "price", "rating", "popularity")
        return [(name, span) for name, span in zip(names, ranges, strict=True) if span]

    @property
    def kind(self) -> str:
        for name in ("loose", "example", "phrase", "brand"):
            if getattr(self, name):
                return name
        if self.categories:
            return "pair" if len(self.categories) > 1 or self.spans else "category"
        return self.spans[0][0] if self.spans else ""
