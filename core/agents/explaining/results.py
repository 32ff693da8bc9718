"""What an explanation holds."""

from typing import Literal

from ...domain import Decision, Result


class Contribution(Result):
    """How much a trait helps an item: its Shapley value, in the explanation's `unit`.

    `low` and `high` are a 95% interval. They equal an exact value, and are None where too few
    replies were usable.
    """

    trait: str
    item: str
    value: float
    low: float | None
    high: float | None

    @property
    def clear(self) -> bool:
        """Whether its interval leaves out zero."""
        return self.low is not None and self.high is not None and self.low * self.high > 0


class Flip(Result):
    """The smallest edit found that puts one mistake right. `changes` is as `what_if` takes it.

    It did so in `held` of `tried` fresh decisions.
    """

    item: str
    changes: dict[str, str | None]
    held: int
    tried: int


class Explanation(Result):
    """What each trait did to each candidate, and what would put the mistakes right.

    `baseline` is the decision with every trait off, where the engine has just one. `mistakes` are
    the wrong picks and missed real items; those without a flip resisted every edit tried.
    `decisions` counts the times that the agent decided again, and `invalid` the unusable replies
    among them, which are left out.
    """

    engine: str
    unit: Literal["places", "points"]
    exact: bool
    contributions: list[Contribution]
    baseline: Decision | None
    mistakes: list[str]
    flips: list[Flip]
    decisions: int
    invalid: int

    def of_item(self, item: str) -> list[Contribution]:
        """The item's contributions, from the trait that helps most to the one that hurts most."""
        return sorted((c for c in self.contributions if c.item == item), key=lambda c: -c.value)

    def flip_of(self, item: str) -> Flip | None:
        return next((flip for flip in self.flips if flip.item == item), None)
