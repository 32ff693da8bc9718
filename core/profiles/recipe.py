"""What each stage of a method depends on, which tells the calls that two methods share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from ..domain import EngineSpec, Step, Wording
from .methods import METHODS
from .named.method import NamedMethod
from .settings import ProfileSettings


@dataclass(frozen=True)
class Recipe:
    """A method on a model. Where two give the same value for a stage, they make the same calls."""

    base: str
    settings: ProfileSettings
    wording: Wording
    paths: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, method: str | NamedMethod, settings: ProfileSettings, spec: EngineSpec) -> "Recipe":
        if isinstance(method, str):
            return cls(method, settings, Wording())
        return cls(method.based_on, method.applied_to(settings), method.wording, method.paths)

    def prompts(self, *names: str) -> Wording:
        own = (pair for pair in self.wording.replaced if pair[0] in (*names, "shared"))
        return Wording(tuple(sorted(own)))

    @property
    def extraction(self) -> Hashable:
        return self.settings.window, self.prompts("extract")

    @property
    def traits(self) -> Hashable:
        source, settings = METHODS[self.base].source, self.settings
        if source != "apg":
            return source, settings.window * (source != "none"), self.prompts(source)
        return self.extraction, settings.passes, settings.max_traits, self.prompts("consolidate")

    def plans(self, task: str) -> bool:
        """Whether the model is asked for the task's path."""
        generated = self.settings.path == "generated" and task not in self.paths
        return generated and bool(METHODS[self.base].guidance)

    def path(self, task: str) -> Hashable:
        return task, self.prompts("plan") if self.plans(task) else self.paths.get(task)

    def probing(self, task: str) -> Hashable:
        how = self.settings.model_dump_json(exclude={"path"})
        return self.path(task), how, self.prompts("perturb", "decide")

    def deciding(self, task: str) -> Hashable:
        if self.base not in METHODS:
            return self.base
        guided = {"": None, "path": self.path(task), "policy": self.probing(task)}
        return self.base, self.traits, guided[METHODS[self.base].guidance], self.prompts("decide")
