"""What a run is to do, and the command line that would do it again."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict

from ..datasets import Dataset
from ..domain import EngineSpec
from ..profiles import ProfileSettings

_SECOND_ENGINES = ("profile_engine", "judge")  # spelt with `--engine`, whose options they share


class RunSpec(BaseModel):
    """The settings of a run, stored with it.

    `usage` spells the command as a manual would. `--users` stands for the field of that name, and
    `[--seed]` for one that is left out at its default. `...` stands for every field that is not
    named, each as if in brackets. `--profile` and `--engines` stand for their groups of options.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    usage: ClassVar[str]
    profile_engine_flag: ClassVar[str] = "--profile-engine"

    kind: str

    def on(self, dataset: Dataset | None) -> Self:
        """With the dataset's own defaults for the profile settings that were not given."""
        profile = getattr(self, "profile", None)
        return self.model_copy(update={"profile": profile.on(dataset)}) if profile else self

    def sending_reviews(self, agreed: Callable[[EngineSpec], bool]) -> Self:
        """Copy the spec, so that review texts go to exactly those engines that are `agreed` to."""

        def decided(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(decided, value))
            if isinstance(value, EngineSpec):
                return replace(value, send_reviews=agreed(value))
            return value

        return self.model_copy(update={name: decided(value) for name, value in self})

    def command(self, dataset: str = "") -> str:
        """The command line that reproduces the run on the named dataset."""
        words = ["traitscope"]
        for part in self.usage.split():
            name = part.strip("[]").removeprefix("--").replace("-", "_")
            if part == "--dataset":
                words += [part, dataset]
            elif part == "...":
                words += [word for field in self._unnamed() for word in self._option(field, True)]
            elif "--" in part:
                words += self._option(name, optional=part.startswith("["))
            else:
                words.append(part.format_map(dict(self)))
        return shlex.join(words)

    def _unnamed(self) -> list[str]:
        named = {part.strip("[]{}-").replace("-", "_") for part in self.usage.split()}
        return [name for name, _ in self if name not in {"kind", *_SECOND_ENGINES, *named}]

    def _option(self, name: str, optional: bool) -> list[str]:
        value, flag = getattr(self, name), name.replace("_", "-")
        unchanged = optional and value == type(self).model_fields[name].default
        if isinstance(value, ProfileSettings):
            return self._profile_options(value)
        if isinstance(value, EngineSpec):
            return self._engine_options((value,), unchanged)
        if name == "engines":
            return self._engine_options(value, unchanged)
        if unchanged or value in (None, ()):
            return []
        if isinstance(value, bool):
            return [f"--{flag}" if value else f"--no-{flag}"]
        return [f"--{flag}", ",".join(value) if isinstance(value, tuple) else str(value)]

    def _profile_options(self, settings: ProfileSettings) -> list[str]:
        """Where the run has a seed of its own, the profiles' seed needs another flag."""
        seed = getattr(self, "seed", None)
        if seed is None:
            return settings.flags()
        own_seed = ["--profile-seed", str(settings.seed)] if settings.seed != seed else []
        return own_seed + settings.model_copy(update={"seed": 0}).flags()

    def _engine_options(self, engines: tuple[EngineSpec, ...], unchanged: bool) -> list[str]:
        words = [] if unchanged else [word for e in engines for word in ("--engine", e.name)]
        for name, flag in zip(_SECOND_ENGINES, (self.profile_engine_flag, "--judge"), strict=True):
            if second := getattr(self, name, None):
                words += [flag, second.name]
                engines += (second,)
        for field in ("base_url", "max_tokens", "reasoning"):
            if given := next(filter(None, (getattr(engine, field) for engine in engines)), None):
                words += ["--" + field.replace("_", "-"), str(given)]
        if any(engine.send_reviews for engine in engines):
            words.append("--send-reviews")
        return words + next(filter(None, (engine.prompt_flags for engine in engines)), [])


class _SharedArm(BaseModel):
    function: str = ""


class SharedSettings(BaseModel):
    """The fields that several kinds of spec have, read from a stored spec of any kind.

    A kind that lacks one gets the default. For a kind's own fields, use `kinds.load_spec`.
    """

    model_config = ConfigDict(frozen=True)

    method: str = ""
    methods: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    engine: EngineSpec | None = None
    engines: tuple[EngineSpec, ...] = ()
    profile_engine: EngineSpec | None = None
    profile: ProfileSettings = ProfileSettings()
    seed: int | None = None
    runs: int | None = None
    negatives: str = "contemporary"
    rebuild: bool = False
    arms: tuple[_SharedArm, ...] = ()

    @property
    def named_methods(self) -> tuple[str, ...]:
        return (self.method,) if self.method else self.methods

    @property
    def code_names(self) -> tuple[str, ...]:
        """Every name that may be that of a user's Python function."""
        return (*self.named_methods, *(arm.function for arm in self.arms if arm.function))

    @property
    def agent_engines(self) -> tuple[EngineSpec, ...]:
        return (self.engine,) if self.engine else self.engines
