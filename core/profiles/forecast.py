"""Counting the model calls that profiles and policies will take, for a cost estimate."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..domain import Catalogue, EngineSpec, Profile, Step, Wording, Workload
from ..engines import workload
from .mapping.design import CALLS
from .methods import Method
from .settings import ProfileSettings

_STAGES = ("extract", "consolidate", "form", "plan", "perturb", "probe")


@dataclass(frozen=True)
class StageKeys:
    """For each stage of a method, a key made of everything that the stage's prompts depend on.

    Two methods with the same key for a stage make the same calls, which are paid for only once.
    """

    method: Method
    settings: ProfileSettings
    wording: Wording
    paths: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, method: Method, settings: ProfileSettings) -> "StageKeys":
        """Make the keys of a method, with a named method's edits applied."""
        edits = method.edits
        if edits is None:
            return cls(method, settings, Wording())
        return cls(method, edits.applied_to(settings), edits.wording, edits.paths)

    def prompts(self, *names: str) -> Wording:
        """Identify these prompts by the method's edits to them, and to their shared opening."""
        own = (pair for pair in self.wording.replaced if pair[0] in (*names, "shared"))
        return Wording(tuple(sorted(own)))

    @property
    def extraction(self) -> Hashable:
        """The key of an extraction pass."""
        return self.settings.window, self.settings.standouts, self.prompts("extract")

    @property
    def traits(self) -> Hashable:
        """The key of the finished profile."""
        source = self.method.source
        settings = self.settings
        if source == "none":
            return source, self.prompts(source)
        if source != "apg":
            return source, settings.window, settings.standouts, self.prompts(source)
        return self.extraction, settings.passes, settings.max_traits, self.prompts("consolidate")

    def plans(self, task: str) -> bool:
        """Whether the model is asked to plan the task's decision path."""
        generated = self.settings.path == "generated" and task not in self.paths
        return generated and bool(self.method.guidance)

    def path(self, task: str) -> Hashable:
        """The key of the task's decision path."""
        if self.plans(task):
            return task, self.prompts("plan")
        return task, self.paths.get(task)

    def probing(self, task: str) -> Hashable:
        """The key of the probes that map traits to the task's steps."""
        settings = self.settings.model_dump_json(exclude={"path"})
        return self.path(task), settings, self.prompts("perturb", "decide")

    def deciding(self, task: str) -> Hashable:
        """The key of the agent's decisions. References and supplied profiles share none."""
        method = self.method
        if method.kind not in ("built-in", "named"):
            return method.name
        guided = {"": None, "path": self.path(task), "policy": self.probing(task)}
        return method.base, self.traits, guided[method.guidance], self.prompts("decide")


@dataclass(frozen=True, slots=True)
class PlannedCalls:
    """The model calls for one piece of work: at least `calls`, and up to `most`.

    Work that is stored already has no calls. `subject` says which piece of its `purpose` it is.
    """

    purpose: str
    subject: Hashable
    calls: int
    most: int = 0
    window: int = 0

    @property
    def key(self) -> Hashable:
        """What identifies the work, whichever method needs it."""
        return self.purpose, self.subject


def profile_calls(keys: StageKeys, user: str, stored: bool) -> Iterator[PlannedCalls]:
    """List the calls that build a user's profile."""
    source = keys.method.source
    window = keys.settings.window + keys.settings.standouts
    calls = 0 if stored else 1
    if source == "apg":
        for number in range(keys.settings.passes):
            yield PlannedCalls("extract", (user, keys.extraction, number), calls, window=window)
        yield PlannedCalls("consolidate", (user, keys.traits), calls, window=window)
    elif source in ("recagent", "agent4rec"):
        yield PlannedCalls("form", (user, keys.traits), calls, window=window)


def policy_calls(
    keys: StageKeys,
    user: str,
    profile: Profile | None,
    tasks: Sequence[str],
    stored: Collection[str],
) -> Iterator[PlannedCalls]:
    """List the calls that build a user's policies. `stored` names the tasks that have one.

    A profile that is not built yet is assumed to have as many traits as the settings allow.
    """
    settings = keys.settings
    size = len(profile.traits) if profile else settings.max_traits
    traits = profile.id if profile and profile.parent else (user, keys.traits)
    negations = size if tasks and not stored else 0
    yield PlannedCalls("perturb", (traits, keys.prompts("perturb")), negations)
    first, most = settings.probe_counts(deterministic=False)
    if settings.is_joint(deterministic=False):
        per_probe = CALLS
    else:
        per_probe = size + settings.unchanged_runs(deterministic=False)
    for task in tasks:
        each = 0 if task in stored else per_probe
        yield PlannedCalls("probe", (traits, keys.probing(task)), each * first, each * most)


def cheapest(planned: Iterable[PlannedCalls]) -> dict[Hashable, PlannedCalls]:
    """Keep the cheapest plan for each piece of work: what one method stored is free to others."""
    dearest_first = sorted(planned, key=lambda work: (work.calls, work.most), reverse=True)
    return {work.key: work for work in dearest_first}


def forecast(
    spec: EngineSpec, catalogue: Catalogue, by_method: Mapping[str, Sequence[PlannedCalls]]
) -> list[Workload]:
    """Add up the methods' planned calls, by stage and by the methods that share them."""
    sharers: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for method, planned in by_method.items():
        for work in planned:
            sharers[work.key][method] = None
    least = cheapest(work for planned in by_method.values() for work in planned)
    groups: dict[tuple[str, tuple[str, ...], int], list[PlannedCalls]] = defaultdict(list)
    for key, methods in sharers.items():
        work = least[key]
        if work.calls:
            groups[work.purpose, tuple(methods), work.window].append(work)
    loads = []
    for (purpose, names, window), group in groups.items():
        calls = sum(work.calls for work in group)
        most = sum(work.most for work in group)
        load = workload(spec, purpose, calls, most, catalogue=catalogue, window=window)
        loads.append(replace(load, methods=names))
    return sorted(loads, key=lambda load: _STAGES.index(load.purpose))
