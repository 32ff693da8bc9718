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
    """The ids of the items on one page, and the agent's reaction to them."""

    items: list[str]
    reaction: Reaction


class Session(Result):
    """One agent's visit to one arm. `popularity` is the mean percentile of what was shown."""

    method: str
    round: int
    pages: list[StoredPage]
    ending: Ending
    popularity: float = 0.0

    @property
    def usable(self) -> bool:
        """Whether the session counts in the scores."""
        return bool(self.pages) and self.ending != "unusable"

    @property
    def shown(self) -> list[str]:
        """The ids of all the items on its pages."""
        return [item for page in self.pages for item in page.items]


class ArmTrial(Result):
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
        """List the sessions of one method's agent."""
        return [session for session in self.sessions if session.method == method]


class SimulationUnit(Result):
    """One user's part in a simulation, which is a trial in each arm.

    `left_out` says why their agent could not be made. `persona` is what the agent picked by, and
    `profiles` and `policies` have the ids of what it was made from.
    """

    user: str
    engine: str
    trials: dict[str, ArmTrial] = Field(default_factory=dict)
    left_out: str = ""
    persona: Persona = Persona()
    readiness: Readiness | None = None
    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)


class ArmScore(Result):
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


class ArmGap(Result):
    """How far `arm` is ahead of `other`, in the agents' satisfaction and in real value.

    Each gap has a 95% interval, and is over the users who have it in both arms. With fewer than
    two such users, it is None.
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

    results: list[ArmScore]
    reality: list[ArmGap]


class SegmentOutcome(Result):
    """The test among one segment's users. `results` also has the metric `real`."""

    id: str
    name: str
    users: list[str]
    results: list[ArmScore]
    reality: list[ArmGap]


class BySegment(Result):
    """The test within each segment. Unless `distinct`, the users form no real groups."""

    distinct: bool
    segments: list[SegmentOutcome]


class SimulationSummary(Result):
    """The results of a simulated A/B test.

    `arms` has each arm's label by its name. `results` are the agents' scores, `real` each arm's
    real value, and `reality` the gaps between the arms in both.
    """

    engine: str
    method: str
    arms: dict[str, str]
    evidence: Evidence
    cohort: Tested
    results: list[ArmScore]
    rounds: list[ArmScore]
    real: list[ArmScore]
    reality: list[ArmGap]
    control: Control | None
    by_segment: BySegment | None = None
    caveat: str
    short_arms: Sequence[str] = ()
    notes: list[str]
    verdict: str = ""
