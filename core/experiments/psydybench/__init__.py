"""PsyDyBench (Vaid & Whillans 2026): do personas vary from day to day as people do?"""

from ...runs.kinds import RunKind

KIND = RunKind(
    package=__name__,
    purpose="Seed personas, write their days, have each engine rate them, and score the ratings.",
    question="Do personas vary over time as people do?",
    spec="spec:DynamicsSpec",
    job="job:DynamicsJob",
    summary="results:DynamicsSummary",
    sections="sections:sections",
    page="dynamics",
)
