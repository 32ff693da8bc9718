"""What a PsyDyBench run stores: a unit for each persona, and a scorecard for each rater."""

# ruff: noqa: RUF012 (pydantic copies a mutable default for each instance)

from typing import Literal

from ...domain import Json, Result, engine_kind
from ...recommenders.references import REFERENCE_ENGINE
from ...stats.bootstrap import Bootstrapped, Number
from .norms import State, all_states

FILE_ENGINE = "file"


class StoredText(Result):
    """A portrait or a narrative, less the `removed` sentences that gave an answer away.

    One that could not be written has an empty `text`, and the reason in `invalid`.
    """

    text: str
    removed: int
    calls: list[str]
    invalid: str = ""


class Workday(Result):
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
    """`persona` is a row of the population, whose columns the norm tables decide.

    A `tuning` persona served a prompt search, and is not scored. Indicators have a value a day.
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
        return str(self.persona["persona_id"])


class Equivalence(Result):
    """One test of the battery: a gap from people, its 90% interval, and the bound on it."""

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
        return Bootstrapped(mean=self.estimate, low=self.low, high=self.high)


class StateScores(Result):
    """The shares are of the human total variance. `lag_null` is the slope of shuffled days."""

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
        return all_states()[self.state]


class Effect(Result):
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
    """Personas above the median of neuroticism, less the others."""

    state: str
    statistic: str
    expected: str
    mean: Number
    low: Number
    high: Number


class ExtraStateScores(Result):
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
    nation: str
    state: str
    personas: int
    mean: Number
    low: Number
    high: Number


class CultureScores(Result):
    invariance: Bootstrapped
    dir_pct: Bootstrapped
    directions: list[NationalTrend]
    means: list[NationalMean]


class Scorecard(Result):
    """One rater against the norms. `scores` is empty if none of its replies was usable.

    `scores`, `intervals` and `unavailable`, which says why a score has no value, go by the keys
    of `tables.SCORES`.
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
    effects: list[Effect] = []
    known_groups: list[KnownGroupGap] = []
    extra_states: list[ExtraStateScores] = []
    cultures: CultureScores | None = None
    notes: list[str] = []

    def score(self, key: str) -> Bootstrapped:
        low, high = self.intervals.get(key, (None, None))
        return Bootstrapped(mean=self.scores.get(key), low=low, high=high)

    @property
    def is_reference(self) -> bool:
        return self.engine == REFERENCE_ENGINE

    @property
    def is_file(self) -> bool:
        return self.engine == FILE_ENGINE

    @property
    def is_word_list(self) -> bool:
        """Whether the embedded rater made the ratings, as it does for any engine but an LLM."""
        kind = engine_kind(self.engine)
        return kind is not None and not kind.prompted

    @property
    def label(self) -> str:
        return f"{self.name} (reference)" if self.is_reference else self.name


class HeadlineScore(Result):
    """A row of `results`, in the form that all kinds of run share: the rater is the `method`."""

    engine: str
    method: str
    metric: str
    mean: Number
    low: Number
    high: Number
    users: int
    invalid: int


class TextCounts(Result):
    """Runs with the same `id` rated the same texts."""

    id: str
    writer: str
    written: int
    invalid: int
    sentences_removed: int


class PromptScore(Result):
    prompt: str
    tuning: Bootstrapped
    held_out: Bootstrapped | None


class PromptSearch(Result):
    """`gain` is the winner's objective less the start's, on the held-out personas."""

    engine: str
    start: str
    winner: str
    tuning_personas: int
    held_out_personas: int
    prompts: list[PromptScore]
    gain: Bootstrapped | None


class DynamicsSummary(Result):
    """`scores`, `intervals` and `unavailable` are the first rater's.

    A search that stopped while tuning has no rater yet, and a scored file has no `texts`.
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
