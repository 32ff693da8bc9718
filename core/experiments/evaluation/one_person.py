"""An evaluation on one person's history: plain errors, since an interval is over users."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from ...charts.sections import Lead, Part, Section, Slot, Table
from ...recommenders.references import OWN_AVERAGE, REFERENCES
from ...runs.scoring.figures import label
from ...runs.scoring.results import EvaluationSummary, EvaluationUnit
from ...runs.scoring.verdict import ranked
from ...runs.scoring.wording import claim_again, entrant_name, several_engines
from .ratings import distribution_chart

_CAPTION = (
    "The typical miss (RMSE), in points of the scale. A profile is worth something only if it "
    "beats giving every item the person's own average, which every agent on the embedded engine "
    "starts from."
)


def one_person_parts(summary: EvaluationSummary) -> list[Part]:
    """Lay out the errors beside the spread of the ratings."""
    errors = Table("errors", partial(_error_table, summary))
    return [
        Section("", [Lead(summary.verdict)]),
        Section("Rating error", [errors, Slot("each-rating")], _CAPTION, narrow=True),
        Section("True and simulated ratings", [distribution_chart(summary.ratings)], narrow=True),
        Section("", [Slot("method-key")]),
    ]


def summarised(summary: EvaluationSummary, units: Iterable[EvaluationUnit]) -> EvaluationSummary:
    """Take the intervals and paired tests out of a summary, and give it a verdict without them."""
    items = {item for unit in units for one in unit.instances for item in one.candidates}
    results = [row.model_copy(update={"low": None, "high": None}) for row in summary.results]
    plain = {"results": results, "pairs": [], "one_person": True}
    return summary.model_copy(update=plain | {"verdict": _verdict(summary, len(items))})


def _error_table(summary: EvaluationSummary) -> pd.DataFrame:
    """Each method's rating error, the smallest first."""
    several = several_engines(summary.results)
    rows = [(label(row, several), f"{row.mean:.2f}") for row in ranked(summary.results, "rmse")]
    return pd.DataFrame(rows, columns=["Method", "Rating error"])


def _verdict(summary: EvaluationSummary, items: int) -> str:
    rows = ranked(summary.results, "rmse")
    if not rows:
        return "There are no results yet."
    profiled = [row for row in rows if row.method not in (*REFERENCES, "none")]
    best = (profiled or rows)[0]
    name = entrant_name(best, several_engines(rows))
    beside = ""
    apg = next((row for row in rows if row.method == "apg"), None)
    if apg and best.method != "apg":
        beside += f", and APG4RecSim by {apg.mean:.2f}"
    if average := next((row for row in rows if row.method == OWN_AVERAGE), None):
        beside += f"; always giving their own average {claim_again('rmse', average.mean)}"
    return (
        f"On {items:,} of this person's test ratings, {name} typically "
        f"{claim_again('rmse', best.mean)}{beside}. One person gives no interval, so a small gap "
        "may be luck."
    )
