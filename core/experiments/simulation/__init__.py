"""Simulated A/B tests: agents browse recommenders, and every gap is checked against real data."""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose=(
        "Let agents browse two or more recommenders, and check their preference against real data."
    ),
    question="Which recommender would they prefer, and does reality agree?",
    spec="spec:SimulationSpec",
    job="job:SimulationJob",
    summary="results:SimulationSummary",
    sections="sections:sections",
    page="simulate",
    needs_many="A simulation trains recommenders on many users",
)
