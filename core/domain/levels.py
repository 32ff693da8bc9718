"""Feedback that is no rating: how much of an item a user had, or what they did with it."""

from dataclasses import dataclass
from typing import Literal

from .items import Scale

Measure = Literal["time", "count", "quantity", "kind"]


@dataclass(frozen=True, slots=True)
class Levels(Scale):
    """Amounts or kinds of event as levels from 1 up, which stand where ratings would.

    `unit` is what the log calls the amount, and `names` says what each level holds.
    """

    measure: Measure = "count"
    unit: str = ""
    names: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.unit or "the kind of event"

    @property
    def legend(self) -> str:
        """Such as "levels of hours (1: under 2; 2: 2 or more)"."""
        listed = "; ".join(f"{level}: {name}" for level, name in enumerate(self.names, 1))
        return f"levels of {self.subject} ({listed})"

    def name(self, level: float) -> str:
        """Such as "bought" or "hours: 2 or more"."""
        name = self.names[int(self.snap(level)) - 1]
        return f"{self.unit}: {name}" if self.unit else name


def feedback_words(rating: float, scale: Scale | None) -> str:
    """What a user's feedback was: "rated 4", or the name of its level."""
    return scale.name(rating) if isinstance(scale, Levels) else f"rated {rating:g}"
