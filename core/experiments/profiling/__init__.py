"""Building some users' profiles as a run, so that paid ones can be capped and resumed."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Build one user's profile, and test which trait drives which step of a decision.",
    question="Where did these traits come from?",
    spec="spec:ProfileSpec",
    job="job:ProfileJob",
    summary="results:ProfileSummary",
    sections="sections:sections",
    page="profile",
)
