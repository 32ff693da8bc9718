"""What a PsyDyBench run stores: a unit for each persona, and a scorecard for each rater."""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

from typing import Literal

from ...domain import Json, Result, engine_kind
from ...recommenders.references import REFERENCE_ENGINE
from ...stats.bootstrap import Bootstrapped, Number
from .norms import State, all_states

FILE_ENGINE = "file"


class StoredText(Result):
    """A persona's portrait, or the narrative of one of their days.

    `removed` counts the sentences taken out because they gave an answer away. A text that could not
    be written is empty, with the reason in `invalid`. `calls` has the keys of its model calls.
    """

    text: str
    removed: int
    calls: list[str]
    invalid: str = ""


class Workday(Result):
    """One day of a persona: its number, its weekday, and whether it is low, typical or high."""

    day: int
    weekday: str
    day_type: str


class Narrative(StoredText, Workday):
    """One day of a persona's diary."""


class DayRating(Result):
    """One reply about one day. It has no `values` if it was `invalid` or the day has no text."""

    engine: str
    prompt: str
    day: int
    repeat: int
    values: dict[str, float] = {}
    reasons: dict[str, str] = {}
    invalid: str = ""
    calls: list[str] = []


class PersonaUnit(Result):
    """All that a run stores about one persona: who they are, their texts, and every rating.

    `persona` is a row of the population, whose columns come from the norm tables. `indicators` has
    a value for each day. A `tuning` persona was used by a prompt search, and is not scored.
    """

    persona: Json
    tuning: bool
    portrait: StoredText
    days: list[Narrative]
    indicators: dict[str, list[int | float]]
    ratings: list[DayRating]
    calls: list[str]

    @property
    def persona_id(self) -> str:
        """The persona's id, such as `P0001`."""
        return str(self.persona["persona_id"])


class Equivalence(Result):
    """The result of one equivalence test: a gap from people, with its 90% interval.

    The rater is equivalent to people if the interval lies within ±`margin`. `subject` is the state
    or pair of states that was tested.
    """

    level: str
    statistic: str
    subject: str
    estimate: Number
    low: Number
    high: Number
    margin: Number
    verdict: str
    core: bool

    @property
    def value(self) -> Bootstrapped:
        """The gap with its interval."""
        return Bootstrapped(mean=self.estimate, low=self.low, high=self.high)


class StateScores(Result):
    """How one state's ratings vary between personas and from day to day.

    The two shares are of the human total variance. `lag` is the lag-1 slope, `lag_null` the slope
    with the days shuffled, and `lag_p` the p-value of their difference.
    """

    state: str
    mean: Bootstrapped
    between_sd: Bootstrapped
    within_sd: Bootstrapped
    icc: Bootstrapped
    between_share: Number
    within_share: Number
    lag: Bootstrapped
    lag_null: Number
    lag_p: Number

    @property
    def human(self) -> State:
        """The state's human norms."""
        return all_states()[self.state]


class StateEffect(Result):
    """The correlation of a trait or an indicator with a state, beside the published `target`."""

    kind: Literal["trait", "indicator", "extra"]
    cause: str
    state: str
    target: float
    confidence: str
    mean: Number
    low: Number
    high: Number


class KnownGroupGap(Result):
    """A difference between personas above the median of neuroticism and the others."""

    state: str
    statistic: str
    expected: str
    mean: Number
    low: Number
    high: Number


class ExtraStateScores(Result):
    """How strongly, and how often with the published sign, an extra state follows daily events."""

    state: str
    magnitude: Bootstrapped
    dir_pct: Bootstrapped
    dir_baseline_pct: Number


class NationalTrend(Result):
    """The correlation of nations' means with a Hofstede dimension, and its expected `sign`."""

    dimension: str
    state: str
    sign: int
    mean: Number
    low: Number
    high: Number


class NationalMean(Result):
    """One nation's mean rating of one state, with its 95% interval."""

    nation: str
    state: str
    personas: int
    mean: Number
    low: Number
    high: Number


class CultureScores(Result):
    """How the ratings compare across nations.

    `invariance` is how far the correlations between states differ across nations, on average.
    `dir_pct` is the percentage of national trends that have the expected sign.
    """

    invariance: Bootstrapped
    dir_pct: Bootstrapped
    directions: list[NationalTrend]
    means: list[NationalMean]


class Scorecard(Result):
    """All scores of one rater against the human norms.

    `scores`, `intervals` and `unavailable` (why a score has no value) share the keys of
    `tables.SCORES`. `scores` is empty if none of the rater's replies was usable.
    """

    name: str = ""
    engine: str = ""
    prompt: str = ""
    asked: int = 0
    invalid: int = 0
    scoring: str
    personas: int
    days: int = 0
    rows: int = 0
    scores: dict[str, Number]
    intervals: dict[str, tuple[float, float]] = {}
    unavailable: dict[str, str] = {}
    checks: list[Equivalence] = []
    states: list[StateScores] = []
    effects: list[StateEffect] = []
    known_groups: list[KnownGroupGap] = []
    extra_states: list[ExtraStateScores] = []
    cultures: CultureScores | None = None
    notes: list[str] = []

    def score(self, key: str) -> Bootstrapped:
        """Return one score with its interval. An unavailable score holds None throughout."""
        low, high = self.intervals.get(key, (None, None))
        return Bootstrapped(mean=self.scores.get(key), low=low, high=high)

    @property
    def is_reference(self) -> bool:
        """Whether the rater is a reference, which draws its ratings and reads nothing."""
        return self.engine == REFERENCE_ENGINE

    @property
    def is_file(self) -> bool:
        """Whether the ratings were made elsewhere and read from a file."""
        return self.engine == FILE_ENGINE

    @property
    def is_word_list(self) -> bool:
        """Whether the embedded rater made the ratings, as it does for any engine but an LLM."""
        kind = engine_kind(self.engine)
        return kind is not None and not kind.prompted

    @property
    def label(self) -> str:
        """The rater's name in charts and tables."""
        return f"{self.name} (reference)" if self.is_reference else self.name


class HeadlineScore(Result):
    """One headline score, in the row format that all kinds of run share. `method` is the rater."""

    engine: str
    method: str
    metric: str
    mean: Number
    low: Number
    high: Number
    users: int
    invalid: int


class TextCounts(Result):
    """Counts of a run's portraits and narratives. Runs with the same `id` rated the same texts."""

    id: str
    writer: str
    written: int
    invalid: int
    sentences_removed: int


class PromptScore(Result):
    """One prompt's objective on the tuning personas and, if tried there, on the held-out ones."""

    prompt: str
    tuning: Bootstrapped
    held_out: Bootstrapped | None


class PromptSearch(Result):
    """The outcome of a search among rating prompts for one engine.

    `gain` is the winner's objective minus the starting prompt's, on the held-out personas.
    """

    engine: str
    start: str
    winner: str
    tuning_personas: int
    held_out_personas: int
    prompts: list[PromptScore]
    gain: Bootstrapped | None


class DynamicsSummary(Result):
    """The summary of a PsyDyBench run: a scorecard for each rater.

    `scores`, `intervals` and `unavailable` repeat the first rater's. A search that stopped while
    tuning has no rater yet, and a scored file has no `texts`.
    """

    verdict: str
    scoring: str = ""
    scores: dict[str, Number] = {}
    intervals: dict[str, tuple[float, float]] = {}
    unavailable: dict[str, str] = {}
    results: list[HeadlineScore]
    raters: list[Scorecard]
    texts: TextCounts | None = None
    search: list[PromptSearch] = []
