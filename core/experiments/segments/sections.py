"""Segments, laid out: the map of users, each segment's score, and a portrait of each."""

from functools import partial
from typing import Any

from ...charts.sections import (
    Block,
    Chart,
    Lead,
    Part,
    Section,
    Slot,
    Switch,
    Table,
    View,
    choice,
    page_only,
)
from ...domain.wording import count
from ...workspace.results import Results
from .figures import scores_figure, user_map
from .results import Segment, SegmentsSummary
from .stored import as_cohort, groupable_methods, segments_of_run
from .tables import marks_table, members_table, segments_table
from .verdict import score_note, source_note, stability_note


def sections(results: Results[Any, SegmentsSummary]) -> list[Part]:
    """Lay out the segments. The terminal prints only their table."""
    summary = results.summary
    if not summary.segments:
        return []
    colours = {"segment": "By segment"}
    if summary.test:
        colours["score"] = "By score"
    portraits = {
        segment.id: View(segment.name, partial(_portrait, segment), in_terminal=False)
        for segment in summary.segments
    }
    members = Table("segment-members", partial(members_table, summary), "All users", folded=True)
    return [
        Section("", [Lead(summary.verdict)]),
        choice("colour", "Colour", colours, partial(_overview, summary)),
        _all_segments(summary),
        Switch("segment", portraits),
        page_only(Section("", [members])),
        Section("", [_as_cohort(results)], on_page=False),
    ]


def segments_beside(results: Results[Any, Any]) -> list[Part]:
    """Say who the users of another kind of run are, if they are enough to group."""
    run = results.run
    if not (run and groupable_methods(run)):
        return []
    found = segments_of_run(results.workspace, run.id)
    if found.structure.verdict == "untested":
        return []
    if not found.structure.real:
        return [Section("Segments", [found.verdict, stability_note(found)])]
    summary = SegmentsSummary.model_validate(results.names.stored(found.to_json()))
    opening = Section("Segments", [summary.verdict, _map(summary, by_score=False)])
    return [opening, Section("", [score_note(summary)]), _all_segments(summary)]


def _as_cohort(results: Results[Any, SegmentsSummary]) -> str:
    assert results.run, "segments have no preview"
    cohort = as_cohort(results.run, results.summary, results.summary.segments[0])
    return f"To run anything on one segment, add an option such as --cohort {cohort}"


def _overview(summary: SegmentsSummary, colour: str) -> list[Part]:
    scores: list[Block] = [score_note(summary)]
    if summary.test:
        scores.insert(0, Chart("segment-scores", partial(scores_figure, summary)))
    return [
        Section("Segments", [_map(summary, by_score=colour == "score")], narrow=True),
        Section("Scores by segment", scores, narrow=True),
    ]


def _map(summary: SegmentsSummary, by_score: bool) -> Chart:
    figure = partial(user_map, summary, by_score=by_score)
    return Chart("user-map", figure, "Users with alike tastes lie together.")


def _all_segments(summary: SegmentsSummary) -> Section:
    table = Table("segments", partial(segments_table, summary), "All segments", folded=True)
    return Section("", [table, f"{source_note(summary)} {stability_note(summary)}"])


def _portrait(segment: Segment) -> list[Part]:
    facts = [count(len(segment.users), "user")]
    if segment.score:
        facts.append(f"their agents find {segment.score}")
    if segment.stability is not None:
        facts.append(f"stability {segment.stability:.2f}")
    typical = f"A typical member is user {segment.users[0]}: {'. '.join(segment.example)}."
    parts: list[Part] = [Section(segment.name, [typical], " · ".join(facts))]
    for heading, marks in (("Taste", segment.marks), ("Item", segment.items)):
        table = Table(f"{heading.lower()}s", partial(marks_table, marks, heading))
        blocks: list[Block] = [table] if marks else ["None stands out."]
        parts.append(Section(f"{heading}s that set them apart", blocks, narrow=True))
    return [*parts, Section("", [Slot("use-segment", segment)])]
