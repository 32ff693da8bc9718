"""All of a simulated A/B test's figures and tables, for reports and notebooks."""

from typing import Any

from ...charts.sections import Section
from ...workspace.results import Results
from ..evaluation.report import notes_section, table_section
from .figures import gaps_figure, rounds_figure, scores_figure, segments_figure
from .results import SimulationSummary
from .tables import gap_table, ordered_gaps, score_table, segment_table

CAPTIONS = {
    "gaps": "Right of the dotted line, the one named first is ahead. Bars are 95% intervals.",
    "pairs": (
        "Each gap is over the same users in both arms, and is clear where its 95% interval leaves "
        "out zero. Pairs are judged one by one, so about one in twenty equal pairs looks different."
    ),
    "scores": (
        "Means per session, with 95% intervals. Satisfaction is the agent's own score, from 0 to "
        "1, of what it was shown. Popularity is the percentile of those items. A log can't show "
        "when people would leave, so pages seen are unchecked."
    ),
    "rounds": "Each round is a new session, in which the agent remembers the earlier ones.",
}


def segments_caption(summary: SimulationSummary) -> str:
    loose = summary.by_segment and not summary.by_segment.distinct
    return (
        "Users are grouped by their profiles. Bars are 95% intervals. With many small groups, "
        "some gaps are luck."
    ) + " These users form no distinct groups, so the segments are only slices." * bool(loose)


def sections(results: Results[Any, SimulationSummary]) -> list[Section]:
    summary = results.summary
    if not summary.results:
        return notes_section(summary.notes)
    gaps = gaps_figure(summary, ordered_gaps(summary.reality))
    scores = [*summary.results, *summary.real]
    figure = scores_figure(summary, scores, ("satisfaction", "real", "picks", "pages"))
    parts = [
        Section("Simulated beside real", [gaps], f"{CAPTIONS['gaps']} {summary.caveat}"),
        table_section("Every pair", gap_table(summary), CAPTIONS["pairs"]),
        Section("Each arm", [figure, score_table(summary, scores)], CAPTIONS["scores"]),
    ]
    if summary.by_segment:
        figures = [segments_figure(summary, metric) for metric in ("satisfaction", "real")]
        about = segments_caption(summary)
        parts.append(Section("By segment", [*figures, segment_table(summary)], about))
    if summary.rounds:
        blocks = (rounds_figure(summary, "satisfaction"), score_table(summary, summary.rounds))
        parts.append(Section("By round", blocks, CAPTIONS["rounds"]))
    return parts + notes_section(summary.notes)
