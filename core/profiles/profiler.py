"""From a user and a method's name to the persona that the agent reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast as as_type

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
    Workload,
    choose,
    derive_seed,
    digest,
    user_name,
)
from ..engines import Engine, Form, TaskContext
from ..reading import describe_event
from ..tasks import FAMILY, require_task, task_named, usual_task, visible_fields
from .decision_path import generated_path, template_path
from .forecast import Need, forecast, policy_needs, profile_needs
from .lineage import consolidate, extract
from .mapping import statistic
from .mapping.counterfactual import map_traits
from .mapping.probes import make_probes
from .methods import AUDITED, METHODS
from .recipe import Recipe
from .settings import ProfileSettings
from .store import MemoryDocuments, MemoryStore, ProfileStore, audited_set
from .supplied import traits_from_text
from .versions import Versions


@dataclass(frozen=True, slots=True)
class Agent:
    """A persona, with the stored versions that it was made from."""

    persona: Persona
    profile: Profile
    policy: Policy | None = None


class Profiler:
    """Builds profiles and policies for one dataset, engine and settings, each at most once.

    With `mends`, one that unusable replies left incomplete is built again, as a later version.
    `depends_on` is told the name and version of the code that its policies come from.
    """

    def __init__(
        self,
        dataset: Dataset,
        engine: Engine,
        settings: ProfileSettings | None = None,
        store: ProfileStore | None = None,
        documents: DocumentStore | None = None,
        mends: bool = False,
    ) -> None:
        self._versions = Versions(mends)
        self.dataset = dataset
        self.engine = engine
        self.settings = (settings or ProfileSettings()).on(dataset)
        self.store = store or MemoryStore()
        self.documents = documents or MemoryDocuments()
        self.depends_on: Callable[[str, str], None] = lambda name, version: None
        self._contexts: dict[str, TaskContext] = {}

    def methods(self) -> list[str]:
        """The built-in methods, then the dataset's imported sets."""
        return [
            *METHODS,
            *(n for n in self.store.set_names(self.dataset.fingerprint) if ":" not in n),
        ]

    def profile(self, user: str, method: str = "apg") -> Profile:
        """The method's profile of the user. `semantic`, `unmapped` and `apg` share theirs."""
        stored = self.stored_profile(user, method)
        if stored:
            return stored
        if method not in METHODS:
            raise Unavailable(f"The profile set '{method}' has no profile for user {user}.")
        built = self._build(user, METHODS[method].source)
        return self.store.keep(replace(built, id=self._versions.next_id(self.store.find, built.id)))

    def stored_profile(self, user: str, method: str = "apg") -> Profile | None:
        fingerprint = self.dataset.fingerprint
        if method not in METHODS:
            return self.store.member(fingerprint, choose("method", method, self.methods()), user)
        if method == AUDITED:
            reviewed = self.store.member(fingerprint, audited_set(self.engine.name), user)
            if reviewed:
                return reviewed
        first = self._profile_id(user, METHODS[method].source)
        return self._versions.latest(self.store.find, first)

    def supplied(self, user: str, name: str, text: str) -> Profile:
        """Store a profile that came as text, from a user's own method."""
        fingerprint = self.dataset.fingerprint
        key = digest(fingerprint, user, name, text)
        traits = traits_from_text(text)
        return self.store.keep(Profile(key, user, name, fingerprint, "supplied", traits))

    def raw_pool(self, user: str, number: int) -> tuple[RawTrait, ...]:
        """One extraction pass on its own, as `profile` would make it."""
        return self.engine.extract(self.window(user), number=number, seed=self._seed(user))

    def window(self, user: str) -> tuple[Event, ...]:
        """The events that a profile is built from, as the engine sees them."""
        events = self._train(user)[-self.settings.window :]
        if not self.settings.hide_titles:
            return events
        # Descriptions and reviews name the item too.
        return tuple(
            replace(e, item=replace(e.item, title="", description=""), review="") for e in events
        )

    def path(self, task: str) -> tuple[Step, ...]:
        if self.settings.path == "template":
            return template_path(task)
        return generated_path(
            self.engine, lambda: self._context(task), self.documents, self._path_id(task)
        )

    def policy(self, profile: Profile, task: str) -> Policy:
        """Which of the profile's traits drive which steps of the task."""
        stored = self.stored_policy(profile, task)
        if stored:
            return stored
        count = self.settings.probe_counts(self.engine.deterministic)[1]
        probes = [p.question for p in self._probes(profile.user, profile.traits, task, count)]
        policy = map_traits(self.engine, profile.traits, self.path(task), probes, self.settings)
        key = self._versions.next_id(self.store.find_policy, self._policy_id(profile, task))
        return self.store.keep_policy(replace(policy, id=key, profile=profile.id))

    def stored_policy(self, profile: Profile, task: str) -> Policy | None:
        if self.settings.is_joint(self.engine.deterministic):
            self.depends_on(statistic.NAME, str(statistic.VERSION))
        return self._versions.latest(self.store.find_policy, self._policy_id(profile, task))

    def agent(self, user: str, method: str, task: str) -> Agent:
        """What the agent is told when it plays the user in the task."""
        profile = self.profile(user, method)
        if method not in METHODS:
            return agent_of(profile, self.store.policy_of(profile.id, task))
        if METHODS[method].guidance == "policy":
            return agent_of(profile, self.policy(profile, task))
        path = self.path(task) if METHODS[method].guidance == "path" else ()
        return Agent(Persona(profile.traits, path), profile)

    cast = agent  # the released name

    def workloads(
        self, spec: EngineSpec, users: Sequence[str], methods: Sequence[str], tasks: Sequence[str]
    ) -> list[Workload]:
        """The model calls needed for those profiles and policies that are not stored yet."""
        if not spec.paid:
            return []
        needs = {method: self.needs(spec, users, method, tasks) for method in methods}
        return forecast(spec, self.dataset, needs)

    def needs(
        self, spec: EngineSpec, users: Sequence[str], method: str, tasks: Sequence[str]
    ) -> list[Need]:
        if method not in METHODS:
            return []
        recipe = self._recipe(spec, method)
        needs = [
            Need(
                "plan", recipe.path(task), int(not self.documents.get("path", self._path_id(task)))
            )
            for task in filter(recipe.plans, tasks)
        ]
        for user in users:
            profile = self.stored_profile(user, method)
            if not (profile and profile.parent):  # a reviewed one says nothing of the original
                needs += profile_needs(recipe, user, stored=bool(profile))
            if METHODS[method].guidance == "policy":
                stored = [task for task in tasks if profile and self.stored_policy(profile, task)]
                needs += policy_needs(recipe, user, profile, tasks, stored)
        return needs

    def _recipe(self, spec: EngineSpec, method: str) -> Recipe:
        return Recipe.of(method, self.settings, spec)

    def _build(self, user: str, source: str) -> Profile:
        window, settings = self.window(user), self.settings
        profile = Profile(
            id=self._profile_id(user, source),
            user=user,
            method=source,
            dataset=self.dataset.fingerprint,
            engine=self.engine.name,
            traits=(),
            settings=settings.for_traits(),
            window=tuple(event.item.id for event in window),
        )
        if source != "apg":
            return replace(profile, traits=self._baseline(source, window, self._seed(user)))
        pools, invalid = extract(self.engine, window, passes=settings.passes, seed=self._seed(user))
        family = replace(self._context(usual_task(self.dataset)), task="family", description=FAMILY)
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
        return self.engine.fill_form(as_type(Form, source), window, seed=seed)

    def _train(self, user: str) -> tuple[Event, ...]:
        history = self.dataset.history(user)
        if not history.train:
            raise Unavailable(
                f"{user_name(user, capital=True)} has only one event. "
                "A profile is built from the first 80% of a "
                "history, rounded down, so it needs at least two."
            )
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

    def _context(self, task: str) -> TaskContext:
        """The task with one example, the same for every user so that providers can cache it."""
        if task not in self._contexts:
            counts = np.minimum(self.dataset.train_counts, 5)
            [user] = self.dataset.user_ids([int(counts.argmax())])
            plain = Profiler(
                self.dataset, self.engine, ProfileSettings(hide_titles=self.settings.hide_titles)
            )
            [example] = plain._probes(user, (), task, 1)
            self._contexts[task] = TaskContext(task, task_named(task).description, example)
        return self._contexts[task]

    def _seed(self, user: str) -> int:
        return derive_seed(self.settings.seed, user)

    def _key(self, *parts: object) -> str:
        dataset = self.dataset
        return digest(dataset.fingerprint, dataset.description, self.engine.identity, *parts)

    def _profile_id(self, user: str, source: str) -> str:
        return self._key(user, source, self.settings.for_traits())

    def _policy_id(self, profile: Profile, task: str) -> str:
        return self._key(profile.id, task, self.settings.for_policy(self.engine.deterministic))

    def _path_id(self, task: str) -> str:
        return self._key(task, self.settings.hide_titles)


def agent_of(profile: Profile, policy: Policy | None) -> Agent:
    """The persona of a stored profile, step by step if it has a policy."""
    if policy is None:
        return Agent(Persona(profile.traits), profile)
    return Agent(Persona(profile.traits, policy.path, policy.attached), profile, policy)
