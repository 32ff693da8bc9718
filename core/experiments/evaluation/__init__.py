"""Methods scored against what people really chose, beside the references."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Score methods against held-out events, with intervals and paired tests.",
    question="Which method is best, and is the gap real?",
    spec="spec:EvaluationSpec",
    job="job:EvaluationJob",
    summary="job:EvaluationSummary",
    sections="sections:sections",
    page="evaluate",
)
