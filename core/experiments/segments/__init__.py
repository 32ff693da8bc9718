"""Grouping a cohort by its profiles into named segments."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Group users into named segments by their profiles, and score each segment's agents.",
    question="What kinds of user are there?",
    spec="spec:SegmentsSpec",
    job="job:SegmentsJob",
    summary="results:SegmentsSummary",
    sections="sections:sections",
    page="segments",
    needs_many="Segments are groups of users who are alike",
)
