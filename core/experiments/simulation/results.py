"""What a simulated A/B test stores: each user's sessions, and their summary."""

from statistics import fmean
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
CandidateVerdict = Literal["better", "worse", "unclear", "unchecked"]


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
    def satisfaction(self) -> float:
        """The agent's score of the visit, in which the top of the list weighs most.

        The rules of browsing weigh each item by its rank. A model scores the visit so far after
        each page, so the mean of those scores counts the first pages most often.
        """
        reactions = [page.reaction for page in self.pages]
        if reactions[-1].appeal:
            return reactions[-1].score
        return fmean(reaction.score for reaction in reactions)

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


class Fault(Result):
    """Why an arm can't be judged: its ids are `unknown`, or it has a `Leak`.

    `command` exports the training events.
    """

    arm: str
    cause: str
    why: str
    command: str

    @property
    def text(self) -> str:
        """The reason and the command, in one line."""
        return f"{self.why} `{self.command}`."


class Lift(Result):
    """How far a candidate is above the baseline, in per cent, over the `users` who have both.

    `direction` is 1 or -1 if the gap is clear. There is no `lift` if the baseline scores next to
    nothing.
    """

    users: int
    direction: int = 0
    lift: float | None = None
    low: float | None = None
    high: float | None = None


class OfflineScore(Result):
    """The mean of an offline metric, with its 95% interval."""

    arm: str
    metric: str
    mean: float
    low: float
    high: float
    users: int


class Comparison(Result):
    """A candidate against the baseline by the evidence from people, overall and in `groups`.

    `unfelt` has the direction of each clear gap in variety or novelty.
    """

    arm: str
    overall: Lift
    groups: dict[str, Lift]
    unfelt: dict[str, int]


class Offline(Result):
    """The part of a test that needs no agent, on `users` of the `covered` ones.

    `depth` is the median length at which lists were compared.
    """

    depth: int
    users: int
    covered: int
    scores: list[OfflineScore]
    faults: list[Fault]
    comparisons: list[Comparison]


class SimulationUnit(Result):
    """One user's part in a simulation, which is a trial in each arm.

    `left_out` says why their agent could not be made. `persona` is what the agent picked by, and
    `profiles` and `policies` have the ids of what it was made from. The first user's unit also
    holds the `offline` part, which is done once for the whole test.
    """

    user: str
    engine: str
    trials: dict[str, ArmTrial] = Field(default_factory=dict)
    left_out: str = ""
    persona: Persona = Persona()
    readiness: Readiness | None = None
    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)
    offline: Offline | None = None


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

    Each gap has a 95% interval that allows for the number of pairs, and is over the users who have
    it in both arms. With fewer than two such users, or an arm that fails a check, it is None.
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


class ArmDecision(Result):
    """A candidate's verdict against the baseline, with its lift in per cent over `users` users.

    The interval allows for the number of candidates. `agents` is the lift in satisfaction, and
    `control` the same with no profile.
    """

    arm: str
    baseline: str
    verdict: CandidateVerdict
    lift: float | None
    low: float | None
    high: float | None
    users: int
    why: str
    agents: Lift
    control: Lift | None
    groups: dict[str, Lift]


class Example(Result):
    """The top of one user's lists in two arms, as titles with what the person made of each."""

    user: str
    lists: dict[str, list[str]]


class Control(Result):
    """The same test by the agent with no profile."""

    results: list[ArmScore]
    reality: list[ArmGap]


class SegmentOutcome(Result):
    """The test among one segment's users. `results` also has the metric `real`.

    `lifts` has each candidate's lift in satisfaction, unless the segment is too small.
    """

    id: str
    name: str
    users: list[str]
    results: list[ArmScore]
    reality: list[ArmGap]
    lifts: dict[str, Lift] = Field(default_factory=dict)


class BySegment(Result):
    """The test within each segment. Unless `distinct`, the users form no real groups."""

    distinct: bool
    segments: list[SegmentOutcome]


class SimulationSummary(Result):
    """The results of a simulated A/B test.

    `arms` has each arm's label by its name. `results` are the agents' scores, `real` each arm's
    real value, and `reality` the gaps between the arms in both. `decisions` judge each candidate,
    and `offline` has the metrics of lists of `depth` items.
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
    decisions: list[ArmDecision] = Field(default_factory=list)
    offline: list[OfflineScore] = Field(default_factory=list)
    depth: int = 0
    faults: list[Fault] = Field(default_factory=list)
    example: Example | None = None
    notes: list[str]
    verdict: str = ""

    @property
    def passes_gate(self) -> bool:
        """Whether every candidate was judged, and none is worse than the baseline."""
        verdicts = {decision.verdict for decision in self.decisions}
        return bool(verdicts) and verdicts.isdisjoint({"worse", "unchecked"})
