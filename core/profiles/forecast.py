"""How many model calls profiles and policies will take."""

from collections.abc import Sequence

from ..domain import EngineSpec, Workload
from .settings import ProfileSettings


def forecast(
    spec: EngineSpec,
    settings: ProfileSettings,
    unbuilt: Sequence[str],
    unmapped: Sequence[tuple[int, int]],
    unplanned: int,
) -> list[Workload]:
    """`unbuilt` names the source of each missing profile, `unmapped` gives (traits, tasks) for
    each profile that lacks policies, and `unplanned` counts the paths still to generate."""
    from ..engines.prompted import workload

    first, most = settings.probe_counts(deterministic=False)
    reruns = settings.unchanged_runs(deterministic=False)
    per_probe = sum((traits + reruns) * tasks for traits, tasks in unmapped)
    merges = unbuilt.count("apg")
    planned = [
        workload(spec, "extract", merges * settings.passes),
        workload(spec, "consolidate", merges),
        workload(spec, "form", unbuilt.count("recagent") + unbuilt.count("agent4rec")),
        workload(spec, "plan", unplanned),
        workload(spec, "perturb", sum(traits for traits, _ in unmapped)),
        workload(spec, "probe", per_probe * first, per_probe * most),
    ]
    return [load for load in planned if load.calls]
