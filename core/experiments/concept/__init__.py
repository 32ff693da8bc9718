"""A concept test: who would choose an item that the log lacks, and how far to trust the answer."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Offer new items to a cohort's agents, and say which segments choose them.",
    question="Who would want a new item?",
    spec="spec:ConceptSpec",
    job="job:ConceptJob",
    summary="results:ConceptSummary",
    sections="sections:sections",
    page="segments",
    address={"view": "new-item"},
    needs_many="A concept test finds which kinds of user want an item",
)
