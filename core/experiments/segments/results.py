"""Segments, as they are stored and printed."""

from typing import Literal

from ...domain import Result


class Mark(Result):
    """A taste or an item that sets a segment apart: its share of the members, and of the others."""

    label: str
    inside: float
    outside: float


class Segment(Result):
    """`users` has the most typical first. `traits` are the labels of the `marks`.

    `stability` is the mean Jaccard overlap with its best match among a resample's segments.
    """

    id: str
    name: str
    users: list[str]
    traits: list[str]
    marks: tuple[Mark, ...] = ()
    stability: float | None = None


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
        return self.verdict in ("clear", "loose")
