"""Reading one user's profiles, policies and decisions back from a stored run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...datasets import Dataset
from ...domain import Decision, EngineSpec, LimitReached, Persona, Policy, Profile
from ...domain.engines import FALLBACKS
from ...profiles import AUDITED, Agent, Method, Profiler, ProfileSettings, agent_of
from ...profiles.decision_path import template_path
from ...profiles.profiler import with_prompts
from ...profiles.store import audited_set
from ...runs.context import REFERENCE_METHODS
from ...runs.run import Run
from ...runs.scoring.results import DecisionRecord, records
from ...workspace.storage.pins import StoredPins
from ...workspace.transfer.imported import context_of
from ...workspace.workspace import Workspace

# The references whose decision is not an engine's answer to a persona.
UNEXPLAINED = tuple(name for name, method in REFERENCE_METHODS.items() if not method.uses_engine)


@dataclass(frozen=True, slots=True)
class Recalled:
    """A decision read back from a run. `changed` is a note if the engine has changed since."""

    agent: Agent | None
    decision: Decision
    changed: str = ""


class StoredUser:
    """One user's part of a run. It is empty if the run has no such user."""

    def __init__(self, workspace: Workspace, run: Run, user: str, dataset: Dataset) -> None:
        self.run = run
        self.user = user
        self._db = workspace.db
        self.context = context_of(workspace, run, dataset)
        self._unit = workspace.runs.unit(run.id, user) or {}

    @cached_property
    def records(self) -> list[DecisionRecord]:
        """The user's decisions in the run."""
        return list(records(self._unit, self.context.dataset))

    @cached_property
    def profiles(self) -> list[Profile]:
        """The user's own profiles in the run, without the one that `swapped` borrowed."""
        found = map(self.context.store.find, self._unit.get("profiles", ()))
        return [profile for profile in found if profile and profile.user == self.user]

    def policy(self, profile: Profile, task: str) -> Policy | None:
        """Find the policy that the run used for a profile and task."""
        found = map(self.context.store.find_policy, self._unit.get("policies", ()))
        return next((p for p in found if p and (p.profile, p.task) == (profile.id, task)), None)

    def of_task(self, task: str) -> list[DecisionRecord]:
        """List the user's decisions in one task."""
        return [record for record in self.records if record.instance.question.task == task]

    def condition(self, record: DecisionRecord) -> str:
        """Name a decision's condition. One that has none is named after the run's negatives."""
        return record.condition or self.run.settings.negatives

    def agent(self, record: DecisionRecord) -> Agent | None:
        """Rebuild the agent that made a decision, or None for a reference that has no profile."""
        store = self.context.store
        profile = store.find(record.profile)
        if profile is None:
            return None
        method = self.context.method(record.method)
        if record.policy:
            return with_prompts(agent_of(profile, store.find_policy(record.policy)), method)
        path = record.path
        if not path and record.method == "unmapped":  # the first release stored none for it
            planned = self.run.settings.profile.path != "template"
            path = () if planned else template_path(record.instance.question.task)
        return with_prompts(Agent(Persona(profile.traits, path), profile), method)

    def recall(self, record: DecisionRecord, spec: EngineSpec) -> Recalled:
        """Read back a decision as it was scored.

        The embedded engine's steps are not stored. They are filled in by deciding again, if the
        engine is unchanged and gives the same answer.
        """
        agent = self.agent(record)
        stored = record.decision
        if agent is None or stored.invalid or record.method in UNEXPLAINED:
            return Recalled(agent, stored)
        again = self._again(spec, agent.persona, record)
        if again and (again.items, again.ratings) == (stored.items, stored.ratings):
            return Recalled(agent, again)
        changed = (
            f"Run {self.run.id} stored this decision, and {record.engine} has changed since. "
            "Deciding again would explain another decision, so this one has no explanation."
        )
        return Recalled(agent, stored, changed)

    def profiler(self, spec: EngineSpec, settings: ProfileSettings) -> Profiler:
        """Make a profiler that builds only what the run does not hold."""
        return _RunProfiler(self, spec, settings)

    def _again(self, spec: EngineSpec, persona: Persona, record: DecisionRecord) -> Decision | None:
        """Decide again at no cost, or return None if the engine or its prompts have changed."""
        engine = self.context.engine(spec)
        if not spec.paid:
            pinned = StoredPins(self._db).get(self.run.id).versions.get(spec.name)
            if engine.identity != pinned:
                return None
        try:
            return engine.decide(persona, record.instance.question)
        except LimitReached:
            return None


def record_of(
    stored: Sequence[DecisionRecord], method: str, spec: EngineSpec
) -> DecisionRecord | None:
    """Pick the method's decision on an engine, out of the decisions on one instance."""
    own = (record for record in stored if record.method == method)
    return next((r for r in own if method in UNEXPLAINED or asked_as(r.engine) == spec.name), None)


def asked_as(engine: str) -> str:
    """Convert an engine's name in results to the name by which it is asked for."""
    return FALLBACKS[engine][0] if engine in FALLBACKS else engine


class _RunProfiler(Profiler):
    """A profiler that prefers the profiles and policies that a run stored for one user."""

    def __init__(self, stored: StoredUser, spec: EngineSpec, settings: ProfileSettings) -> None:
        context = stored.context
        engine = context.engine(spec)
        super().__init__(
            context.dataset,
            engine,
            settings,
            context.store,
            context.documents,
            named=lambda: context.named,
        )
        self._stored = stored
        self._spec = spec

    def stored_profile(self, user: str, method: str | Method = "apg") -> Profile | None:
        method = self.method(method)
        stored = self._stored
        if user != stored.user:
            return super().stored_profile(user, method)
        played = {record.profile for record in stored.records if record.method == method.name}
        for profile in filter(self._is_ours, stored.profiles):
            if profile.id in played:
                return profile
        if method.base == AUDITED:
            reviewed = audited_set(self.engine.name)
            latest = self.store.member(self.dataset.fingerprint, reviewed, user)
            return latest or self.stored_profile(user)
        if method.kind != "built-in":
            own = (profile for profile in stored.profiles if profile.id in played)
        else:
            built = (p for p in stored.profiles if self._is_ours(p) and not p.parent)
            own = (profile for profile in built if profile.method == method.source)
        return next(own, None) or super().stored_profile(user, method)

    def stored_policy(self, profile: Profile, task: str) -> Policy | None:
        return self._stored.policy(profile, task) or super().stored_policy(profile, task)

    def _is_ours(self, profile: Profile) -> bool:
        """Whether it was built by this engine, in any version, with these settings."""
        same_settings = profile.settings.items() <= self.settings.for_traits().items()
        return same_settings and asked_as(profile.engine) == self._spec.name
