"""What a study of rating variability stores: a unit for each user, and a summary."""

from ...domain import Result, method_name
from ...recommenders.references import REFERENCE_ENGINE
from ...runs.cohort import Tested
from ...stats.bootstrap import Number

REAL = "real"
METRICS = {
    "between_variance": "Between-user variance",
    "within_variance": "Within-user variance",
    "icc": "ICC",
    "within_sd_ratio": "Within-user SD, as a share of the real one",
    "within_sd_error": "Within-user SD error",
    "scale_used": "Share of the scale that a user spans",
    "at_ends": "Share of ratings at the scale's ends",
    "within_correlation": "Within-user correlation with the truth",
    "lag1_excess": "Lag-1 slope across days, less that of shuffled days",
}


class RealRating(Result):
    """A held-out rating. `day` counts UTC days since 1970, where the dataset has times."""

    id: str
    title: str
    rating: Number
    day: int | None


class AgentRow(Result):
    """A row about one method on one engine. The method `real` is the users themselves."""

    engine: str
    method: str

    @property
    def is_reference(self) -> bool:
        """Whether the row is a reference's, which no engine plays."""
        return self.engine == REFERENCE_ENGINE

    @property
    def is_real(self) -> bool:
        """Whether the row is the real users'."""
        return self.is_reference and self.method == REAL


class AgentRatings(AgentRow):
    """One agent's rating of each of the unit's items, or the reason why it was `skipped`.

    `invalid` counts the rounds with an unusable reply.
    """

    ratings: list[Number]
    invalid: int
    skipped: str


class VariabilityUnit(Result):
    """One user's held-out ratings, and each agent's `answers` on the same items."""

    user: str
    items: list[RealRating]
    profiles: list[str]
    policies: list[str]
    calls: list[str]
    answers: list[AgentRatings]


class VariabilityScore(AgentRow):
    """One of the `METRICS` for one agent, with a 95% interval over users."""

    condition: str
    metric: str
    mean: Number
    low: Number
    high: Number
    users: int
    invalid: int


class RatingShares(AgentRow):
    """The share of ratings in each of the summary's `bins`."""

    shares: list[Number]


class VariabilitySummary(Result):
    """How each agent's ratings vary, beside the real users'.

    `lag_users` counts the users who rated on enough days to measure a lag-1 slope.
    """

    verdict: str
    cohort: Tested | None = None
    results: list[VariabilityScore]
    users: int
    ratings: int
    lag_users: int
    bins: list[str]
    histograms: list[RatingShares]

    @property
    def engines(self) -> list[str]:
        """The names of the engines that played the agents."""
        return list(dict.fromkeys(row.engine for row in self.results if not row.is_reference))

    @property
    def unusable(self) -> int:
        """The number of unusable replies. An agent's rows all repeat it, so one metric counts."""
        return sum(row.invalid for row in self.results if row.metric == "icc")

    def name(self, row: AgentRow) -> str:
        """Name a row by its method, with its engine where the results have several."""
        if row.is_real:
            return "real users"
        name = method_name(row.method)
        return f"{name} · {row.engine}" if len(self.engines) > 1 else name
