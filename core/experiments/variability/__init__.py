"""Do agents' ratings vary as their users' real ones do?"""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Compare how agents' ratings vary with how their users' real ones do.",
    question="Do agents' ratings vary as their users' do?",
    spec="spec:VariabilitySpec",
    job="job:VariabilityJob",
    summary="results:VariabilitySummary",
    sections="sections:sections",
    page="dynamics",
    address={"view": "variability"},
    needs_many="Rating variability splits ratings between users and within them",
)
