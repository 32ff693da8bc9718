"""Checks on a cohort's profiles, and the queue of traits that need a person's look."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Check a cohort's profiles, and list the traits that need a look, worst first.",
    question="Are these profiles right?",
    spec="spec:AuditSpec",
    job="job:AuditJob",
    summary="results:AuditSummary",
    sections="sections:sections",
    page="audit",
)
