"""Simulated A/B tests: agents browse recommenders, and every gap is checked against real data."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Compare recommenders with a baseline, by your log and by agents who browse them.",
    question="Should you ship it?",
    spec="spec:SimulationSpec",
    job="job:SimulationJob",
    summary="results:SimulationSummary",
    sections="sections:sections",
    page="simulate",
    needs_many="A simulation trains recommenders on many users",
)
