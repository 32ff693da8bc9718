"""What a concept test stores: a unit for each user, and a summary of them all."""

from typing import Literal

from pydantic import Field

from ...domain import Result
from ...runs.cohort import Tested

EVERYONE = "all"


class Meeting(Result):
    """One shelf that an agent chose from, with the new item listed first.

    The place of the chosen item is None if the reply was unusable.
    """

    shelf: list[str]
    chosen: int | None


class ItemTrial(Result):
    """A real item that one user's agent met as if it were new, and whether the user chose it."""

    wins: int
    meetings: int
    really_chosen: bool


class ConceptUnit(Result):
    """All that one user's agent did in a concept test.

    `meetings` and `effects` are by new item, and `trials` by real item. `effects` has the places
    that each taste moved the item up its shelf. `skipped` says why the user has no agent, and
    `unusable` counts the replies that could not be read.
    """

    user: str
    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)
    calls: list[str] = Field(default_factory=list)
    meetings: dict[str, list[Meeting]] = Field(default_factory=dict)
    effects: dict[str, dict[str, float]] = Field(default_factory=dict)
    trials: dict[str, ItemTrial] = Field(default_factory=dict)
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
    """A new item's share in one segment, or in the segment `all`.

    A segment that `differs` does so by more than luck, allowing for the number of segments.
    """

    engine: str
    method: str
    segment: str
    differs: bool


class RivalShare(Share):
    """A real item's share, on the shelves that it shared with the new item `beside`."""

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
    """The appeal of one back-tested item to one segment, as `simulated` and as `real`.

    An appeal of 1 means that the segment chose the item as often as its size and its activity
    predict. That prediction is `expected` real choices.
    """

    title: str
    segment: str
    users: int
    share: float
    choosers: int
    expected: float
    simulated: float
    real: float


class BackTest(Result):
    """The check of a concept test on real items that were treated as new.

    `ratio` is how many times as often the segments whose agents favoured an item really chose it,
    against the other segments. It is None if there was too little to go on.
    """

    agreement: Literal["good", "poor", "untested"] = "untested"
    items: int = 0
    choices: int = 0
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    cells: list[TrialCell] = Field(default_factory=list)


class ConceptSummary(Result):
    """The results of a concept test.

    `even` is the share of an item that is no more liked than its rivals. `segments` has each
    segment's users, and `unusable` counts the replies that were left out.
    """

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
        """List one item's share in each segment."""
        rows = (row for row in self.results if row.item == item and row.segment != EVERYONE)
        return sorted(rows, key=lambda row: -row.share)
