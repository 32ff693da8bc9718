"""The data of an explanation: each trait's contribution, and the edits that fix mistakes."""

from typing import Literal

from ...domain import Decision, Result


class TraitContribution(Result):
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
        """Whether the interval excludes zero."""
        return self.low is not None and self.high is not None and self.low * self.high > 0


class Flip(Result):
    """The smallest edit found that fixes one mistake. `changes` is as `what_if` takes it.

    The edit worked in `held` of `tried` fresh decisions.
    """

    item: str
    changes: dict[str, str | None]
    held: int
    tried: int


class Explanation(Result):
    """What each trait did to each candidate in one decision, and what would fix its mistakes.

    `baseline` is the decision with every trait off, unless chance would have a part in it.
    `mistakes` are the wrong picks and the missed real items; one without a flip resisted every edit
    tried. `decisions` counts how often the agent decided again, and `invalid` the unusable replies
    among those, which are left out.
    """

    engine: str
    unit: Literal["places", "points"]
    exact: bool
    contributions: list[TraitContribution]
    baseline: Decision | None
    mistakes: list[str]
    flips: list[Flip]
    decisions: int
    invalid: int

    def of_item(self, item: str) -> list[TraitContribution]:
        """List an item's contributions, from the most helpful trait to the most harmful."""
        return sorted((c for c in self.contributions if c.item == item), key=lambda c: -c.value)

    def flip_of(self, item: str) -> Flip | None:
        """Return the edit that fixes the mistake on this item, if one was found."""
        return next((flip for flip in self.flips if flip.item == item), None)
