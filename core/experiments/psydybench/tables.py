"""PsyDyBench's scores as tables, for the page, the report and the command line."""

import pandas as pd

from ...domain.wording import with_interval
from ...stats.bootstrap import HasInterval
from .norms import label
from .results import CultureScores, PromptSearch, Scorecard
from .scoring.battery import STATISTICS
from .scoring.screen import LEVELS

_EFFECT_KINDS = {
    "trait": "Trait effects",
    "within": "Daily effects within personas",
    "between": "Daily effects between personas",
    "pooled": "Daily effects pooled",
}
_EFFECT_MEASURES = {
    "dir_pct": "% with the published sign",
    "dir_baseline_pct": "% if all were called positive",
    "dir_confident_pct": "% without low-confidence targets",
    "rho": "ρ with the published sizes",
}

# The label of every score, by its key in a scorecard.
SCORES = {
    "variance_error": "Variance error",
    "screen_score": "Screen score",
    "levels_passed": "Levels passed, of 6",
    **{level: f"{level} passed: {name.lower()}" for level, name in LEVELS.items()},
    "equivalent_of_8": "Means and within SDs equivalent, of 8",
    "pairs_equivalent_of_6": "State pairs equivalent, of 6",
    "mean_abs_g": "Mean |g|",
    "mean_abs_log_within_sd": "Mean |log ratio| of within SD",
    "mean_abs_icc_diff": "Mean |ICC gap|",
    "mean_abs_dr_between": "Mean |gap| in between r",
    "mean_ar1": "Lag-1 slope",
    "mean_ar1_excess": "Lag-1 slope, less that of shuffled days",
    "between_pc1": "First component's share, between",
    "within_pc1": "First component's share, within",
    "states_with_pileup": "States piled up at an end of the scale",
    **{
        f"{kind}_{suffix}": f"{effects}: {measure}"
        for kind, effects in _EFFECT_KINDS.items()
        for suffix, measure in _EFFECT_MEASURES.items()
    },
    "magnitude": "Mean |r| of daily effects",
    "magnitude_noise": "Mean |r| that noise would give",
    "day_type_share": "Within variance explained by the day type",
    "variance_error_corrected": "Variance error, corrected estimator",
    "variance_error_published": "Variance error, published estimator",
    "repeat_icc": "ICC across repeats",
}


def score_text(score: HasInterval | None, digits: int = 2) -> str | None:
    """Write a score with its interval. An undefined score gives None, which is an empty cell."""
    if score is None or score.mean is None:
        return None
    return with_interval(score.mean, score.low, score.high, f".{digits}f")


def error_text(card: Scorecard, key: str, digits: int = 2) -> str | None:
    """Write a variance error. Ratings that never vary have the worst one, so they get words."""
    flat = any(row.within_sd.mean == 0 for row in card.states)
    return score_text(card.score(key), digits) or ("never varies" if flat else None)


def raters_table(cards: list[Scorecard]) -> pd.DataFrame:
    """Tabulate each rater's headline scores, with 95% intervals."""
    return pd.DataFrame(
        {
            "Rater": card.label,
            "Variance error": error_text(card, "variance_error"),
            "ICC gap": score_text(card.score("mean_abs_icc_diff")),
            "Levels of 6": score_text(card.score("levels_passed"), 0),
            "Trait signs, %": score_text(card.score("trait_dir_pct"), 0),
            "Daily signs, %": score_text(card.score("within_dir_pct"), 0),
            "Unusable": card.invalid,
        }
        for card in cards
    )


def scores_table(card: Scorecard) -> pd.DataFrame:
    """Tabulate every score, with its 95% interval or the reason why it is unavailable."""
    rows = []
    for key, name in SCORES.items():
        score = card.score(key)
        why = card.unavailable.get(key)
        note = f"unavailable: {why}" if why else ""
        rows.append([name, score.mean, score.low, score.high, note, key])
    return pd.DataFrame(rows, columns=["Score", "Value", "Low", "High", "Note", "Key"])


def checks_table(card: Scorecard) -> pd.DataFrame:
    """Tabulate the equivalence tests, with 90% intervals."""
    rows = [
        [
            LEVELS[check.level],
            STATISTICS[check.statistic],
            check.subject,
            check.estimate,
            check.low,
            check.high,
            check.margin,
            check.verdict,
        ]
        for check in card.checks
    ]
    columns = ["Level", "Statistic", "Of", "Estimate", "Low", "High", "Bound", "Verdict"]
    return pd.DataFrame(rows, columns=columns)


def states_table(card: Scorecard) -> pd.DataFrame:
    """Tabulate each state's daily SD, ICC and lag-1 slope, beside the human norms."""
    return pd.DataFrame(
        {
            "State": row.human.label,
            "Within SD": score_text(row.within_sd),
            "Human SD": f"{row.human.within_sd:.2f}",
            "ICC": score_text(row.icc),
            "Human ICC": f"{row.human.icc:.2f}",
            "Lag-1 slope": score_text(row.lag),
            "Shuffled": None if row.lag_null is None else f"{row.lag_null:.2f}",
            "p": row.lag_p,
        }
        for row in card.states
    )


def effects_table(card: Scorecard) -> pd.DataFrame:
    """Tabulate each correlation of a trait or indicator with a state, beside the published one."""
    rows = [
        [label(e.cause), label(e.state), e.target, e.mean, e.low, e.high, e.confidence]
        for e in card.effects
    ]
    columns = ["Cause", "State", "Published r", "Observed r", "Low", "High", "Target's confidence"]
    return pd.DataFrame(rows, columns=columns)


def known_groups_table(card: Scorecard) -> pd.DataFrame:
    """Tabulate how personas high in neuroticism differ from the others."""
    return pd.DataFrame(
        {
            "Measure": f"{label(row.state)}, {row.statistic}",
            "High less low neuroticism": score_text(row),
            "Expected": row.expected,
        }
        for row in card.known_groups
    )


def extra_states_table(card: Scorecard) -> pd.DataFrame:
    """Tabulate how the extra states follow daily events."""
    return pd.DataFrame(
        {
            "State": label(row.state),
            "Mean |r|": score_text(row.magnitude, 3),
            "Published sign, %": score_text(row.dir_pct, 0),
            "If all positive, %": row.dir_baseline_pct,
        }
        for row in card.extra_states
    )


def cultures_table(cultures: CultureScores) -> pd.DataFrame:
    """Tabulate how nations' means correlate with Hofstede's cultural dimensions."""
    return pd.DataFrame(
        {
            "Dimension": label(row.dimension),
            "State": label(row.state),
            "r across nations": score_text(row),
            "Expected": "positive" if row.sign > 0 else "negative",
        }
        for row in cultures.directions
    )


def search_table(searches: list[PromptSearch]) -> pd.DataFrame:
    """Tabulate each prompt's objective on the two halves of a prompt search."""
    return pd.DataFrame(
        {
            "Engine": search.engine,
            "Prompt": row.prompt,
            "Objective (higher is better), tuning half": score_text(row.tuning, 3),
            "Objective, test half": score_text(row.held_out, 3),
        }
        for search in searches
        for row in search.prompts
    )
