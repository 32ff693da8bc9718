"""What a simulated A/B test stores: each user's sessions, and their summary."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ...agents.browsing import Ending, Readiness
from ...domain import Persona, Reaction, Result
from ...recommenders.serving import Skip
from ...runs.cohort import Tested

Agreement = Literal[
    "agrees", "disagrees", "simulated only", "real only", "no difference", "unchecked"
]
Evidence = Literal["held-out", "truth"]


class StoredPage(Result):
    items: list[str]
    reaction: Reaction


class Session(Result):
    """`popularity` is the mean popularity percentile of what was shown."""

    method: str
    round: int
    pages: list[StoredPage]
    ending: Ending
    popularity: float = 0.0

    @property
    def usable(self) -> bool:
        return bool(self.pages) and self.ending != "unusable"

    @property
    def shown(self) -> list[str]:
        return [item for page in self.pages for item in page.items]


class Trial(Result):
    """One user in one arm. It has no sessions if the arm had nothing for them, or `failed`.

    `served` counts the items on the arm's first pages before any pick, and `real` is their real
    value. `evidence` has, for items served or shown, the real rating, or 1 for a held-out item.
    `rated` counts the served items that the truth has, and `skipped` the ids that could not be.
    """

    served: int = 0
    rated: int = 0
    real: float | None = None
    evidence: dict[str, float] = Field(default_factory=dict)
    skipped: dict[Skip, list[str]] = Field(default_factory=dict)
    failed: str = ""
    sessions: list[Session] = Field(default_factory=list)

    def sessions_of(self, method: str) -> list[Session]:
        return [session for session in self.sessions if session.method == method]


class SimulationUnit(Result):
    """A user's `trials` by arm. `left_out` says why their agent could not be made.

    `persona` is what the run's method picked by, and `profiles` and `policies` its versions.
    """

    user: str
    engine: str
    trials: dict[str, Trial] = Field(default_factory=dict)
    left_out: str = ""
    persona: Persona = Persona()
    readiness: Readiness | None = None
    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)


class Score(Result):
    """A mean over users, with its 95% interval. `round` is set where it is of one round."""

    arm: str
    engine: str
    method: str
    metric: str
    mean: float
    low: float | None
    high: float | None
    users: int
    round: int | None = None


class Gap(Result):
    """`arm` less `other`: in the agents' satisfaction, and in real value, with 95% intervals.

    Each is over the users who have it in both arms. It is None with fewer than two of them.
    """

    arm: str
    other: str
    simulated: float | None
    simulated_low: float | None
    simulated_high: float | None
    users: int
    real: float | None
    real_low: float | None
    real_high: float | None
    real_users: int
    verdict: Agreement


class Control(Result):
    """The same test by the agent with no profile."""

    results: list[Score]
    reality: list[Gap]


class SegmentOutcome(Result):
    """The test among one segment's users. `results` also has the metric `real`."""

    id: str
    name: str
    users: list[str]
    results: list[Score]
    reality: list[Gap]


class BySegment(Result):
    """Unless `distinct`, the segments only slice a spread of tastes that has no real groups."""

    distinct: bool
    segments: list[SegmentOutcome]


class SimulationSummary(Result):
    """`arms` maps each name to what people read. `real` has each arm's real value.

    `verdict` is the `warning`, the `headline`, the `record` and the cohort, in that order.
    """

    engine: str
    method: str
    arms: dict[str, str]
    evidence: Evidence
    cohort: Tested
    results: list[Score]
    rounds: list[Score]
    real: list[Score]
    reality: list[Gap]
    control: Control | None
    by_segment: BySegment | None = None
    caveat: str
    short_arms: Sequence[str] = ()
    notes: list[str]
    verdict: str = ""
