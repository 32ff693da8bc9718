"""An evaluation on one person's history: plain errors, since an interval is over users."""

from collections.abc import Iterable

import pandas as pd

from ...recommenders.references import OWN_AVERAGE, REFERENCES
from ...runs.scoring.figures import label
from ...runs.scoring.results import EvaluationSummary, EvaluationUnit
from ...runs.scoring.verdict import ranked
from ...runs.scoring.wording import claim_again, entrant_name, several_engines

CAPTION = (
    "The typical miss (RMSE), in points of the scale. A profile is worth something only if it "
    "beats giving every item the person's own average, which every agent on the embedded engine "
    "starts from."
)


def summarised(summary: EvaluationSummary, units: Iterable[EvaluationUnit]) -> EvaluationSummary:
    """The summary without intervals or paired tests, and with a verdict that needs neither."""
    items = {item for unit in units for one in unit.instances for item in one.candidates}
    results = [row.model_copy(update={"low": None, "high": None}) for row in summary.results]
    plain = {"results": results, "pairs": [], "one_person": True}
    return summary.model_copy(update=plain | {"verdict": _verdict(summary, len(items))})


def error_table(summary: EvaluationSummary) -> pd.DataFrame:
    """Each method's rating error, the smallest first."""
    several = several_engines(summary.results)
    rows = [(label(row, several), f"{row.mean:.2f}") for row in ranked(summary.results, "rmse")]
    return pd.DataFrame(rows, columns=["Method", "Rating error"])


def _verdict(summary: EvaluationSummary, items: int) -> str:
    rows = ranked(summary.results, "rmse")
    if not rows:
        return "There are no results yet."
    profiled = [row for row in rows if row.method not in (*REFERENCES, "none")]
    best, average = (profiled or rows)[0], [row for row in rows if row.method == OWN_AVERAGE]
    name = entrant_name(best, several_engines(rows))
    beside = "".join(
        f"; always giving their own average {claim_again('rmse', r.mean)}" for r in average
    )
    if best.method != "apg" and (apg := [row for row in rows if row.method == "apg"]):
        beside = f", and APG4RecSim by {apg[0].mean:.2f}{beside}"
    return (
        f"On {items:,} of this person's held-out ratings, {name} typically "
        f"{claim_again('rmse', best.mean)}{beside}. One person gives no interval, so a small gap "
        "may be luck."
    )
