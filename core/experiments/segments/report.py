"""Segments in a report."""

from ...charts.section import Block, Section
from .figures import scores_figure, user_map
from .results import Segment, SegmentsSummary
from .tables import marks_table, segments_table
from .verdict import score_note, source_note, stability_note


def sections(summary: SegmentsSummary) -> list[Section]:
    if not summary.segments:
        return []
    about = f"{source_note(summary)} Users with alike tastes lie together."
    blocks: list[Block] = [user_map(summary), segments_table(summary), stability_note(summary)]
    found = [Section("Segments", blocks, about)]
    if summary.test:
        found += [Section("Scores by segment", [scores_figure(summary)], score_note(summary))]
    return found + [_portrait(segment) for segment in summary.segments]


def _portrait(segment: Segment) -> Section:
    tables = marks_table(segment.marks, "Taste"), marks_table(segment.items, "Item")
    typical = f"A typical member is user {segment.users[0]}: {'. '.join(segment.example)}."
    return Section(segment.name, [*(t for t in tables if len(t)), typical], folded=True)
