"""What an evaluation or a study is to do, as it is stored with its run."""

import shlex
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ..domain import TASKS, EngineSpec, TraitscopeError, choose
from ..profiles import ProfileSettings
from ..tasks import SAMPLERS, NdcgForm
from .own_methods import register_function

DEFAULT_METHODS = ("none", "semantic", "apg")
PAPER_METHODS = ("none", "recent", "recagent", "agent4rec", "semantic", "apg")


class _Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    methods: tuple[str, ...] = ()
    users: int = Field(default=20, ge=1)
    runs: int = Field(default=5, ge=1, le=100)
    negatives: str = "uniform"
    ndcg: NdcgForm = "standard"
    rebuild: bool = False
    seed: int = 0
    engines: tuple[EngineSpec, ...] = Field(default=(EngineSpec(),), min_length=1)
    profile_engine: EngineSpec | None = None
    profile: ProfileSettings = ProfileSettings()

    @model_validator(mode="before")
    @classmethod
    def _seed_the_profiles(cls, given: Any) -> Any:
        """Profiles follow `seed` unless they are given one of their own."""
        if not isinstance(given, dict) or "seed" not in given:
            return given
        profile = given.get("profile", {})
        if isinstance(profile, ProfileSettings):
            profile = profile.model_dump(exclude_unset=True)
        if not isinstance(profile, dict):
            return given
        return given | {"profile": {"seed": given["seed"]} | profile}

    @field_validator("methods", mode="before")
    @classmethod
    def _name_functions(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        return [register_function(method) if callable(method) else method for method in given]

    @field_validator("methods", "engines")
    @classmethod
    def _once_each(cls, given: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(given))

    @field_validator("engines")
    @classmethod
    def _named_apart(cls, given: tuple[EngineSpec, ...]) -> tuple[EngineSpec, ...]:
        if len({engine.name for engine in given}) < len(given):
            raise TraitscopeError("Results are listed by engine, so two may not share a name.")
        return given

    @field_validator("negatives")
    @classmethod
    def _known_sampler(cls, given: str) -> str:
        return choose("sampler", given, SAMPLERS)

    def _command(self, words: list[str], dataset: str) -> str:
        words = ["traitscope", *words, "--dataset", dataset]
        words += ["--methods", ",".join(self.methods)] if self.methods else []
        words += ["--users", str(self.users), "--runs", str(self.runs)]
        words += ["--negatives", self.negatives] if self.negatives != "uniform" else []
        words += ["--ndcg", self.ndcg] if self.ndcg != "standard" else []
        words += ["--rebuild"] if self.rebuild else []
        words += ["--seed", str(self.seed)] if self.seed else []
        if self.profile.seed != self.seed:
            words += ["--profile-seed", str(self.profile.seed)]
        words += self.profile.model_copy(update={"seed": 0}).flags()
        return shlex.join([*words, *self._engine_flags()])

    def _engine_flags(self) -> list[str]:
        words = []
        if self.engines != (EngineSpec(),):
            words += [word for engine in self.engines for word in ("--engine", engine.name)]
        every = list(self.engines)
        if self.profile_engine:
            words += ["--profile-engine", self.profile_engine.name]
            every.append(self.profile_engine)
        if address := next((engine.base_url for engine in every if engine.base_url), ""):
            words += ["--base-url", address]
        if most := next((engine.max_tokens for engine in every if engine.max_tokens), None):
            words += ["--max-tokens", str(most)]
        return words


class EvaluationSpec(_Design):
    """Methods on the three tasks. `chance`, `popularity` and `item-knn` always take part.

    A method is a built-in one, a reference, a stored set's name or a Python function. With no
    `tasks`, all that the dataset supports are run. Each of the `runs` redraws the instances, and
    with `rebuild` the profiles too.
    """

    kind: Literal["evaluate"] = "evaluate"
    methods: tuple[str, ...] = DEFAULT_METHODS
    tasks: tuple[str, ...] = ()

    @field_validator("tasks")
    @classmethod
    def _known_tasks(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(choose("task", task, TASKS) for task in given))

    def command(self, dataset: str) -> str:
        tasks = ["--tasks", ",".join(self.tasks)] if self.tasks else []
        return self._command(["evaluate", *tasks], dataset)


class StudySpec(_Design):
    """One of the paper's studies. With no `methods`, the study's own are used."""

    kind: Literal["study"] = "study"
    study: str = "position"

    def command(self, dataset: str) -> str:
        return self._command(["study", self.study], dataset)


Design = EvaluationSpec | StudySpec
