"""The summary as DataFrames, and the words that tables and figures share."""

from collections.abc import Sequence

import pandas as pd

from ...domain.wording import with_interval
from .results import Agreement, ArmGap, ArmScore, SimulationSummary
from .verdict import oriented

METRIC_NAMES = {
    "satisfaction": "Satisfaction",
    "picks": "Picks",
    "pick_rate": "Share picked",
    "pages": "Pages seen (unchecked)",
    "popularity": "Popularity",
    "coverage": "Catalogue shown",
}
PERCENTS = ("pick_rate", "popularity", "coverage")
REAL_NAMES = {"held-out": "hits in your log", "truth": "real rating"}
OFFLINE_NAMES = {
    "rating": "Real rating",
    "ndcg": "Ranking score",
    "recall": "Recall",
    "variety": "Variety",
    "novelty": "Novelty",
}
# The most pressing first.
AGREEMENTS: dict[Agreement, str] = {
    "disagrees": "both gaps are clear, and opposite",
    "agrees": "both gaps are clear, and point the same way",
    "real only": "the evidence shows a gap, and the agents miss it",
    "simulated only": "the agents differ, and the evidence can't confirm it",
    "no difference": "neither gap is clear, though the lists may differ in variety or novelty",
    "unchecked": "a recommender failed a check, or there are too few users to tell",
}


def ordered_gaps(gaps: Sequence[ArmGap]) -> list[ArmGap]:
    """Sort the gaps by verdict, disagreements first. Each names the agents' favourite first."""
    order = list(AGREEMENTS)
    return sorted(map(oriented, gaps), key=lambda g: (order.index(g.verdict), -(g.simulated or 0)))


def arm_order(summary: SimulationSummary) -> list[str]:
    """List the arms, the most satisfying first."""
    means = {row.arm: row.mean for row in summary.results if row.metric == "satisfaction"}
    return sorted(summary.arms, key=lambda arm: -means.get(arm, -1))


def gap_table(summary: SimulationSummary) -> pd.DataFrame:
    """List each pair's two gaps and its verdict, beside the verdict of the control."""
    control = summary.control.reality if summary.control else []
    without = {frozenset((gap.arm, gap.other)): gap.verdict for gap in control}
    rows = []
    for gap in ordered_gaps(summary.reality):
        users = f"{gap.users:,}"
        if gap.real_users != gap.users:
            users += f" ({gap.real_users:,} with evidence)"
        row = {
            "Recommender": summary.arms[gap.arm],
            "Against": summary.arms[gap.other],
            "Simulated gap": gap_text(gap.simulated, gap.simulated_low, gap.simulated_high),
            f"Gap in {REAL_NAMES[summary.evidence]}": gap_text(
                gap.real, gap.real_low, gap.real_high
            ),
            "Users": users,
            "Verdict": gap.verdict,
        }
        if without:
            row["With no profile"] = without[frozenset((gap.arm, gap.other))]
        rows.append(row)
    return pd.DataFrame(rows)


def score_table(summary: SimulationSummary, scores: Sequence[ArmScore]) -> pd.DataFrame:
    """Lay the scores out in a row for each arm, and for each round if they have rounds."""
    rows: dict[tuple[str, int | None], dict[str, object]] = {}
    order = arm_order(summary)
    for score in sorted(scores, key=lambda score: order.index(score.arm)):
        first = {"Recommender": summary.arms[score.arm], "Round": score.round, "Users": score.users}
        row = rows.setdefault((score.arm, score.round), {k: v for k, v in first.items() if v})
        row[metric_name(summary, score.metric)] = score_text(score)
    return pd.DataFrame(list(rows.values())).fillna("–")


def offline_table(summary: SimulationSummary) -> pd.DataFrame:
    """Lay the offline metrics out in a row for each arm."""
    rows: dict[str, dict[str, object]] = {}
    for metric, name in OFFLINE_NAMES.items():
        for score in (score for score in summary.offline if score.metric == metric):
            row = rows.setdefault(
                score.arm, {"Recommender": summary.arms[score.arm], "Users": score.users}
            )
            row[name] = with_interval(score.mean, score.low, score.high, ".3f")
    return pd.DataFrame(list(rows.values())).fillna("–")


def metric_name(summary: SimulationSummary, metric: str) -> str:
    """Name a metric in words. The name of `real` depends on the evidence."""
    return METRIC_NAMES.get(metric) or REAL_NAMES[summary.evidence].capitalize()


def score_text(score: ArmScore) -> str:
    """Write a score with its interval."""
    form = ".3f" if score.metric == "satisfaction" else ".2f"
    if score.metric in PERCENTS:
        form = ".1%"
    if score.users > 1 and score.low == score.high:  # no spread gives no interval
        return f"{score.mean:{form}} (all {score.users:,} alike)"
    return with_interval(score.mean, score.low, score.high, form)


def gap_text(value: float | None, low: float | None, high: float | None) -> str:
    """Write a gap with its sign and its interval."""
    if value is None:
        return "–"
    return with_interval(value, low, high, "+.3f").replace("-", "−")
