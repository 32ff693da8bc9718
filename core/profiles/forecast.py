"""How many model calls profiles and policies will take."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..domain import Catalogue, EngineSpec, Profile, Workload
from ..engines import workload
from .mapping.design import CALLS
from .methods import METHODS
from .recipe import Recipe

_STAGES = ("extract", "consolidate", "form", "plan", "perturb", "probe")


@dataclass(frozen=True, slots=True)
class Need:
    """One piece of work, from `calls` up to `most`: none if it is stored.

    Needs with the same `key` are the same calls, which are paid for once.
    """

    purpose: str
    about: Hashable
    calls: int
    most: int = 0
    window: int = 0

    @property
    def key(self) -> Hashable:
        return self.purpose, self.about


def profile_needs(recipe: Recipe, user: str, stored: bool) -> Iterator[Need]:
    source, window = METHODS[recipe.base].source, recipe.settings.window
    calls = int(not stored)
    if source == "apg":
        for number in range(recipe.settings.passes):
            yield Need("extract", (user, recipe.extraction, number), calls, window=window)
        yield Need("consolidate", (user, recipe.traits), calls, window=window)
    elif source in ("recagent", "agent4rec"):
        yield Need("form", (user, recipe.traits), calls, window=window)


def policy_needs(
    recipe: Recipe,
    user: str,
    profile: Profile | None,
    tasks: Sequence[str],
    stored: Collection[str],
) -> Iterator[Need]:
    """`stored` has those of the tasks whose policy is. A profile yet to be built may be full."""
    settings = recipe.settings
    size = len(profile.traits) if profile else settings.max_traits
    traits = profile.id if profile and profile.parent else (user, recipe.traits)
    yield Need("perturb", (traits, recipe.prompts("perturb")), size * bool(tasks and not stored))
    first, most = settings.probe_counts(deterministic=False)
    joint, reruns = settings.is_joint(False), settings.unchanged_runs(False)
    for task in tasks:
        each = (CALLS if joint else size + reruns) * (task not in stored)
        yield Need("probe", (traits, recipe.probing(task)), each * first, each * most)


def cheapest(needs: Iterable[Need]) -> dict[Hashable, Need]:
    """Each piece of work once. What one method has stored costs the others nothing."""
    dearest_first = sorted(needs, key=lambda need: (need.calls, need.most), reverse=True)
    return {need.key: need for need in dearest_first}


def forecast(
    spec: EngineSpec, catalogue: Catalogue, needs: Mapping[str, Sequence[Need]]
) -> list[Workload]:
    """The `needs` of each method, added up by stage and by the methods that share them."""
    sharers: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for method, own in needs.items():
        for need in own:
            sharers[need.key][method] = None
    least = cheapest(need for own in needs.values() for need in own)
    groups: dict[tuple[str, tuple[str, ...], int], list[Need]] = defaultdict(list)
    for key, methods in sharers.items():
        if (need := least[key]).calls:
            groups[need.purpose, tuple(methods), need.window].append(need)
    loads = []
    for (purpose, names, window), group in groups.items():
        calls, most = sum(need.calls for need in group), sum(need.most for need in group)
        load = workload(spec, purpose, calls, most, catalogue=catalogue, window=window)
        loads.append(replace(load, methods=names))
    return sorted(loads, key=lambda load: _STAGES.index(load.purpose))
