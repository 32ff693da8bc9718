"""Whose profiles to build."""

from typing import Literal

from ...domain import EngineSpec
from ...profiles import ProfileSettings
from ...runs.spec import RunSpec


class ProfileSpec(RunSpec):
    """With `decide`, each agent also answers the user's first instance of each task."""

    usage = "profile --dataset --user --method --engine --task --profile"

    kind: Literal["profile"] = "profile"
    users: tuple[str, ...]
    methods: tuple[str, ...] = ("apg",)
    tasks: tuple[str, ...] = ("ranking",)
    engine: EngineSpec = EngineSpec()
    profile: ProfileSettings = ProfileSettings()
    decide: bool = False

    def _option(self, name: str, optional: bool) -> list[str]:
        """The command takes one user, method and task, so it names the first of each."""
        if name in ("user", "method", "task"):
            return [
                word for first in getattr(self, f"{name}s")[:1] for word in (f"--{name}", first)
            ]
        return super()._option(name, optional)
