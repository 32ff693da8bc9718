"""Score a table of daily ratings against the human norms."""

import numpy as np
import pandas as pd

from ....domain import Unavailable, choose
from ....stats.bootstrap import estimate, number
from ....stats.panel import RESAMPLES, Panel, Spread, average, log_ratio, ratio
from ..norms import TRAITS, all_states, indicator_names, label, states
from ..results import Scorecard, StateScores
from .battery import battery, partition, summarise_battery
from .cultures import across_cultures
from .external import FEWEST, external_validity
from .measures import Measures
from .screen import LEVELS, screen

SCORINGS = ("corrected", "published")
# The scores that are whole numbers.
_COUNTS = (
    *LEVELS,
    "levels_passed",
    "equivalent_of_8",
    "pairs_equivalent_of_6",
    "states_with_pileup",
)
# The keys, or their beginnings, of the scores that need several days, consecutive days, the daily
# indicators, and all core states.
_WITHIN = ("variance_error", "L2", "L3", "mean_abs_log", "mean_abs_icc", "within", "magnitude")
_LAGGED = ("L4", "mean_ar1")
_INDICATORS = ("within_dir", "within_rho", "between_dir", "between_rho", "pooled", "magnitude")
_WHOLE = ("screen_score", "levels_passed", "equivalent_of_8", "pairs_equivalent_of_6")


def score_checked(
    ratings: pd.DataFrame,
    population: pd.DataFrame | None = None,
    indicators: pd.DataFrame | None = None,
    *,
    scoring: str = "corrected",
    resamples: int = RESAMPLES,
) -> Scorecard:
    """Compute one rater's scorecard from tables that a run made or `rating_files.py` checked.

    With a `repeat` column each day's first repeat is scored, since averaging repeats would shrink
    the variance that is being measured; the others give the rater's consistency.
    """
    corrected = choose("scoring", scoring, SCORINGS) == "corrected"
    rated = [s for s in all_states().values() if s.name in ratings and ratings[s.name].count()]
    if not rated:
        raise Unavailable("There is no usable rating to score.")
    first = ratings
    if "repeat" in ratings:
        first = ratings.sort_values("repeat", kind="stable").drop_duplicates(["persona_id", "day"])
    names = [state.name for state in rated]
    frame = _joined(first[["persona_id", "day", *names]], population, indicators)
    # One persona resampled is always itself, which would pass for certainty.
    panel = Panel(frame, resamples if frame["persona_id"].nunique() > 1 else 0)
    measures = Measures(panel, rated, corrected)
    checks = battery(measures)
    effects = external_validity(measures)
    published_error = _published_error(measures)
    corrected_error = _corrected_error(measures)
    draws = {
        "variance_error": corrected_error if corrected else published_error,
        **screen(measures),
        **summarise_battery(checks, measures),
        **effects.scores,
        "variance_error_corrected": corrected_error,
        "variance_error_published": published_error,
        "repeat_icc": _repeat_icc(ratings, names, resamples),
    }
    found = {key: estimate(values) for key, values in draws.items()}
    return Scorecard(
        scoring=scoring,
        personas=len(panel.ids),
        days=int(measures.spread.days.max()),
        rows=len(frame),
        scores={key: _score(key, value.mean) for key, value in found.items()},
        intervals={
            key: (value.low, value.high)
            for key, value in found.items()
            if value.low is not None and value.high is not None and key not in LEVELS
        },
        unavailable={
            key: _why_unavailable(key, measures)
            for key, value in found.items()
            if value.mean is None
        },
        checks=[check.row() for check in checks],
        states=_states(measures),
        effects=effects.pairs,
        known_groups=effects.known_groups,
        extra_states=effects.extra_states,
        cultures=across_cultures(measures),
        notes=_notes(measures),
    )


def _joined(
    ratings: pd.DataFrame, population: pd.DataFrame | None, indicators: pd.DataFrame | None
) -> pd.DataFrame:
    """Add the personas' traits and the days' indicators to the ratings, where they are given."""
    if population is not None:
        if "emotional_stability" in population:
            population = population.assign(neuroticism=8 - population["emotional_stability"])
        wanted = ["persona_id", *TRAITS, "neuroticism", "nation"]
        ratings = ratings.merge(population.filter(wanted), on="persona_id", how="left")
    if indicators is not None:
        wanted = ["persona_id", "day", "day_type", *indicator_names()]
        ratings = ratings.merge(indicators.filter(wanted), on=["persona_id", "day"], how="left")
    return ratings


