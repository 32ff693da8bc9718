"""Segments in a report."""

from typing import Any

from ...charts.sections import Section
from ...workspace.results import Results
from .figures import scores_figure, user_map
from .results import Segment, SegmentsSummary
from .tables import marks_table, segments_table
from .verdict import score_note, source_note, stability_note


def sections(results: Results[Any, SegmentsSummary]) -> list[Section]:
    summary = results.summary
    if not summary.segments:
        return []
    found = [overview(summary)]
    if summary.test:
        found += [Section("Scores by segment", [scores_figure(summary)])]
    return found + [_portrait(segment) for segment in summary.segments]


def overview(summary: SegmentsSummary, opening: str = "") -> Section:
    about = f"{opening} {source_note(summary)} Users with alike tastes lie together."
    notes = f"{stability_note(summary)} {score_note(summary)}"
    return Section("Segments", [user_map(summary), segments_table(summary), notes], about.strip())


def _portrait(segment: Segment) -> Section:
    tables = marks_table(segment.marks, "Taste"), marks_table(segment.items, "Item")
    typical = f"A typical member is user {segment.users[0]}: {'. '.join(segment.example)}."
    return Section(segment.name, [*(t for t in tables if len(t)), typical], folded=True)
