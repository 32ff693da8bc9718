"""Jobs, which do the work of runs: what every job offers, and the base for one over a cohort."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from ..datasets import Dataset
from ..domain import EngineSpec, Result, Unavailable, Workload, choose
from ..engines import Engine
from ..llm import CostEstimate
from ..profiles import Method, ProfileSettings
from ..tasks import Setting
from .cohort import Cohort, Population, Tested
from .context import RunContext
from .kinds import kind_named
from .methods.agents import Agents
from .methods.own_methods import wants_model
from .methods.own_model import assumed_workload
from .scoring.design import Design
from .spec import RunSpec, SharedSettings

Spec = TypeVar("Spec", bound=RunSpec)
Unit = TypeVar("Unit", bound=Result)
Summary = TypeVar("Summary", bound=Result, covariant=True)


class Job(Protocol[Unit, Summary]):
    """A run's work, cut into independent units that can be stored, retried and resumed.

    A job is made from its spec and a `RunContext`. `done` maps a unit's name to its result.
    """

    @property
    def unit_model(self) -> type[Unit]:
        """The model that a stored unit is read back as."""

    @property
    def title(self) -> str:
        """What lists of runs call this one."""

    @property
    def engines(self) -> Sequence[EngineSpec]:
        """Every engine that the run uses."""

    def units(self, done: Mapping[str, Unit]) -> Sequence[str]:
        """Name the units known so far. It is asked again when they are done, and may add more."""

    def work(self, unit: str) -> Unit:
        """Do one unit. With a paid engine, several threads call this at once."""

    def summarise(self, done: Mapping[str, Unit]) -> Summary:
        """Compute the results, from all units or from those that an unfinished run has."""

    def workloads(self, done: Mapping[str, Unit]) -> Sequence[Workload]:
        """Count the model calls that are still to be made."""


class _CohortSettings(SharedSettings):
    """The fields that `CohortJob` reads from a spec of any kind."""

    users: int
    cohort: Cohort = "everyone"


class CohortJob(ABC, Generic[Spec, Unit, Summary]):
    """The base of a `Job` that draws a cohort of users, and has one unit of work for each.

    A subclass sets `unit_model`, and writes `title`, `work` and `summarise`. If its agents make
    decisions, it adds their calls to `workloads`.

    The spec needs the fields `users` and `profile`. These are used if it has them: `cohort`,
    `seed`, `method` or `methods`, `engine` or `engines`, `profile_engine` and `tasks`.
    """

    unit_model: type[Unit]

    def __init__(
        self,
        spec: Spec,
        context: RunContext,
        *,
        methods: Iterable[str] | None = None,
        tasks: Iterable[str] | None = None,
        qualify_for: Iterable[Setting] = (),
        min_train: int = 1,
    ) -> None:
        """Check the methods and draw the cohort.

        `methods` and `tasks` replace the spec's. The cohort `qualified` is drawn from users who
        have enough held-out events to `qualify_for` some settings. Every cohort's users have at
        least `min_train` training events.
        """
        shared = _CohortSettings.model_validate(spec, from_attributes=True)
        self.spec = spec
        self.context = context
        self.dataset = context.dataset
        self.seed = shared.profile.seed if shared.seed is None else shared.seed
        self.tasks = list(dict.fromkeys(shared.tasks if tasks is None else tasks))
        self.methods = self._resolve(shared.named_methods if methods is None else methods)
        self.engines = list(shared.agent_engines)
        if shared.profile_engine:
            self.engines.append(shared.profile_engine)
        self.engines = list(dict.fromkeys(self.engines))
        self._shared = shared
        self._qualify_for = tuple(dict.fromkeys(qualify_for))
        self._min_train = min_train
        self.cohort = context.cohort(self.draw)

    @property
    @abstractmethod
    def title(self) -> str:
        """What lists of runs call this one."""

    @abstractmethod
    def work(self, unit: str) -> Unit:
        """Do the work for one user, whose id is `unit`."""

    @abstractmethod
    def summarise(self, done: Mapping[str, Unit]) -> Summary:
        """Compute the results from the users who are done."""

    def units(self, done: Mapping[str, Unit]) -> Sequence[str]:
        """Name the units, which are the cohort's users."""
        return self.cohort

    def workloads(self, done: Mapping[str, Unit]) -> Sequence[Workload]:
        """Count the model calls that are still to be made: by default, only for profiles."""
        return self.profile_workloads(self.remaining(done))

    @staticmethod
    def accepts(method: Method) -> bool:
        """Whether this kind of run can use the method. By default it can use any."""
        return True

    @classmethod
    def method_names(cls, context: RunContext) -> list[str]:
        """List the methods that this kind of run can use, other than Python functions."""
        return [name for name in context.method_names() if cls.accepts(context.method(name))]

    @cached_property
    def population(self) -> Population:
        """The users whom the cohort is drawn from."""
        rule = self._shared.cohort
        return Population.of(self.dataset, rule, self.seed, self._qualify_for, self._min_train)

    @cached_property
    def preferred_users(self) -> set[str]:
        """The users who are drawn first: those who have a profile in every imported set."""
        store = self.context.store
        fingerprint = self.dataset.fingerprint
        sets = [set(store.members(fingerprint, name)) for name in self._imported]
        return set.intersection(*sets) if sets else set()

    @property
    def preferred_names(self) -> list[str]:
        """What results call the source of the `preferred_users`."""
        return self._imported if self.preferred_users else []

    def draw(self) -> list[str]:
        """Draw the cohort. A stored run keeps the users that it began with, and skips this."""
        return self.population.draw(self._shared.users, first=self.preferred_users)

    def remaining(self, done: Collection[str]) -> list[str]:
        """List the users who are still to do."""
        return [user for user in self.cohort if user not in done]

    def tested(self, users: Collection[str]) -> Tested:
        """Describe who was tested, for a result that covers these users."""
        return self.population.tested(users, self.preferred_names)

    @property
    def most_users(self) -> int:
        """The largest cohort that a plan for a budget may suggest."""
        return len(self.population.order)

    def agents(self, engine: EngineSpec | None = None) -> Agents:
        """Get what makes the methods' agents and decisions, by default on the first engine."""
        shared = self._shared
        engine = engine or self.engines[0]
        return Agents(self.context, engine, shared.profile_engine, shared.profile, self.seed)

    @property
    def pacing_engine(self) -> Engine:
        """The engine whose `map` runs a unit's parts: a paid one, which runs them in parallel."""
        return self.context.engine(max(self.engines, key=lambda engine: engine.paid))

    @property
    def builders(self) -> Sequence[EngineSpec]:
        """The engines that build the profiles."""
        if self._shared.profile_engine:
            return [self._shared.profile_engine]
        return list(dict.fromkeys(self._shared.agent_engines))

    def profile_workloads(
        self, users: Sequence[str], variants: Sequence[ProfileSettings] = ()
    ) -> list[Workload]:
        """Count the model calls for the users' profiles and policies that are not stored yet.

        They are built with the spec's profile settings, or once with each of the `variants`.
        """
        played = [method for method in self.methods if method.uses_engine]
        names = [method.base if method.kind == "reference" else method.name for method in played]
        loads = []
        for builder in self.builders:
            for settings in variants or [self._shared.profile]:
                profiler = self.context.profiler(builder, settings)
                loads += profiler.workloads(builder, users, names, self.tasks)
            for method in filter(wants_model, (method.name for method in self.methods)):
                loads.append(assumed_workload(method, builder, len(users) * max(1, len(variants))))
        return loads

    @property
    def _imported(self) -> list[str]:
        return [method.name for method in self.methods if method.kind == "imported"]

    def _resolve(self, names: Iterable[str]) -> list[Method]:
        """Resolve names to methods, refusing any that is unknown or of no use to this run."""
        methods = [self.context.method(name) for name in names]
        known = self.method_names(self.context)
        for method in methods:
            if not (method.kind == "python" and self.accepts(method)):
                choose("method", method.name, known)
        return methods


def require_users(kind: str, dataset: Dataset | None) -> None:
    """Raise `Unavailable` if the kind of run needs many users, and the dataset has only one."""
    why = kind_named(kind).needs_many
    if why and dataset and dataset.one_person:
        raise Unavailable(
            f"{why}, and '{dataset.name}' is one person's history. Choose a dataset of many "
            "users, such as movielens-small."
        )


def make_job(spec: RunSpec, context: RunContext) -> Job:
    """Check a spec against the context's data, and return its work, not yet started."""
    dataset = context.dataset if context.has_dataset else None
    require_users(spec.kind, dataset)
    job: Job = kind_named(spec.kind).job_class(spec.on(dataset), context)
    return job


def sized(
    expected: CostEstimate, spec: RunSpec, job: Job[Unit, Summary], context: RunContext
) -> CostEstimate:
    """Add a run's size to its cost estimate, so that a plan can scale the run to a budget."""
    if not (expected.most_calls and context.users):
        return expected
    eligible = job.most_users if isinstance(job, CohortJob) else len(context.dataset.train_counts)
    runs = spec.runs if isinstance(spec, Design) else 0
    return replace(expected, users=len(context.users), eligible=eligible, runs=runs)
