"""Segments, as they are stored and printed."""

from typing import Literal

from ...domain import Result
from .tastes import Feature


class Hallmark(Result):
    """A taste or an item that sets a segment apart: its share of the members, and of the others."""

    label: str
    inside: float
    outside: float


class SegmentScore(Result):
    """The share of held-out items that the agents of `users` users found, with its 95% interval."""

    mean: float
    low: float
    high: float
    users: int

    def __str__(self) -> str:
        return f"{self.mean:.0%} ({self.low * 100:.0f}–{self.high:.0%})"


class Segment(Result):
    """A group of users with alike profiles, the most typical user first.

    `traits` are the labels of the `marks`, and `example` has the most typical user's first traits.
    `stability` is the mean Jaccard overlap with the segment's best match in a resample.
    """

    id: str
    name: str
    users: list[str]
    traits: list[str]
    marks: tuple[Hallmark, ...] = ()
    stability: float | None = None
    items: tuple[Hallmark, ...] = ()
    example: tuple[str, ...] = ()
    score: SegmentScore | None = None


class Structure(Result):
    """Whether the segments are really there. With too few users it is `untested`.

    They account for the share `explained` of the variance in tastes, and segments of shuffled
    tastes for `shuffled`. `stability` is the adjusted Rand index between them and those of a
    resample: its mean over the `trials`, and its 5th and 95th percentiles.
    """

    verdict: Literal["clear", "loose", "none", "untested"]
    explained: float = 0.0
    shuffled: float = 0.0
    stability: float = 0.0
    stability_low: float = 0.0
    stability_high: float = 0.0
    trials: int = 0

    @property
    def real(self) -> bool:
        """Whether the users fall into groups, either clear or overlapping."""
        return self.verdict in ("clear", "loose")


class Centres(Result):
    """The mean tastes of the segments s1, s2 and so on, by which other users are placed."""

    features: list[Feature]
    rows: list[list[float]]


class Point(Result):
    """A user on the map, with their agent's score and their first trait."""

    user: str
    x: float
    y: float
    score: float | None
    trait: str


class SegmentTest(Result):
    """What the scores are of: finding `picks` held-out items among `size`.

    `differs` is whether the segments' scores differ by more than chance.
    """

    engine: str
    picks: int
    size: int
    negatives: str
    dated: bool
    overall: SegmentScore
    differs: bool
    invalid: int


class SegmentsSummary(Result):
    """A cohort's segments, with the map of its users.

    `engine` wrote the profiles, and `unprofiled` counts the users who got none.
    """

    verdict: str = ""
    method: str
    engine: str
    total: int
    unprofiled: int
    segments: list[Segment]
    structure: Structure
    test: SegmentTest | None
    points: list[Point]
    centres: Centres | None = None

    def segment_of(self, user: str) -> Segment | None:
        """Find the segment that a user was grouped into."""
        return next((segment for segment in self.segments if user in segment.users), None)
