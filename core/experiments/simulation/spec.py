"""What a simulated A/B test is to do, as it is stored with its run."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...domain import EngineSpec, TraitscopeError, choose
from ...profiles import ProfileSettings
from ...recommenders.built_in import BUILT_IN_ARMS
from ...runs.cohort import Cohort, users_for_list
from ...runs.spec import RunSpec
from ..evaluation.own_methods import is_function, register_function
from ..evaluation.spec import seed_the_profiles

DEFAULT_ARMS = ("random", "popular", "item-knn", "content", "als")
QUICK_ARMS = ("random", "popular", "content", "als")  # one of each kind


class StoredTable(BaseModel):
    """A user's table, kept in the workspace under `key`. `notes` say what was left out of it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    file: str
    key: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.file


class Arm(BaseModel):
    """A recommender under the `name` that results give it. One of the other fields is set."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    built_in: str = ""
    function: str = ""
    table: StoredTable | None = None

    @classmethod
    def of(cls, given: str | Callable[..., object], name: str = "") -> "Arm":
        """From a built-in arm's name, a function, or a loaded function's name."""
        if callable(given):
            given = register_function(given, apart=True)
            return cls(name=name or given.partition("#")[0], function=given)
        if is_function(given):
            return cls(name=name or given, function=given)
        return cls(name=name or given, built_in=choose("arm", given, BUILT_IN_ARMS))

    @property
    def label(self) -> str:
        """What people read."""
        if self.built_in and self.name.startswith(self.built_in):
            return BUILT_IN_ARMS[self.built_in].label + self.name.removeprefix(self.built_in)
        return self.name.rpartition(":")[2] if self.function else self.name


class SimulationSpec(RunSpec):
    """Each user's agent browses each arm, for at most `pages` pages in each of `rounds` sessions.

    Arms and a `truth` that are tables come from `workspace.simulating.simulation_spec`. With
    `control`, the agent with no profile does the same.
    """

    usage = "simulate --dataset --arms --method --users ... --profile [--engine]"

    kind: Literal["simulate"] = "simulate"
    arms: tuple[Arm, ...] = tuple(map(Arm.of, DEFAULT_ARMS))
    method: str = "apg"
    users: int = Field(default=100, ge=1)
    pages: int = Field(default=5, ge=1, le=50)
    page_size: int = Field(default=5, ge=1, le=50)
    rounds: int = Field(default=1, ge=1, le=20)
    truth: StoredTable | None = None
    control: bool = True
    cohort: Cohort = "everyone"
    seed: int = 0
    engine: EngineSpec = EngineSpec()
    profile_engine: EngineSpec | None = None
    profile: ProfileSettings = ProfileSettings()

    _seeded = model_validator(mode="before")(seed_the_profiles)
    _whole_list = model_validator(mode="before")(users_for_list)

    @field_validator("method", mode="before")
    @classmethod
    def _name_function(cls, given: Any) -> Any:
        return register_function(given) if callable(given) else given

    @field_validator("arms", mode="before")
    @classmethod
    def _as_arms(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        return [arm if isinstance(arm, Arm | Mapping) else Arm.of(arm) for arm in given]

    @field_validator("arms")
    @classmethod
    def _named_apart(cls, given: tuple[Arm, ...]) -> tuple[Arm, ...]:
        """An arm may be given twice, as an A/A test. Later ones of a name are numbered."""
        if len(given) < 2:
            raise TraitscopeError("An A/B test needs at least two arms, such as popular,als.")
        arms: list[Arm] = []
        for first in given:
            arm, number = first, 1
            while any(arm.name == other.name or arm.label == other.label for other in arms):
                number += 1
                arm = first.model_copy(update={"name": f"{first.name} ({number})"})
            arms.append(arm)
        return tuple(arms)

    @property
    def table_notes(self) -> list[str]:
        """What was left out of the run's tables."""
        tables = [*(arm.table for arm in self.arms), self.truth]
        return list(dict.fromkeys(note for table in tables if table for note in table.notes))

    def _option(self, name: str, optional: bool) -> list[str]:
        if name != "arms":
            return super()._option(name, optional)
        words: list[str] = []
        for arm in self.arms:
            if not arm.table:
                words.append(arm.built_in or arm.function.partition("#")[0])
            elif arm.table.file not in words:
                words.append(arm.table.file)
        return ["--arms", ",".join(words)]
