"""What a concept test stores: a unit for each user, and a summary of them all."""

from typing import Literal

from pydantic import Field

from ...domain import Result
from ...runs.cohort import Tested

EVERYONE = "all"


class Meeting(Result):
    """One shelf: the ids on it, and the place of the one chosen; None if the reply was unusable.

    The new item is listed first, whatever order the agent saw.
    """

    shelf: list[str]
    chosen: int | None


class Trial(Result):
    """A real item treated as new: `wins` in so many usable `meetings`, and the truth."""

    wins: int
    meetings: int
    really_chosen: bool


class ConceptUnit(Result):
    """One user. `meetings` and `effects` are by new item, and `trials` by real item's id.

    `effects` has the places that each taste moved the item up its shelf. `skipped` says why the
    user has no agent, and `unusable` counts the replies that could not be read.
    """

    user: str
    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)
    calls: list[str] = Field(default_factory=list)
    meetings: dict[str, list[Meeting]] = Field(default_factory=dict)
    effects: dict[str, dict[str, float]] = Field(default_factory=dict)
    trials: dict[str, Trial] = Field(default_factory=dict)
    skipped: str = ""
    unusable: int = 0


class Share(Result):
    """How often an item was the first choice on its shelf, with the 95% interval over users."""

    item: str
    title: str
    share: float
    low: float
    high: float
    users: int


class SegmentShare(Share):
    """`segment` is a name, or `all`. A segment that `differs` does so from the other users by more
    than luck, allowing for the number of segments."""

    engine: str
    method: str
    segment: str
    differs: bool


class RivalShare(Share):
    """A real item, on the shelves that it shared with the new item `beside`."""

    beside: str


class TasteEffect(Result):
    """The mean places that a taste moves the item up its shelf, for the `users` who have it."""

    item: str
    taste: str
    places: float
    low: float | None
    high: float | None
    users: int


class TrialCell(Result):
    """A real item in a segment. `simulated` and `real` are 1 where the segment chose the item as
    often as its size and its general appetite would have it; that is `expected` real choices."""

    title: str
    segment: str
    users: int
    share: float
    choosers: int
    expected: float
    simulated: float
    real: float


class BackTest(Result):
    """`ratio` is how many times as often the segments whose agents favoured an item really chose
    it as the other segments did. An `untested` one had too little to go on, and has none."""

    agreement: Literal["good", "poor", "untested"] = "untested"
    items: int = 0
    choices: int = 0
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    cells: list[TrialCell] = Field(default_factory=list)


class ConceptSummary(Result):
    """`even` is the share of an item that is no more liked than its rivals. `segments` has users
    by name, and `unusable` counts the replies that were left out."""

    verdict: str = ""
    cohort: Tested | None = None
    even: float
    results: list[SegmentShare]
    rivals: list[RivalShare]
    traits: list[TasteEffect]
    segments: dict[str, list[str]]
    back_test: BackTest
    unusable: int
    notes: list[str]

    @property
    def overall(self) -> list[SegmentShare]:
        """A row for each item, the most chosen first."""
        rows = (row for row in self.results if row.segment == EVERYONE)
        return sorted(rows, key=lambda row: -row.share)

    def by_segment(self, item: str) -> list[SegmentShare]:
        rows = (row for row in self.results if row.item == item and row.segment != EVERYONE)
        return sorted(rows, key=lambda row: -row.share)
