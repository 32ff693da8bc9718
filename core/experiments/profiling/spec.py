"""The settings of a run that builds profiles."""

from typing import Annotated, Literal

from ...domain import EngineSpec
from ...domain.settings import ALWAYS
from ...profiles import ProfileSettings
from ...runs.spec import RunSpec

_SINGULAR_FLAGS = {"users": "--user", "methods": "--method", "tasks": "--task"}


class ProfileSpec(RunSpec):
    """The settings of a run that builds these users' profiles, and their policies for the tasks.

    With `decide`, each agent also answers its user's first instance of each task.
    """

    kind: Literal["profile"] = "profile"
    users: tuple[str, ...]
    methods: tuple[str, ...] = ("apg",)
    engine: Annotated[EngineSpec, ALWAYS] = EngineSpec()
    tasks: tuple[str, ...] = ("ranking",)
    profile: ProfileSettings = ProfileSettings()
    decide: bool = False

    def _words(self, name: str) -> list[str]:
        # The command takes one user, method and task, so it names the first of each.
        if name in _SINGULAR_FLAGS and (values := getattr(self, name)):
            return [_SINGULAR_FLAGS[name], values[0]]
        return super()._words(name)
