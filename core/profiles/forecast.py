"""How many model calls profiles and policies will take."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..domain import Catalogue, EngineSpec, Workload
from ..engines import workload
from .design import CALLS
from .methods import METHODS
from .settings import ProfileSettings


def forecast(
    spec: EngineSpec,
    catalogue: Catalogue,
    settings: ProfileSettings,
    unbuilt: Sequence[str],
    unmapped: Sequence[tuple[int, int]],
    unplanned: int,
    methods: Sequence[str] = (),
) -> list[Workload]:
    """`unbuilt` names the source of each missing profile, `unmapped` gives (traits, tasks) for
    each profile that lacks policies, and `unplanned` counts the paths still to generate. Each
    load names those of the built-in `methods` that need it."""
    first, most = settings.probe_counts(deterministic=False)
    reruns = settings.unchanged_runs(deterministic=False)
    joint = settings.is_joint(deterministic=False)
    per_probe = sum((CALLS if joint else traits + reruns) * tasks for traits, tasks in unmapped)
    merges = unbuilt.count("apg")

    def load(purpose: str, needed_by: Iterable[str], calls: int, most: int = 0) -> Workload:
        work = workload(spec, purpose, calls, most, catalogue=catalogue, window=settings.window)
        return replace(work, methods=tuple(needed_by))

    with_traits = [m for m in methods if METHODS[m].source == "apg"]
    with_policy = [m for m in methods if METHODS[m].guidance == "policy"]
    planned = [
        load("extract", with_traits, merges * settings.passes),
        load("consolidate", with_traits, merges),
        *(load("form", [form], unbuilt.count(form)) for form in ("recagent", "agent4rec")),
        load("plan", (m for m in methods if METHODS[m].guidance), unplanned),
        load("perturb", with_policy, sum(traits for traits, _ in unmapped)),
        load("probe", with_policy, per_probe * first, per_probe * most),
    ]
    return [work for work in planned if work.calls]
