"""Implicit feedback, such as hours played or a purchase, expressed as levels on a scale."""

from dataclasses import dataclass
from typing import Literal

from .items import Scale

Measure = Literal["time", "count", "quantity", "kind"]


@dataclass(frozen=True, slots=True)
class Levels(Scale):
    """A scale whose levels, from 1 up, stand for amounts or kinds of event instead of ratings.

    `unit` is what the log calls the amount, and `names` describes each level.
    """

    measure: Measure = "count"
    unit: str = ""
    names: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        """What the levels measure, such as "hours"."""
        return self.unit or "the kind of event"

    @property
    def legend(self) -> str:
        """A description of all levels, such as "levels of hours (1: under 2; 2: 2 or more)"."""
        listed = "; ".join(f"{level}: {name}" for level, name in enumerate(self.names, 1))
        return f"levels of {self.subject} ({listed})"

    def name(self, level: float) -> str:
        """Describe one level, such as "bought" or "hours: 2 or more"."""
        name = self.names[int(self.snap(level)) - 1]
        return f"{self.unit}: {name}" if self.unit else name


def feedback_words(rating: float, scale: Scale | None) -> str:
    """Describe a user's feedback, as "rated 4" or by the name of its level."""
    return scale.name(rating) if isinstance(scale, Levels) else f"rated {rating:g}"
