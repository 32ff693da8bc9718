"""The profiler, which turns a user and a method into the persona that an agent reads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

import numpy as np

from ..datasets import Dataset
from ..domain import (
    DocumentStore,
    EngineSpec,
    Event,
    Instance,
    Persona,
    Policy,
    Profile,
    RawTrait,
    Step,
    Trait,
    Unavailable,
    Window,
    Workload,
    choose,
    derive_seed,
    digest,
    latest_events,
    to_json,
)
from ..engines import Engine, Form, TaskContext, reworded
from ..reading import describe_event
from ..tasks import FAMILY, require_task, task_named, usual_task, visible_fields
from ..tasks.instances import no_training_text
from .decision_path import generated_path, template_path
from .extraction import consolidate, extract
from .forecast import PlannedCalls, StageKeys, cheapest, forecast, policy_calls, profile_calls
from .mapping import statistic
from .mapping.counterfactual import map_traits
from .mapping.probes import make_probes
from .methods import AUDITED, METHODS, Method, NamedMethod, named_method, resolve_method
from .settings import ProfileSettings
from .store import (
    MemoryDocuments,
    MemoryStore,
    ProfileStore,
    VersionChain,
    audited_set,
    imported_sets,
)
from .supplied import traits_from_text
from .window import window_of


@dataclass(frozen=True, slots=True)
class Agent:
    """A persona for an engine to play, with the stored profile and policy that it came from."""

    persona: Persona
    profile: Profile
    policy: Policy | None = None


class Profiler:
    """Builds profiles and policies for one dataset, engine and settings, each at most once.

    With `retry`, one that unusable replies left incomplete is built again, as a later version.
    `named` gives the named methods. `depends_on` is called with the name and version of the code
    that policies come from, so that a run can pin it.
    """

    def __init__(
        self,
        dataset: Dataset,
        engine: Engine,
        settings: ProfileSettings | None = None,
        store: ProfileStore | None = None,
        documents: DocumentStore | None = None,
        *,
        retry: bool = False,
        named: Callable[[], Mapping[str, NamedMethod]] = dict,
        depends_on: Callable[[str, str], None] = lambda name, version: None,
    ) -> None:
        self.dataset = dataset
        self.engine = engine
        self.settings = (settings or ProfileSettings()).in_effect(dataset)
        self.store = store or MemoryStore()
        self.documents = documents or MemoryDocuments()
        self._named = named
        self._depends_on = depends_on
        self._versions = VersionChain(retry)
        self._edits: NamedMethod | None = None  # set by `for_method`
        self._contexts: dict[str, TaskContext] = {}
        self._history = lru_cache(maxsize=4)(dataset.history)  # each stage and task reads it
        self._window = lru_cache(maxsize=4)(self._cut_window)  # and each method this

    def methods(self) -> list[str]:
        """List the built-in methods, the dataset's imported sets and the named methods."""
        sets = imported_sets(self.store, self.dataset.fingerprint)
        return list(dict.fromkeys([*METHODS, *sets, *self._named()]))

    def method(self, method: str | Method) -> Method:
        """Resolve a method's name. A `Method` is returned as it is."""
        if isinstance(method, Method):
            return method
        return resolve_method(method, self._named())

    def for_method(self, method: Method) -> "Profiler":
        """Get the profiler that builds for a method, which is this one unless the method is named.

        A named method's profiler has its settings, prompts and paths. It uses the same store, so
        whatever those leave unchanged is built only once.
        """
        edits = method.edits
        if edits is None or edits is self._edits:
            return self
        edited = Profiler(
            self.dataset,
            reworded(self.engine, edits.wording),
            edits.applied_to(self.settings),
            self.store,
            self.documents,
            depends_on=self._depends_on,
        )
        edited._edits = edits
        edited._versions = self._versions
        return edited

    def profile(self, user: str, method: str | Method = "apg") -> Profile:
        """Get the method's profile of the user, building it if none is stored.

        `semantic`, `unmapped` and `apg` share one profile.
        """
        method = self.method(method)
        builder = self.for_method(method)
        stored = builder.stored_profile(user, method)
        if stored:
            return stored
        if not method.source:
            raise Unavailable(f"The profile set '{method.name}' has no profile for user {user}.")
        built = builder._build(user, method.source)
        return self.store.keep(replace(built, id=self._versions.next_id(self.store.find, built.id)))

    def stored_profile(self, user: str, method: str | Method = "apg") -> Profile | None:
        """Find the method's profile of the user without building anything."""
        method = self.method(method)
        fingerprint = self.dataset.fingerprint
        if not method.source:
            choose("method", method.name, self.methods())
            return self.store.member(fingerprint, method.name, user)
        if method.base == AUDITED:
            reviewed = self.store.member(fingerprint, audited_set(self.engine.name), user)
            if reviewed:
                return reviewed
        first = self.for_method(method)._profile_id(user, method.source)
        return self._versions.latest(self.store.find, first)

    def supplied(self, user: str, name: str, text: str) -> Profile:
        """Store a profile that a Python method wrote as text."""
        fingerprint = self.dataset.fingerprint
        key = digest(fingerprint, user, name, text)
        traits = traits_from_text(text)
        return self.store.keep(Profile(key, user, name, fingerprint, "supplied", traits))

    def raw_pool(self, user: str, number: int) -> tuple[RawTrait, ...]:
        """Run one extraction pass on its own, just as `profile` would run it."""
        return self.engine.extract(self.window(user), number=number, seed=self.seed(user))

    def window(self, user: str) -> Window:
        """Get the training events that a profile is built from, as the engine sees them."""
        return self._window(user)

    def path(self, task: str) -> tuple[Step, ...]:
        """Get the task's decision path: a named method's own, the template, or a planned one."""
        if own := self._own_path(task):
            return own
        if self.settings.path == "template":
            return template_path(task)
        return generated_path(
            self.engine, lambda: self.task_context(task), self.documents, self._path_id(task)
        )

    def policy(self, profile: Profile, task: str) -> Policy:
        """Get the policy that says which traits drive which steps, probing if none is stored."""
        stored = self.stored_policy(profile, task)
        if stored:
            return stored
        count = self.settings.probe_counts(self.engine.deterministic)[1]
        probes = [p.question for p in self._probes(profile.user, profile.traits, task, count)]
        policy = map_traits(self.engine, profile.traits, self.path(task), probes, self.settings)
        key = self._versions.next_id(self.store.find_policy, self._policy_id(profile, task))
        return self.store.keep_policy(replace(policy, id=key, profile=profile.id))

    def stored_policy(self, profile: Profile, task: str) -> Policy | None:
        """Find the profile's policy for the task without building anything."""
        if self.settings.is_joint(self.engine.deterministic):
            self._depends_on(statistic.NAME, str(statistic.VERSION))
        return self._versions.latest(self.store.find_policy, self._policy_id(profile, task))

    def cast(self, user: str, method: str | Method, task: str) -> Agent:
        """Make the agent that plays the user in the task, building whatever is not stored."""
        method = self.method(method)
        builder = self.for_method(method)
        profile = builder.profile(user, method)
        if not method.source:  # an imported profile may have come with policies
            agent = agent_of(profile, self.store.policy_of(profile.id, task))
        elif method.guidance == "policy":
            agent = agent_of(profile, builder.policy(profile, task))
        elif method.guidance == "path":
            agent = Agent(Persona(profile.traits, builder.path(task)), profile)
        else:
            agent = agent_of(profile, None)
        return with_prompts(agent, method)

    def workloads(
        self, spec: EngineSpec, users: Sequence[str], methods: Sequence[str], tasks: Sequence[str]
    ) -> list[Workload]:
        """Count the model calls for those profiles and policies that are not stored yet."""
        if not spec.paid:
            return []
        by_method = {}
        for method in map(self.method, methods):
            planned = self.for_method(method)._planned_calls(users, method, tasks)
            if method.edits:  # what its base has stored is in the cache of calls
                base = self._planned_calls(users, METHODS[method.base], tasks)
                least = cheapest([*planned, *base])
                planned = [least[work.key] for work in planned]
            by_method[method.name] = planned
        return forecast(spec, self.dataset, by_method)

    def _planned_calls(
        self, users: Sequence[str], method: Method, tasks: Sequence[str]
    ) -> list[PlannedCalls]:
        if not method.source:
            return []
        keys = StageKeys.of(named_method(self._edits) if self._edits else method, self.settings)
        planned = []
        for task in filter(keys.plans, tasks):
            calls = 0 if self.documents.get("path", self._path_id(task)) else 1
            planned.append(PlannedCalls("plan", keys.path(task), calls))
        for user in users:
            profile = self.stored_profile(user, method)
            if not (profile and profile.parent):  # a reviewed one says nothing of the original
                planned += profile_calls(keys, user, stored=bool(profile))
            if method.guidance == "policy":
                stored = [task for task in tasks if profile and self.stored_policy(profile, task)]
                planned += policy_calls(keys, user, profile, tasks, stored)
        return planned

    def _cut_window(self, user: str) -> Window:
        return window_of(self.dataset, self._train(user), self.settings)

    def _own_path(self, task: str) -> tuple[Step, ...]:
        return self._edits.paths.get(task, ()) if self._edits else ()

    def _build(self, user: str, source: str) -> Profile:
        window = self.window(user)
        settings = self.settings
        profile = Profile(
            id=self._profile_id(user, source),
            user=user,
            method=source,
            dataset=self.dataset.fingerprint,
            engine=self.engine.name,
            traits=(),
            settings=settings.for_traits(),
            window=tuple(event.item.id for event in latest_events(window)),
            standouts=tuple(event.item.id for event in window if event.standout),
        )
        if source != "apg":
            return replace(profile, traits=self._baseline(source, window, self.seed(user)))
        pools, invalid = extract(self.engine, window, passes=settings.passes, seed=self.seed(user))
        family = self.family_context()
        merged = consolidate(self.engine, pools, window, family, limit=settings.max_traits)
        return replace(
            profile, traits=merged.traits, raw_pools=pools, dropped=merged.dropped, invalid=invalid
        )

    def _baseline(self, source: str, window: Sequence[Event], seed: int) -> tuple[Trait, ...]:
        if source == "none":
            return ()
        if source == "recent":
            return tuple(
                Trait(f"t{n}", describe_event(event, self.dataset.scale), evidence=(event.item.id,))
                for n, event in enumerate(window, 1)
            )
        return self.engine.fill_form(cast(Form, source), window, seed=seed)

    def _train(self, user: str) -> tuple[Event, ...]:
        history = self._history(user)
        if not history.train:
            raise Unavailable(no_training_text(self.dataset, user))
        return history.train

    def _probes(self, user: str, traits: Sequence[Trait], task: str, count: int) -> list[Instance]:
        require_task(self.dataset, task, scored=False)
        settings = self.settings
        return make_probes(
            self.dataset,
            self._train(user),
            traits,
            user=user,
            task=task,
            count=count,
            within=2 if settings.is_joint(self.engine.deterministic) else 3,
            window=settings.window,
            seed=settings.seed,
            fields=visible_fields(self.dataset, task, settings.fields, settings.hide_titles),
        )

    def task_context(self, task: str) -> TaskContext:
        """Describe a task with one example, the same for all users so that providers cache it."""
        if task not in self._contexts:
            counts = np.minimum(self.dataset.train_counts, 5)
            [user] = self.dataset.user_ids([int(counts.argmax())])
            plain = Profiler(
                self.dataset, self.engine, ProfileSettings(hide_titles=self.settings.hide_titles)
            )
            [example] = plain._probes(user, (), task, 1)
            self._contexts[task] = TaskContext(task, task_named(task).description, example)
        return self._contexts[task]

    def family_context(self) -> TaskContext:
        """Describe recommendation tasks in general, which consolidation selects traits for."""
        usual = self.task_context(usual_task(self.dataset))
        return replace(usual, task="family", description=FAMILY)

    def seed(self, user: str) -> int:
        """Derive the seed for building this user's profile."""
        return derive_seed(self.settings.seed, user)

    def _key(self, *parts: object) -> str:
        dataset = self.dataset
        return digest(dataset.fingerprint, dataset.description, self.engine.identity, *parts)

    def _profile_id(self, user: str, source: str) -> str:
        return self._key(user, source, self.settings.for_traits())

    def _policy_id(self, profile: Profile, task: str) -> str:
        key = self._key(profile.id, task, self.settings.for_policy(self.engine.deterministic))
        if own := self._own_path(task):
            return digest(key, [to_json(step) for step in own])
        return key

    def _path_id(self, task: str) -> str:
        return self._key(task, self.settings.hide_titles)


def agent_of(profile: Profile, policy: Policy | None) -> Agent:
    """Make the agent of a stored profile. With a policy, it decides step by step."""
    if policy is None:
        return Agent(Persona(profile.traits), profile)
    return Agent(Persona(profile.traits, policy.path, policy.attached), profile, policy)


def with_prompts(agent: Agent, method: Method) -> Agent:
    """Give an agent its method's edited prompts, so that whoever asks it to decide uses them."""
    if not (method.edits and method.edits.wording.replaced):
        return agent
    return replace(agent, persona=replace(agent.persona, wording=method.edits.wording))
