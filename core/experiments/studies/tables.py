"""The studies' own tables."""

from collections.abc import Sequence

import pandas as pd

from ...recommenders.references import REFERENCE_ENGINE
from ...runs.scoring.results import Score
from ...runs.scoring.tables import gap_columns, score_table
from ...runs.scoring.wording import other_candidates
from .results import StudyFinding


def priors_table(results: Sequence[Score]) -> pd.DataFrame:
    """The paper's Table 5: a row for each set of fields, a column for each metric and sampler."""
    rows = {}
    for row in results:
        fields, _, sampler = row.condition.partition("/")
        fields = "any" if row.engine == REFERENCE_ENGINE else fields
        place = {"condition": fields, "metric": f"{row.metric} among {other_candidates(sampler)}"}
        rows[row.who, fields, row.metric, sampler] = row.model_copy(update=place)
    return score_table(list(rows.values())).rename(columns={"condition": "fields"})


def finding_table(findings: Sequence[StudyFinding], metric: str) -> pd.DataFrame:
    """List the tested effects on a metric, and whether each is real."""
    lines = [
        {
            "method": row.method,
            "engine": row.engine,
            **({"condition": row.condition} if row.condition else {}),
            "effect": row.effect,
            **gap_columns(row, "" if row.effect == "lean" else metric),
            "verdict": _standing(row),
        }
        for row in findings
    ]
    return pd.DataFrame(lines)


def _standing(finding: StudyFinding) -> str:
    if finding.flagged:
        return "flagged"
    return "real" if finding.real else "may be luck"
