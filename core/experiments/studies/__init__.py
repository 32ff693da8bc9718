"""The paper's studies: one evaluation under several conditions."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose=(
        "Vary one thing, such as position, popularity or history length, and see what it does."
    ),
    question="Does it survive position, popularity, short histories?",
    spec="spec:StudySpec",
    job="job:StudyJob",
    summary="results:StudySummary",
    sections="sections:sections",
    page="bias",
    needs_many="A study measures an effect over many users",
)
