"""How many model calls profiles and policies will take."""

from collections.abc import Sequence
from functools import partial

from ..domain import Catalogue, EngineSpec, Workload
from ..engines import workload
from .design import CALLS
from .settings import ProfileSettings


def forecast(
    spec: EngineSpec,
    catalogue: Catalogue,
    settings: ProfileSettings,
    unbuilt: Sequence[str],
    unmapped: Sequence[tuple[int, int]],
    unplanned: int,
) -> list[Workload]:
    """`unbuilt` names the source of each missing profile, `unmapped` gives (traits, tasks) for
    each profile that lacks policies, and `unplanned` counts the paths still to generate."""
    first, most = settings.probe_counts(deterministic=False)
    reruns = settings.unchanged_runs(deterministic=False)
    joint = settings.is_joint(deterministic=False)
    per_probe = sum((CALLS if joint else traits + reruns) * tasks for traits, tasks in unmapped)
    merges = unbuilt.count("apg")
    load = partial(workload, spec, catalogue=catalogue, window=settings.window)
    planned = [
        load("extract", merges * settings.passes),
        load("consolidate", merges),
        load("form", unbuilt.count("recagent") + unbuilt.count("agent4rec")),
        load("plan", unplanned),
        load("perturb", sum(traits for traits, _ in unmapped)),
        load("probe", per_probe * first, per_probe * most),
    ]
    return [work for work in planned if work.calls]
