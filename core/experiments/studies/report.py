"""All of a study's figures and tables, for reports and notebooks."""

from typing import Any

from ...charts.sections import Section
from ...runs.scoring.tables import score_table
from ...workspace.results import Results
from ..evaluation.report import notes_section, table_section
from .designs import STUDIES
from .figures import wrong_picks_figure
from .results import StudySummary
from .tables import finding_table

FINDINGS_CAPTION = "Each effect is tested within users, with Holm's correction."
WRONG_PICKS_CAPTION = (
    "The popularity percentile (0 to 1) of the items picked in error. To the right of the "
    "dotted line, an agent reaches for popular items when it does not know."
)


def sections(results: Results[Any, StudySummary]) -> list[Section]:
    summary = results.summary
    if not summary.available:
        return notes_section(summary.notes)
    study = STUDIES[summary.study]
    parts = [Section(study.question, [study.figure(summary)], study.caption)]
    if summary.wrong_picks:
        figure = wrong_picks_figure(summary.wrong_picks)
        parts.append(Section("How popular are the wrong picks?", [figure], WRONG_PICKS_CAPTION))
    if summary.findings:
        effects = finding_table(summary.findings)
        parts.append(table_section("Tested effects", effects, FINDINGS_CAPTION))
    parts.append(table_section("Scores", score_table(summary.results), "Means with 95% intervals."))
    return parts + notes_section(summary.notes)
