"""What a study stores: a unit for each user, and a summary of them all."""

from pydantic import Field

from ...domain import Json, Result
from ...runs.cohort import Tested
from ...runs.scoring.results import (
    Entrant,
    EvaluationUnit,
    Gap,
    PairedTest,
    Score,
    UnlessEmpty,
    UserUnit,
)
from ...tasks import NdcgForm


class StudyUnit(EvaluationUnit):
    """One user's decisions. `percentiles` has each candidate's popularity, where needed."""

    percentiles: UnlessEmpty[dict[str, float]] = Field(default_factory=dict)


class PassCounts(Result):
    """One engine's running totals after each extraction pass."""

    engine: str
    distinct_traits: list[int]
    raw_traits: list[int]
    invalid: list[int]


class PassesUnit(UserUnit):
    """One user's counts of traits in the `passes` study, on each engine."""

    passes: list[PassCounts]
    profiles: list[str] = Field(default_factory=list)
    policies: list[str] = Field(default_factory=list)
    calls: list[str] = Field(default_factory=list)


class Effect(Entrant):
    """What is tested of a method, such as "first minus last"."""

    effect: str
    condition: UnlessEmpty[str] = ""


class StudyFinding(Gap, Effect):
    """A tested effect. It is `flagged` if it is real and matters."""

    flagged: bool


class WrongPicks(Entrant):
    """The mean popularity percentile (0 to 1) of wrong picks, and of the negatives `offered`."""

    condition: str
    mean: float
    low: float
    high: float
    offered: float
    users: int

    @property
    def score(self) -> Score:
        """The same as a `Score`, for drawing."""
        return Score(metric="percentile", **self.model_dump(exclude={"offered"}))


class StudySummary(Result):
    """The results of a study. A row's `condition` is the value of what the study varies."""

    study: str = ""
    verdict: str = ""
    cohort: Tested | None = None
    results: list[Score] = Field(default_factory=list)
    pairs: list[PairedTest] = Field(default_factory=list)
    findings: list[StudyFinding] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    ndcg: NdcgForm = "standard"
    dated: bool = True
    wrong_picks: list[WrongPicks] = Field(default_factory=list)

    @property
    def available(self) -> bool:
        """Whether there is anything to show, which takes at least two users."""
        return any(row.users > 1 for row in self.results)

    def to_json(self) -> Json:
        """Where the condition is the engine, it is a row's last key and a CSV's last column."""
        stored = super().to_json()
        for row in stored.get("results", []):
            if row["condition"] == row["engine"]:
                row["condition"] = row.pop("condition")
        return stored
