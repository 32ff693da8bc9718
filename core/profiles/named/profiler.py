"""Building profiles for named methods, beside the built-in ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...domain import EngineSpec, Profile, Step, digest, to_json
from ...engines import reworded
from ..forecast import Need, cheapest
from ..profiler import Agent, Profiler
from ..recipe import Recipe
from .method import NamedMethod


class MethodProfiler(Profiler):
    """A profiler that hands each of the `named` methods to a variant of itself."""

    named: Callable[[], Mapping[str, NamedMethod]] = dict

    def methods(self) -> list[str]:
        return list(dict.fromkeys([*super().methods(), *self.named()]))

    def variant(self, method: str) -> "Variant | None":
        found = self.named().get(method)
        return Variant(self, found) if found else None

    def profile(self, user: str, method: str = "apg") -> Profile:
        if variant := self.variant(method):
            return variant.profile(user, variant.method.based_on)
        return super().profile(user, method)

    def stored_profile(self, user: str, method: str = "apg") -> Profile | None:
        if variant := self.variant(method):
            return variant.stored_profile(user, variant.method.based_on)
        return super().stored_profile(user, method)

    def agent(self, user: str, method: str, task: str) -> Agent:
        if variant := self.variant(method):
            return worded(variant.agent(user, variant.method.based_on, task), variant.method)
        return super().agent(user, method, task)

    cast = agent  # the released name

    def needs(
        self, spec: EngineSpec, users: Sequence[str], method: str, tasks: Sequence[str]
    ) -> list[Need]:
        if not (variant := self.variant(method)):
            return super().needs(spec, users, method, tasks)
        base = variant.method.based_on
        own = variant.needs(spec, users, base, tasks)
        least = cheapest([*own, *super().needs(spec, users, base, tasks)])
        return [least[need.key] for need in own]


class Variant(Profiler):
    """A named method's settings, prompts and paths. It shares whatever they leave unchanged."""

    def __init__(self, original: Profiler, method: NamedMethod) -> None:
        super().__init__(
            original.dataset,
            reworded(original.engine, method.wording),
            method.applied_to(original.settings),
            original.store,
            original.documents,
        )
        self.method, self._versions = method, original._versions
        self.depends_on = original.depends_on

    def path(self, task: str) -> tuple[Step, ...]:
        return self.method.paths.get(task) or super().path(task)

    def _recipe(self, spec: EngineSpec, method: str) -> Recipe:
        return Recipe.of(self.method, self.settings, spec)

    def _policy_id(self, profile: Profile, task: str) -> str:
        key, own = super()._policy_id(profile, task), self.method.paths.get(task)
        return digest(key, [to_json(step) for step in own]) if own else key


def worded(agent: Agent, method: NamedMethod | None) -> Agent:
    """The agent with the method's prompts, so that whoever asks it to decide uses them."""
    if not (method and method.wording.replaced):
        return agent
    return replace(agent, persona=replace(agent.persona, wording=method.wording))
