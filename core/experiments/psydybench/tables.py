"""Scorecards as tables to read: for the pages, the report and the command line."""

import pandas as pd

from ...domain import Json
from ..variability.scores import METRICS, agent_name
from .norms import all_states, label
from .scoring.battery import STATISTICS
from .scoring.screen import LEVELS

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
        for kind, effects in {
            "trait": "Trait effects",
            "within": "Daily effects within personas",
            "between": "Daily effects between personas",
            "pooled": "Daily effects pooled",
        }.items()
        for suffix, measure in {
            "dir_pct": "% with the published sign",
            "dir_baseline_pct": "% if all were called positive",
            "dir_confident_pct": "% without low-confidence targets",
            "rho": "ρ with the published sizes",
        }.items()
    },
    "magnitude": "Mean |r| of daily effects",
    "magnitude_noise": "Mean |r| that noise would give",
    "day_type_share": "Within variance explained by the day type",
    "variance_error_corrected": "Variance error, corrected estimator",
    "variance_error_published": "Variance error, published estimator",
    "repeat_icc": "ICC across repeats",
}


def with_interval(found: Json | None, digits: int = 2) -> str | None:
    """`0.25 (0.22 to 0.28)` for a row with `mean`, `low` and `high`."""
    if not found or found["mean"] is None:
        return None
    text = f"{found['mean']:.{digits}f}"
    if found["low"] is None or found["high"] is None:
        return text
    return f"{text} ({found['low']:.{digits}f} to {found['high']:.{digits}f})"


def score_of(card: Json, key: str) -> Json:
    low, high = card.get("intervals", {}).get(key, (None, None))
    return {"mean": card["scores"].get(key), "low": low, "high": high}


def error_text(card: Json, key: str, digits: int = 2) -> str | None:
    """A variance error. That of ratings which never vary is the worst there is, not a blank."""
    flat = any(row["within_sd"]["mean"] == 0 for row in card.get("states", ()))
    return with_interval(score_of(card, key), digits) or ("never varies" if flat else None)


def rater_name(card: Json) -> str:
    return f"{card['name']} (reference)" if card["engine"] == "reference" else card["name"]


def raters_table(cards: list[Json]) -> pd.DataFrame:
    """The headline scores of each rater, with 95% intervals."""
    return pd.DataFrame(
        {
            "Rater": rater_name(card),
            "Variance error": error_text(card, "variance_error"),
            "ICC gap": with_interval(score_of(card, "mean_abs_icc_diff")),
            "Levels of 6": with_interval(score_of(card, "levels_passed"), 0),
            "Trait signs, %": with_interval(score_of(card, "trait_dir_pct"), 0),
            "Daily signs, %": with_interval(score_of(card, "within_dir_pct"), 0),
            "Unusable": card["invalid"],
        }
        for card in cards
    )


def scores_table(card: Json) -> pd.DataFrame:
    """Every score, with its 95% interval or the reason why it is unavailable."""
    rows = []
    for key, name in SCORES.items():
        found, why = score_of(card, key), card["unavailable"].get(key)
        rows.append([name, *found.values(), f"unavailable: {why}" if why else "", key])
    return pd.DataFrame(rows, columns=["Score", "Value", "Low", "High", "Note", "Key"])


def checks_table(card: Json) -> pd.DataFrame:
    """The equivalence battery, with 90% intervals."""
    rows = [
        [c["level"], STATISTICS[c["statistic"]], c["subject"]]
        + [c[name] for name in ("estimate", "low", "high", "margin", "verdict")]
        for c in card["checks"]
    ]
    columns = ["Level", "Statistic", "Of", "Estimate", "Low", "High", "Bound", "Verdict"]
    return pd.DataFrame(rows, columns=columns)


def states_table(card: Json) -> pd.DataFrame:
    rows = []
    for row in card["states"]:
        human = all_states()[row["state"]]
        rows.append(
            {
                "State": human.label,
                "Within SD": with_interval(row["within_sd"]),
                "Human SD": f"{human.within_sd:.2f}",
                "ICC": with_interval(row["icc"]),
                "Human ICC": f"{human.icc:.2f}",
                "Lag-1 slope": with_interval(row["lag"]),
                "Shuffled": None if row["lag_null"] is None else f"{row['lag_null']:.2f}",
                "p": row["lag_p"],
            }
        )
    return pd.DataFrame(rows)


def effects_table(card: Json) -> pd.DataFrame:
    rows = [
        [label(e["cause"]), label(e["state"])]
        + [e[name] for name in ("target", "mean", "low", "high", "confidence")]
        for e in card["effects"]
    ]
    columns = ["Cause", "State", "Published r", "Observed r", "Low", "High", "Target's confidence"]
    return pd.DataFrame(rows, columns=columns)


def known_groups_table(card: Json) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Measure": f"{label(row['state'])}, {row['statistic']}",
            "High less low neuroticism": with_interval(row),
            "Expected": row["expected"],
        }
        for row in card["known_groups"]
    )


def extra_states_table(card: Json) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "State": label(row["state"]),
            "Mean |r|": with_interval(row["magnitude"], 3),
            "Published sign, %": with_interval(row["dir_pct"], 0),
            "If all positive, %": row["dir_baseline_pct"],
        }
        for row in card["extra_states"]
    )


def cultures_table(card: Json) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Dimension": label(row["dimension"]),
            "State": label(row["state"]),
            "r across nations": with_interval(row),
            "Expected": "positive" if row["sign"] > 0 else "negative",
        }
        for row in (card["cultures"] or {}).get("directions", [])
    )


def search_table(summary: Json) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Engine": search["engine"],
            "Prompt": row["prompt"],
            "Objective (higher is better), tuning half": with_interval(row["tuning"], 3),
            "Objective, held-out half": with_interval(row["held_out"], 3),
        }
        for search in summary.get("search", [])
        for row in search["prompts"]
    )


def variability_table(summary: Json) -> pd.DataFrame:
    rows = summary["results"]
    return pd.DataFrame(
        {"Agent": agent_name(row, rows), "Engine": row["engine"], "Measure": METRICS[row["metric"]]}
        | {"Value": row["mean"], "Low": row["low"], "High": row["high"]}
        | {"Users": row["users"], "Unusable": row["invalid"]}
        for row in rows
    )


def caveats(summary: Json, card: Json) -> list[str]:
    """What a reader of these scores should know about how they came about."""
    notes, texts = list(card.get("notes", [])), summary.get("texts")
    if texts and texts["invalid"]:
        notes.append(f"{texts['invalid']:,} texts could not be written, so their days are unrated.")
    if texts and texts["sentences_removed"]:
        notes.append(
            f"{texts['sentences_removed']:,} sentences that named a state, a score or the day's "
            "type were removed before rating."
        )
    if card["engine"] == "embedded":
        notes.append(
            "The embedded rater is a word-list reader, not an LLM: a fixed constant sets its swing "
            "and its words suit the embedded writer's, so its scores are a demonstration, not a "
            "finding."
        )
    return notes


def lag_note(summary: Json) -> str:
    return (
        f"Lag-1 dependence is measured across distinct days only: {summary['lag_users']:,} of "
        f"{summary['users']:,} users rated these items on three or more days, and so qualify."
    )
