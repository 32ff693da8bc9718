"""A run's settings, the types that specs share, and the command that repeats a run."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..domain import EngineSpec
from ..domain.settings import ALWAYS, Flag, flag_name, flag_of, option_words
from ..profiles import ProfileSettings
from .cohort import Cohort, UserList, users_for_list

if TYPE_CHECKING:
    from ..datasets import Dataset


def _named(method: Any) -> Any:
    """Let a Python function stand for a method, under the name that it is registered by."""
    if not callable(method):
        return method
    from .methods.own_methods import register_function  # which `--help` should not wait for

    return register_function(method)


MethodName = Annotated[str, BeforeValidator(_named)]

# Settings that several kinds of run have. A spec gives each its default.
Users = Annotated[
    int,
    Field(ge=1, title="Users", description="Users to draw."),
    Flag(always=True, default_help="{}, or all in a file"),
]
DrawnFrom = Annotated[
    Cohort,
    Field(
        title="Drawn from",
        description="Draw from those qualified for the tasks, everyone, active:DATE, "
        "new:DATE, a file of ids, run:RUN or segment:RUN:ID.",
    ),
]
OneMethod = Annotated[
    MethodName,
    Field(title="Method", description="Whose profiles: any one of evaluate's methods."),
    ALWAYS,
]
Methods = Annotated[
    tuple[MethodName, ...],
    Field(
        title="Methods",
        description="Comma-separated: none, recent, recagent, agent4rec, semantic, unmapped, apg, "
        "audited, swapped, position-biased, a stored set, a CSV or JSON Lines file, or "
        "module:function. chance, popularity, item-knn and tuned are always reported.",
    ),
    ALWAYS,
]
Seed = Annotated[int, Field(description="Seeds every draw: the same seed, the same result.")]
ProfileEngine = Annotated[
    EngineSpec | None,
    Field(description="Builds the profiles."),
    Flag(default_help="the agent's engine"),
]

AGENT_ENGINES = ("engine", "engines")
"""The names that a spec may give its main engine. Any other shares that one's options."""


class RunSpec(BaseModel):
    """The settings of a run, which are stored with it. Each kind of run has a subclass.

    Each field gives its own flag and widget: see `domain/settings.py`. The names `engine`,
    `engines` and `profile` stand for the engine's and the profile's groups of options, and a spec
    with a `profile` takes a `--dataset`. `command_name` is needed where it is not the `kind`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    command_name: ClassVar[str] = ""

    kind: str

    _whole_list = model_validator(mode="before")(users_for_list)

    @classmethod
    def uses_dataset(cls) -> bool:
        """Whether this kind of run is about the users of a dataset."""
        return "profile" in cls.model_fields

    def on(self, dataset: Dataset | None) -> Self:
        """Copy the spec with the dataset's own defaults for the profile settings not given."""
        profile = getattr(self, "profile", None)
        if profile is None:
            return self
        return self.model_copy(update={"profile": profile.on(dataset)})

    def sending_reviews(self, agreed: Callable[[EngineSpec], bool]) -> Self:
        """Copy the spec, so that review texts go to exactly those engines that are `agreed` to."""

        def decided(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(decided, value))
            if isinstance(value, EngineSpec):
                return replace(value, send_reviews=agreed(value))
            return value

        return self.model_copy(update={name: decided(value) for name, value in self})

    def command(self, dataset: Dataset | str | None = "") -> str:
        """Write the command line that repeats the run on the dataset."""
        dataset = dataset or ""
        first: list[str] = []
        rest: list[str] = []
        for name, field in type(self).model_fields.items():
            flag = flag_of(field)
            place = first if flag.first or flag.argument else rest
            place += self._words(name)
        if self.uses_dataset():
            first += ["--dataset", dataset if isinstance(dataset, str) else dataset.name]
        if not isinstance(dataset, str) and (profile := getattr(self, "profile", None)):
            rest += profile.window_flags(dataset)
        rest += self._reading_words()
        return shlex.join(["traitscope", *(self.command_name or self.kind).split(), *first, *rest])

    def _reading_words(self) -> tuple[str, ...]:
        """Write the options with which the user's files were read."""
        cohort = getattr(self, "cohort", None)
        return cohort.options if isinstance(cohort, UserList) else ()

    def _words(self, name: str) -> list[str]:
        """Write one setting as words of the command. A spec overrides this for an unusual one."""
        field = type(self).model_fields[name]
        value = getattr(self, name)
        flag = flag_of(field)
        printed = flag.always or value != field.default
        if name == "profile":
            return self._profile_words(value)
        if name in AGENT_ENGINES:
            return self._engine_words(value if isinstance(value, tuple) else (value,), printed)
        if field.description is None or isinstance(value, EngineSpec):
            return []
        if flag.argument:
            return [str(value)]
        return option_words(flag_name(name, field), value) if printed else []

    def _profile_words(self, settings: ProfileSettings) -> list[str]:
        """Write the profile settings. Where the run has a seed too, theirs needs another flag."""
        seed = getattr(self, "seed", None)
        if seed is None:
            return settings.flags()
        words = settings.model_copy(update={"seed": 0}).flags()
        if settings.seed == seed:
            return words
        return ["--profile-seed", str(settings.seed), *words]

    def _engine_words(self, engines: tuple[EngineSpec, ...], printed: bool) -> list[str]:
        """Write the agents' engines, any other engine, and the options that they all share."""
        words = []
        for engine in engines if printed else ():
            words += ["--engine", engine.name]
        for name, value in self:
            if isinstance(value, EngineSpec) and name not in AGENT_ENGINES:
                words += [flag_name(name, type(self).model_fields[name]), value.name]
                engines += (value,)
        return words + shared_engine_words(engines)


def shared_engine_words(engines: tuple[EngineSpec, ...]) -> list[str]:
    """Write the options that apply to all the engines of a command, such as `--max-tokens`."""
    words = []
    for name in ("base_url", "max_tokens", "reasoning", "send_reviews"):
        given = [getattr(engine, name) for engine in engines if getattr(engine, name)]
        if given:
            words += option_words("--" + name.replace("_", "-"), given[0])
    return words


def seed_the_profiles(given: Any) -> Any:
    """Make profiles follow a spec's `seed`, unless they have their own. It is a model validator."""
    if not isinstance(given, dict) or "seed" not in given:
        return given
    profile = given.get("profile", {})
    if isinstance(profile, ProfileSettings):
        profile = profile.model_dump(exclude_unset=True)
    if not isinstance(profile, dict):
        return given
    return given | {"profile": {"seed": given["seed"]} | profile}


class _SharedArm(BaseModel):
    function: str = ""


class SharedSettings(BaseModel):
    """The settings that several kinds of run have, read from a stored spec of any kind.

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
        """The run's methods, whether its kind takes one or several."""
        return (self.method,) if self.method else self.methods

    @property
    def code_names(self) -> tuple[str, ...]:
        """Every name that may be that of a user's Python function."""
        return (*self.named_methods, *(arm.function for arm in self.arms if arm.function))

    @property
    def agent_engines(self) -> tuple[EngineSpec, ...]:
        """The agents' engines, whether its kind takes one or several."""
        return (self.engine,) if self.engine else self.engines