def _corrected_error(measures: Measures) -> np.ndarray:
    """The corrected variance error: the mean |log ratio| of the pooled daily SD to the human one.

    It is infinite if any state never varies.
    """
    error = log_ratio(np.sqrt(measures.spread.within), measures.norm("within_sd"))
    return average(np.abs(error)[:, measures.core])


def _published_error(measures: Measures) -> np.ndarray:
    """The published variance error, which averages the personas' own SDs (divisor: days).

    It skips the states that never vary.
    """
    sd = measures.panel.mean(measures.spread.own_sd(ddof=0))
    error = log_ratio(np.where(sd > 0, sd, np.nan), measures.norm("within_sd"))
    return average(np.abs(error)[:, measures.core])


def _repeat_icc(ratings: pd.DataFrame, names: list[str], resamples: int) -> np.ndarray:
    """One-way ICC(1,1) across repeats of the same day, averaged over states."""
    if "repeat" not in ratings or not ratings.duplicated(["persona_id", "day"]).any():
        return np.array([np.nan])
    target = ratings.groupby(["persona_id", "day"]).ngroup()
    days = Panel(ratings.assign(owner=ratings["persona_id"], persona_id=target), 0)
    owners = days.frame["owner"].iloc[days.starts]
    # The days are what is rated, but it is still whole personas that are resampled.
    personas = Panel(pd.DataFrame({"persona_id": owners, "day": 0}), resamples)
    days.weights = personas.weights[:, personas.ids.get_indexer(pd.Index(owners))]
    return average(Spread(days, days.values(names)).icc)


def _states(measures: Measures) -> list[StateScores]:
    spread = measures.spread
    within, icc = partition(measures)
    return [
        StateScores(
            state=state.name,
            mean=estimate(spread.mean[:, column]),
            between_sd=estimate(np.sqrt(spread.between[:, column])),
            within_sd=estimate(np.sqrt(within[:, column])),
            icc=estimate(icc[:, column]),
            between_share=number(ratio(spread.between[0, column], np.array(state.sd**2))),
            within_share=number(ratio(within[0, column], np.array(state.sd**2))),
            lag=estimate(lag.slope),
            lag_null=number(lag.null[0]),
            lag_p=number(lag.p),
        )
        for column, (state, lag) in enumerate(zip(measures.states, measures.lags, strict=True))
    ]


def _score(key: str, value: float | None) -> float | None:
    return int(value) if value is not None and key in _COUNTS else value


def _why_unavailable(key: str, measures: Measures) -> str:
    """Say why a score has no value, giving the first reason that applies."""
    columns = measures.panel.frame.columns
    few = len(measures.panel.ids) < FEWEST
    reasons = (
        (key == "repeat_icc", "needs the same days rated more than once, and ratings that vary"),
        (not measures.core.any(), "needs a core state"),
        (key == "day_type_share" and "day_type" not in columns, "needs the days' types"),
        (key.startswith("trait") and not columns.isin(TRAITS).any(), "needs the personas' traits"),
        (
            key.startswith(_INDICATORS) and not columns.isin(indicator_names()).any(),
            "needs the daily indicators",
        ),
        (
            key.startswith((*_WITHIN, "day_type")) and not measures.repeated,
            "needs two or more days of one persona",
        ),
        (
            key.startswith(_LAGGED) and not any(lag.personas for lag in measures.lags),
            "needs three days of one persona, two of them in a row",
        ),
        (key in _WHOLE, "needs all four core states, with three personas and three days"),
        (key.startswith(("trait", "between_dir", "between_rho")) and few, "needs 30 personas"),
        (key.startswith(_INDICATORS) and len(measures.values) < FEWEST, "needs 30 rated days"),
        (bool((measures.spread.within[0] == 0).any()), "a state never varies from day to day"),
        (measures.pairs.empty, "needs two or more core states"),
    )
    return next((reason for applies, reason in reasons if applies), "needs more varied ratings")


def _notes(measures: Measures) -> list[str]:
    notes = []
    absent = [label(s.name).lower() for s in states() if s.name not in measures.names]
    if absent:
        notes.append(f"No ratings of {', '.join(absent)}: the scores cover the other states only.")
    days = measures.spread.days
    short = int((days.min(axis=1) < days.max()).sum())
    if not measures.repeated:
        notes.append("Every persona has a single day, so nothing within personas can be scored.")
    elif short:
        notes.append(
            f"{short:,} of {len(days):,} personas have fewer than {int(days.max())} rated days. "
            "Each counts by the days it has, and lags pair only consecutive days."
        )
    if len(days) < FEWEST:
        notes.append(f"With fewer than {FEWEST} personas, intervals and verdicts are unreliable.")
    return notes
